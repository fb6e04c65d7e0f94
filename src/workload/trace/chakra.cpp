#include <fmt/core.h>

#include <algorithm>
#include <queue>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "workload/communicator.hpp"
#include "workload/trace/chakra_graph.hpp"

namespace closwright::workload::trace {
namespace {

using formats::ChakraNode;
using Kind = Task::Kind;

/// Adds tasks in the order in which they would become ready on an idle fabric. A processor, a communicator
/// and a connection each take theirs one at a time in that order, which therefore cannot deadlock.
class Player {
 public:
  Player(const ChakraRanks& ranks, std::vector<Task> tasks, const description::Trace& spec,
         JobBuilder& builder)
      : ranks_(ranks),
        spec_(spec),
        builder_(builder),
        gpus_(take_gpus(ranks.size(), builder)),
        tasks_(std::move(tasks)),
        done_(tasks_.size()) {
    for (const ChakraRanks::Group& group : ranks.groups()) {
      std::vector<cluster::GpuId> members;
      members.reserve(group.ranks.size());
      for (const std::size_t rank : group.ranks) members.push_back(gpus_[rank]);
      communicators_.emplace_back(builder, std::move(members), spec.nccl, spec.where);
    }
  }

  void play() {
    using Ready = std::pair<double, std::uint32_t>;
    std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
    std::vector<std::vector<std::uint32_t>> followers(tasks_.size());
    std::vector<std::size_t> waits(tasks_.size());
    for (std::uint32_t id = 0; id < tasks_.size(); ++id) {
      for (const std::uint32_t earlier : tasks_[id].after) followers[earlier].push_back(id);
      waits[id] = tasks_[id].after.size();
      if (waits[id] == 0) ready.emplace(0, id);
    }
    while (!ready.empty()) {
      const auto [time, id] = ready.top();
      ready.pop();
      done_[id] = add(tasks_[id], time);
      for (const std::uint32_t later : followers[id]) {
        if (--waits[later] == 0) ready.emplace(ready_time(tasks_[later]), later);
      }
    }
    const auto stuck = std::ranges::find(done_, none, &Done::operation);
    if (stuck != done_.end()) fail_cycle(static_cast<std::uint32_t>(stuck - done_.begin()));
  }

 private:
  struct Done {
    OperationId operation = none;
    double end = 0;  ///< An estimate, in seconds.
  };

  [[nodiscard]] double ready_time(const Task& task) const {
    double time = 0;
    for (const std::uint32_t earlier : task.after) time = std::max(time, done_[earlier].end);
    return time;
  }

  /// What was last added to the processor, communicator or connection that a task needs, if it needs one.
  Done* last_before(const Task& task) {
    if (task.kind == Kind::delay || task.kind == Kind::receive) return nullptr;
    return &last_[{task.kind, task.kind == Kind::collective ? 0 : task.rank, task.other}];
  }

  Done add(const Task& task, double start) {
    Operation operation{.duration = task.duration};
    if (task.kind != Kind::cpu) operation.lane = static_cast<std::uint32_t>(task.rank);
    for (const std::uint32_t earlier : task.after) {
      const bool is_its_send = task.kind == Kind::receive && earlier == task.other;
      operation.after.push_back(
          {done_[earlier].operation, is_its_send ? Milestone::arrived : Milestone::finished});
    }
    Done* const last = last_before(task);
    if (last != nullptr && last->operation != none) {
      if (std::ranges::count(operation.after, last->operation, &Wait::operation) == 0)
        operation.after.push_back({last->operation});
      start = std::max(start, last->end);
    }
    const double end = start + base::to_seconds(estimate(task));
    if (end > base::to_seconds(base::limits::time))
      ranks_.fail(task.rank, *task.node, "ends after the limit of 30 days", "Check durations and sizes.");
    const Done done{emit(task, std::move(operation)), end};
    if (last != nullptr) *last = done;
    return done;
  }

  [[nodiscard]] base::Time estimate(const Task& task) const {
    if (task.kind == Kind::send)
      return base::wire_time(task.bytes, builder_.group_of(gpus_[task.rank]).nic_speed);
    return is_shared(task) ? communicators_[task.other].estimate(task.op, task.bytes) : task.duration;
  }

  [[nodiscard]] bool is_shared(const Task& task) const {
    return task.kind == Kind::collective && ranks_.groups()[task.other].ranks.size() > 1;
  }

  OperationId emit(const Task& task, Operation operation) {
    if (task.kind == Kind::gpu) return builder_.compute(gpus_.subspan(task.rank, 1), std::move(operation));
    if (is_shared(task)) return communicators_[task.other].run(task.op, task.bytes, operation);
    if (task.kind == Kind::send) {
      Sends& sends = sends_[{task.rank, task.other, task.bytes}];
      if (sends.exchange == none) {
        builder_.expect_transfers(1, spec_.where);
        sends = prepare_sends(builder_, gpus_.subspan(task.rank, 1), gpus_.subspan(task.other, 1), task.bytes,
                              spec_.nccl);
      }
      operation.exchange = sends.exchange;
      operation.duration = sends.delay;
    }
    if (task.kind == Kind::cpu ||
        (task.kind == Kind::delay && task.node->type != ChakraNode::Type::collective))
      operation.activity = Activity::compute;
    return builder_.add(std::move(operation));
  }

  /// Every task that was not added waits for another such, so following them comes round.
  [[noreturn]] void fail_cycle(std::uint32_t id) const {
    const auto next = [&](std::uint32_t from) {
      return *std::ranges::find_if(tasks_[from].after,
                                   [&](std::uint32_t to) { return done_[to].operation == none; });
    };
    for (std::vector<bool> seen(tasks_.size()); !seen[id]; id = next(id)) seen[id] = true;
    std::vector<std::string> names;
    for (std::uint32_t at = id; names.empty() || at != id; at = next(at))
      names.push_back(ranks_.name(tasks_[at].rank, *tasks_[at].node));
    throw base::InputError(
        {ranks_.of(tasks_[id].rank).file},
        "nodes form a cycle, each waiting for the next: " + base::join(names, "and", 12),
        "Remove one dependency. A collective waits for the dependencies of all its ranks.");
  }

  const ChakraRanks& ranks_;
  const description::Trace& spec_;
  JobBuilder& builder_;
  std::span<const cluster::GpuId> gpus_;
  std::vector<Task> tasks_;
  std::vector<Done> done_;
  std::vector<Communicator> communicators_;
  std::map<std::tuple<Kind, std::size_t, std::size_t>, Done> last_;
  std::map<std::tuple<std::size_t, std::size_t, base::Bytes>, Sends> sends_;
};

std::string why_not_modelled(const ChakraNode& node) {
  if (node.type == ChakraNode::Type::compute) return "computations with num_ops but no duration";
  if (node.type != ChakraNode::Type::collective)
    return fmt::format("nodes of type {}", static_cast<int>(node.type));
  return node.collective ? fmt::format("collectives of comm_type {}", *node.collective)
                         : "collectives without a comm_type";
}

void report_unmodelled(const ChakraRanks& ranks, const JobBuilder& builder) {
  // What PyTorch records on the CPU is the call that launches a kernel, and the kernel has a node of its own.
  std::map<std::pair<bool, std::string>, std::vector<std::string>> names;
  for (std::size_t rank = 0; rank < ranks.files().size(); ++rank) {
    for (const ChakraNode& node : ranks.of(rank).nodes) {
      if (!is_modelled(node)) names[{node.on_cpu, why_not_modelled(node)}].push_back(ranks.name(rank, node));
    }
  }
  for (const auto& [kind, nodes] : names) {
    const auto& [on_cpu, why] = kind;
    report(builder, on_cpu ? base::Severity::note : base::Severity::warning,
           fmt::format("{}{} take their recorded time and send nothing. There are {}: {}.", why,
                       on_cpu ? " on the CPU" : "", base::grouped(std::ssize(nodes)),
                       base::join(nodes, "and", 3)),
           on_cpu ? "Nothing need be done if they only launch kernels."
                  : "See docs/traces.md for the nodes that are run.");
  }
}

}  // namespace

void build_chakra(const description::Trace& trace, JobBuilder& builder) {
  constexpr std::size_t most_lanes = 16;
  ChakraRanks ranks(trace, builder);
  Player(ranks, join_ranks(ranks, trace, builder), trace, builder).play();
  report_unmodelled(ranks, builder);
  Job& job = builder.job();
  job.summary = "Chakra trace of " + base::counted(job.gpus, "rank");
  job.lanes_per_group = static_cast<std::uint32_t>(std::min(ranks.size(), most_lanes));
  job.lane_noun = "rank";
  builder.assume(
      "A Chakra trace computes for its recorded times, one node at a time on each GPU and on each CPU.");
  if (trace.replicate)
    builder.assume("One rank's trace stands for all, with its peers and groups moved along.");
}

}  // namespace closwright::workload::trace
