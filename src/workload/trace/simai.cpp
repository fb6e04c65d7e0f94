#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "workload/trace/simai_grid.hpp"

namespace closwright::workload::trace {
namespace {

/// Plays the steps on units: runs of ranks that folded collectives keep in step.
class Player {
 public:
  Player(const formats::SimaiWorkload& workload, const description::Trace& spec, JobBuilder& builder)
      : workload_(workload),
        spec_(spec),
        builder_(builder),
        grid_(workload, spec, builder),
        folds_tensor_(grid_.inside(Scope::tensor)),
        folds_expert_(folds_tensor_ && grid_.inside(Scope::expert)),
        unit_size_(grid_.tp * (folds_expert_ ? grid_.ep : 1)),
        waits_(grid_.gpus.size() / unit_size_),
        per_stage_(waits_.size() / grid_.pp) {}

  void play() {
    bool lone_calls = false;
    const Folding folding = [&](const Call& call) {
      lone_calls = lone_calls || grid_.size_of(call.scope) == 1;
      return folds(call.scope) ? std::optional(grid_.estimate(call)) : std::nullopt;
    };
    play_pass(forward_steps(workload_, folding), Activity::forward);
    play_pass(backward_steps(workload_, folding), Activity::backward);
    if (lone_calls) {
      report(builder_, base::Severity::note,
             fmt::format(
                 "some collectives of {} are on groups of one GPU (tp {}, ep {}, dp {}), and take no time.",
                 workload_.file, grid_.tp, grid_.ep, grid_.dp),
             "The forward and input-gradient columns use the tensor-parallel group; the weight-gradient "
             "column, the data-parallel one.");
    }
    Job& job = builder_.job();
    job.summary = fmt::format("SimAI workload of {}, tp {}, ep {}, pp {}, dp {}",
                              base::counted(std::ssize(workload_.layers), "layer"), grid_.tp, grid_.ep,
                              grid_.pp, grid_.dp);
    job.lanes_per_group = static_cast<std::uint32_t>(grid_.pp);
    job.lane_noun = "stage";
  }

 private:
  [[nodiscard]] bool folds(Scope scope) const {
    return grid_.size_of(scope) == 1 || (scope == Scope::tensor && folds_tensor_) ||
           (scope == Scope::expert && folds_expert_);
  }
  [[nodiscard]] std::span<const cluster::GpuId> gpus_of(std::size_t unit) const {
    return grid_.gpus.subspan(unit * unit_size_, unit_size_);
  }
  [[nodiscard]] std::uint32_t lane_of(std::size_t unit) const {
    return static_cast<std::uint32_t>((unit % per_stage_ * grid_.pp) + (unit / per_stage_));
  }

  void play_pass(std::vector<Step> steps, Activity activity) {
    constexpr std::size_t most_in_order = 50'000;
    if (steps.size() * grid_.gpus.size() > most_in_order) {
      steps = gathered(steps);
      builder_.assume(
          "In a large SimAI workload, equal collectives between two weight-gradient collectives run in a "
          "row.");
    }
    builder_.expect_operations(static_cast<double>(steps.size() + 2) * static_cast<double>(grid_.gpus.size()),
                               spec_.where);
    if (grid_.pp > 1) add_bubble(steps);
    if (grid_.pp > 1 && workload_.pp_bytes > 0) add_sends(activity == Activity::forward);
    for (const Step& step : steps) {
      if (step.call) {
        add_collective(step);
      } else {
        add_computation(step, activity);
      }
    }
  }

  /// It belongs to no lane, since it stands for the work of other stages.
  void add_bubble(const std::vector<Step>& steps) {
    double busy = 0;
    for (const Step& step : steps) {
      const base::Time time =
          step.call ? grid_.estimate(*step.call) : step.compute + step.folded.communication();
      if (step.blocks) busy += base::to_seconds(time) * step.repeat;
    }
    const double seconds = busy * (workload_.pp - 1) / workload_.ga / workload_.vpp;
    if (seconds > base::to_seconds(base::limits::time))
      builder_.fail({workload_.file}, "its pipeline takes more than the limit of 30 days to fill",
                    "Check 'pp' and 'ga'.");
    for (std::size_t unit = 0; unit < waits_.size(); ++unit)
      waits_[unit] = {{builder_.compute(gpus_of(unit),
                                        {.duration = base::from_seconds(seconds), .after = waits_[unit]})}};
    builder_.assume(
        "Each stage of a SimAI pipeline runs every row, waits for its ga x vpp sends each way, and idles for "
        "(pp - 1) / (ga x vpp) of its busy time.");
  }

  void add_sends(bool forward) {
    builder_.expect_transfers(static_cast<double>(grid_.gpus.size()), spec_.where);
    std::vector<std::vector<Wait>> next(waits_.size());
    for (std::size_t unit = 0; unit + per_stage_ < waits_.size(); ++unit) {
      const std::size_t from = forward ? unit : unit + per_stage_;
      const std::size_t to = forward ? unit + per_stage_ : unit;
      const Sends sends = prepare_sends(builder_, gpus_of(from), gpus_of(to), workload_.pp_bytes, spec_.nccl);
      const OperationId id = builder_.add({.exchange = sends.exchange,
                                           .duration = sends.delay,
                                           .repeat = static_cast<std::uint32_t>(workload_.ga * workload_.vpp),
                                           .after = {waits_[from].front(), waits_[to].front()},
                                           .activity = Activity::pipeline_parallel,
                                           .lane = lane_of(from)});
      next[from].push_back({id});
      next[to].push_back({id, Milestone::arrived});
    }
    waits_ = std::move(next);
  }

  void add_computation(const Step& step, Activity activity) {
    const base::Time inside = step.folded.communication();
    const std::uint32_t folded = inside > base::Time{} ? builder_.fold(step.folded) : none;
    for (std::size_t unit = 0; unit < waits_.size(); ++unit) {
      waits_[unit] = {{builder_.compute(gpus_of(unit), {.duration = step.compute + inside,
                                                        .after = waits_[unit],
                                                        .activity = activity,
                                                        .folded = folded,
                                                        .lane = lane_of(unit)})}};
    }
  }

  void add_collective(const Step& step) {
    const Call& call = *step.call;
    if (grid_.size_of(call.scope) == 1) return;
    std::vector<std::vector<Wait>> next(waits_.size());
    for (SimaiGrid::Group& group : grid_.groups(call.scope)) {
      std::vector<std::size_t> units;
      for (const std::size_t rank : group.ranks) {
        if (units.empty() || units.back() != rank / unit_size_) units.push_back(rank / unit_size_);
      }
      Operation like{.repeat = step.repeat,
                     .after = waits_of(units, group.last),
                     .activity = activity_of(call.scope),
                     .lane = lane_of(units.front())};
      if (group.communicator.inside()) {
        like.duration = group.communicator.estimate(call.op, call.bytes);
        group.last = builder_.add(std::move(like));
      } else {
        group.last = group.communicator.run(call.op, call.bytes, like);
      }
      for (const std::size_t unit : units) next[unit].push_back({group.last});
    }
    if (step.blocks) waits_ = std::move(next);
  }

  [[nodiscard]] std::vector<Wait> waits_of(const std::vector<std::size_t>& units, OperationId last) const {
    std::vector<Wait> waits;
    if (last != none) waits.push_back({last});
    for (const std::size_t unit : units) waits.insert(waits.end(), waits_[unit].begin(), waits_[unit].end());
    std::ranges::stable_sort(waits, {}, &Wait::operation);
    waits.erase(std::ranges::unique(waits, {}, &Wait::operation).begin(), waits.end());
    return waits;
  }

  const formats::SimaiWorkload& workload_;
  const description::Trace& spec_;
  JobBuilder& builder_;
  SimaiGrid grid_;
  bool folds_tensor_;
  bool folds_expert_;
  std::size_t unit_size_;
  std::vector<std::vector<Wait>> waits_;  ///< By unit, what its next step waits for.
  std::size_t per_stage_;
};

}  // namespace

void build_simai(const description::Trace& trace, JobBuilder& builder) {
  if (trace.replicate || trace.control_dependencies || trace.groups_file || !trace.groups.empty()) {
    builder.fail(trace.where,
                 "'replicate', 'control_dependencies', 'groups' and 'groups_file' are for Chakra traces",
                 "Remove them: a SimAI workload has its groups in its header.");
  }
  const formats::SimaiWorkload workload = formats::read_simai_workload(trace.path);
  if (!workload.unread.empty()) {
    report(builder, base::Severity::warning,
           fmt::format("not read in {}: {}.", workload.file, base::join(workload.unread)),
           "Correct the header or the count of layers if this is meant.");
  }
  if (workload.pp > 1 && workload.pp_bytes == 0) {
    report(builder, base::Severity::warning,
           workload.file + " has a pipeline but no pp_comm, so its stages send nothing.",
           "Add 'pp_comm: BYTES' to its header.");
  }
  Player(workload, trace, builder).play();
  if (builder.program.operations.empty() || builder.program.operations.back().job != builder.job_id())
    builder.fail({workload.file}, "no layer computes or communicates",
                 "Give a layer a time or a collective.");
  builder.assume(
      "A SimAI workload computes for its recorded times, and only its weight-gradient collectives overlap "
      "that.");
}

}  // namespace closwright::workload::trace
