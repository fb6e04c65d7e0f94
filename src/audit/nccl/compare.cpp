#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "audit/nccl/bench.hpp"
#include "base/text.hpp"

namespace closwright::audit::nccl {
namespace {

using description::LoadBalancing;

/// What the model is off by on healthy clusters (docs/accuracy.md), with a margin.
double tolerance_of(const Trial& trial) {
  return trial.collective.op == description::CollectiveOp::all_to_all ? 0.25 : 0.15;
}

/// How near a hypothesis must come, and how much it must change, to count.
constexpr double fit = 0.1;
constexpr std::size_t plateau_rows = 3;
constexpr std::size_t most_curves = 32;  ///< Later runs are simulated at their largest sizes alone.
constexpr std::size_t most_sizes = 64;
constexpr std::size_t most_pairs = 64;  ///< The rest are compared with their peers alone.
constexpr std::size_t most_searches = 32;
constexpr std::uint64_t other_seeds = 7;
constexpr double boundless_uplinks = 256;

/// The rows of the largest sizes, the largest first.
std::vector<std::size_t> largest_rows(const formats::NcclTest& test, std::size_t most) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < test.rows.size(); ++row) {
    if (test.rows[row].size > 0 && test.rows[row].count > 0) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater{}, [&](std::size_t row) { return test.rows[row].size; });
  rows.resize(std::min(most, rows.size()));
  return rows;
}

bool is_small(const Run& run) { return run.hosts.size() == 1 || run.hosts.size() == 2; }

/// Larger runs go before those of one or two hosts. Slow is by the best of that collective and rank count.
std::vector<Run*> slowest_first(std::span<Run> runs) {
  const auto peak = [](const Run& run) {
    double best = 0;
    for (const formats::NcclTest::Row& row : run.test->rows) best = std::max(best, row.busbw_gbyte_s);
    return best;
  };
  std::map<std::pair<std::string, int>, double> best;
  std::vector<Run*> order;
  order.reserve(runs.size());
  for (Run& run : runs) {
    double& known = best[{run.test->collective, run.test->rank_count}];
    known = std::max(known, peak(run));
    order.push_back(&run);
  }
  std::ranges::stable_sort(order, {}, [&](const Run* run) {
    const double top = best.at({run->test->collective, run->test->rank_count});
    return std::pair(is_small(*run), top > 0 ? peak(*run) / top : 0);
  });
  return order;
}

class Comparison {
 public:
  explicit Comparison(const Subject& subject) : subject_(subject), bench_(subject) {}

  void judge(Run& run) {
    const std::optional<Trial> trial = trial_of(subject_, run);
    if (!trial) return;
    try {
      simulate_curve(*trial, run);
      if (run.judged) give_verdict(*trial, run);
    } catch (const base::InputError& error) {
      const std::string_view what = error.what();
      run.verdict = Verdict::not_checked;
      run.judged.reset();
      run.why = fmt::format("it cannot be simulated ({})", what.substr(0, what.find('\n')));
    }
  }

 private:
  void simulate_curve(const Trial& trial, Run& run) {
    const std::vector<formats::NcclTest::Row>& rows = run.test->rows;
    std::vector<std::size_t> plateau;
    for (const std::size_t row :
         largest_rows(*run.test, ++curves_ <= most_curves ? most_sizes : plateau_rows)) {
      const double busbw = bench_.busbw(trial, rows[row].size);
      if (busbw == 0) {
        run.why = "its ranks cannot reach each other in the description";
        return;
      }
      run.expected[row] = busbw;
      if (plateau.size() < plateau_rows && rows[row].size >= least_judged_size) plateau.push_back(row);
    }
    if (plateau.empty()) {
      run.why = "it has no size of " + base::show_bytes(least_judged_size) + " or more";
      return;
    }
    // The median, so that one disturbed row decides nothing.
    std::ranges::stable_sort(plateau, {},
                             [&](std::size_t row) { return rows[row].busbw_gbyte_s / *run.expected[row]; });
    run.judged = plateau[plateau.size() / 2];
  }

  void give_verdict(const Trial& trial, Run& run) {
    const double least = 1 - tolerance_of(trial);
    run.verdict = Verdict::as_expected;
    if (run.share() < least) run.verdict = Verdict::slow;
    if (run.share() > 1 / least) run.verdict = Verdict::faster;
    Trial open = trial;
    open.uplink_share = boundless_uplinks;
    run.ideal = at_judged_size(open, run);
    if (run.verdict == Verdict::slow) {
      explain(trial, run);
    } else if (run.measured() < least * *run.ideal && *run.expected[*run.judged] < (1 - fit) * *run.ideal) {
      run.cause = limit_of_design(trial, run);
    }
  }

  double at_judged_size(const Trial& trial, const Run& run) {
    return bench_.busbw(trial, run.test->rows[*run.judged].size);
  }

  /// Spraying removes collisions and leaves oversubscription. The larger loss is named.
  Cause limit_of_design(Trial trial, const Run& run) {
    trial.load_balancing = LoadBalancing::spray;
    const double sprayed = at_judged_size(trial, run);
    return sprayed / *run.expected[*run.judged] > *run.ideal / sprayed ? Cause::collisions
                                                                       : Cause::oversubscription;
  }

  void explain(const Trial& trial, Run& run) {
    run.cause = Cause::unknown;
    for (const Clue& clue : run.clues) run.cause = std::min(*run.cause, clue.cause);
    if (run.cause != Cause::unknown) return;
    if (++searches_ > most_searches) {
      run.assumptions.push_back(
          fmt::format("Causes were sought for the first {} slow runs alone.", most_searches));
      return;
    }
    try_hosts(trial, run);
    try_fabric(trial, run);
    std::vector<Cause> fitting;
    for (const Hypothesis& hypothesis : run.hypotheses) {
      if (hypothesis.fits && std::ranges::count(fitting, hypothesis.cause) == 0)
        fitting.push_back(hypothesis.cause);
    }
    if (fitting.size() == 1) run.cause = fitting.front();
  }

  /// One that changes nothing is left out: it does not apply to this run.
  void suppose(Cause cause, std::string text, const Trial& trial, Run& run) {
    const double busbw = at_judged_size(trial, run);
    if (busbw > (1 - fit) * *run.expected[*run.judged]) return;
    const auto same = [&](const Hypothesis& other) {
      return other.cause == cause && std::abs(other.busbw - busbw) < busbw / 100;
    };
    if (std::ranges::any_of(run.hypotheses, same)) return;
    run.hypotheses.push_back(
        {cause, std::move(text), busbw, std::abs(run.measured() - busbw) <= fit * busbw});
  }

  void try_hosts(const Trial& trial, Run& run) {
    const cluster::Fabric& fabric = subject_.cluster->fabrics[trial.fabric];
    const cluster::ServerId first = subject_.cluster->server_of_gpu[trial.groups.front().front()];
    const auto rails = static_cast<int>(fabric.server_nics[first].size()) / fabric.design.ports_per_nic;
    for (int left = rails - 1; left > 0 && !run.all_rails_used; --left) {
      Trial changed = trial;
      changed.collective.channels = left;
      suppose(Cause::rail_missing, fmt::format("{} of {} rails in use", left, rails), changed, run);
    }
    for (const int part : {2, 4}) {
      Trial changed = trial;
      changed.first_nic_share = 1.0 / part;
      suppose(Cause::slow_link, fmt::format("one NIC at 1/{} of its speed", part), changed, run);
    }
    Trial changed = trial;
    changed.collective.nvls = false;
    suppose(Cause::no_nvls, "NVLS off", changed, run);
  }

  void try_fabric(const Trial& trial, Run& run) {
    const LoadBalancing planned = subject_.description->fabrics[trial.fabric].load_balancing;
    for (std::uint64_t draw = 1; draw <= other_seeds; ++draw) {
      Trial changed = trial;
      changed.load_balancing = LoadBalancing::ecmp;
      changed.seed += draw;
      suppose(Cause::collisions,
              planned == LoadBalancing::ecmp
                  ? "other ECMP hashes"
                  : fmt::format("one hashed path a flow, in place of {}", name_of(planned)),
              changed, run);
    }
    for (const int part : {2, 4}) {
      Trial changed = trial;
      changed.uplink_share = 1.0 / part;
      suppose(Cause::oversubscription, fmt::format("1/{} of the bandwidth between switches", part), changed,
              run);
    }
  }

  const Subject& subject_;
  Bench bench_;
  std::size_t curves_ = 0;
  std::size_t searches_ = 0;
};

}  // namespace

void compare_with_plan(const Subject& subject, std::span<Run> runs) {
  std::optional<Comparison> comparison;
  if (subject.description != nullptr) comparison.emplace(subject);
  std::size_t pairs = 0;
  for (Run* run : slowest_first(runs)) {
    run->expected.resize(run->test->rows.size());
    if (run->test->rows.empty()) {
      run->why = "it has no rows";
    } else if (!comparison) {
      run->why = "there is no description to simulate it on";
    } else if (is_small(*run) && ++pairs > most_pairs) {
      run->why = fmt::format("of the runs on one or two hosts, the slowest {} are simulated", most_pairs);
    } else {
      comparison->judge(*run);
    }
  }
}

}  // namespace closwright::audit::nccl
