#include "workload/trace/simai_grid.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace closwright::workload::trace {
namespace {

std::size_t count_gpus(const formats::SimaiWorkload& workload, const JobBuilder& builder) {
  const std::size_t have = builder.ranks.size();
  const std::size_t written = workload.gpus ? static_cast<std::size_t>(*workload.gpus) : have;
  if (written == have || (written < have && !is_sized(builder))) return written;
  report(builder, base::Severity::warning,
         fmt::format("{} was made for {} GPUs and runs on {}, which changes its data parallelism.",
                     workload.file, written, have),
         "Give the job as many GPUs as 'all_gpus' says.");
  return have;
}

}  // namespace

SimaiGrid::SimaiGrid(const formats::SimaiWorkload& workload, const description::Trace& spec,
                     const JobBuilder& builder)
    : gpus(take_gpus(count_gpus(workload, builder), builder)),
      tp(workload.tp == 0 ? gpus.size() : static_cast<std::size_t>(workload.tp)),
      ep(static_cast<std::size_t>(workload.ep)),
      pp(static_cast<std::size_t>(workload.pp)),
      dp(gpus.size() / (tp * pp)),
      spec_(spec),
      builder_(builder) {
  if (gpus.size() % (tp * pp * ep) == 0) return;
  builder.fail(
      {workload.file, workload.header_line},
      fmt::format("tp {} x ep {} x pp {} does not divide the job's {} GPUs", tp, ep, pp, gpus.size()),
      fmt::format("Give the job a multiple of {} GPUs.", tp * pp * ep));
}

std::pair<std::size_t, std::size_t> SimaiGrid::shape_of(Scope scope) const {
  if (scope == Scope::tensor) return {1, tp};
  if (scope == Scope::expert) return {tp, ep};
  return scope == Scope::data ? std::pair{tp, dp} : std::pair{tp * ep, dp / ep};
}

std::vector<SimaiGrid::Group>& SimaiGrid::groups(Scope scope) {
  std::vector<Group>& all = groups_[scope];
  if (!all.empty()) return all;
  const auto [stride, size] = shape_of(scope);
  for (std::size_t first = 0; first < gpus.size(); ++first) {
    if (first / stride % size != 0) continue;
    std::vector<std::size_t> ranks;
    std::vector<cluster::GpuId> members;
    members.reserve(size);
    for (std::size_t i = 0; i < size; ++i) members.push_back(gpus[ranks.emplace_back(first + (i * stride))]);
    all.push_back({std::move(ranks), Communicator(builder_, std::move(members), spec_.nccl, spec_.where)});
  }
  return all;
}

bool SimaiGrid::inside(Scope scope) {
  return size_of(scope) == 1 ||
         std::ranges::all_of(groups(scope), &Communicator::inside, &Group::communicator);
}

base::Time SimaiGrid::estimate(const Call& call) {
  const auto [entry, is_new] = estimates_.try_emplace(call);
  if (!is_new || size_of(call.scope) == 1) return entry->second;
  for (const Group& group : groups(call.scope))
    entry->second = std::max(entry->second, group.communicator.estimate(call.op, call.bytes));
  return entry->second;
}

}  // namespace closwright::workload::trace
