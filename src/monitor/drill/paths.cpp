#include <algorithm>
#include <map>

#include "monitor/drill/trouble.hpp"

namespace closwright::monitor::drill {
namespace {

/// By port: the ports that traffic goes on by, each with connections that do so.
using Turns = std::map<PortId, std::map<PortId, std::vector<workload::Transfer>>>;

std::vector<PortId> shortest_cycle(const Turns& turns, PortId start) {
  std::map<PortId, PortId> before;
  std::vector<PortId> queue{start};
  for (std::size_t i = 0; i < queue.size() && !before.contains(start); ++i) {
    const auto found = turns.find(queue[i]);
    if (found == turns.end()) continue;
    for (const auto& [next, transfers] : found->second) {
      if (before.emplace(next, queue[i]).second) queue.push_back(next);
    }
  }
  if (!before.contains(start)) return {};
  std::vector<PortId> cycle{start};
  while (before[cycle.back()] != start) cycle.push_back(before[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace

std::pair<Job, std::vector<PortId>> find_cycle(const Stage& stage, base::Random& random) {
  constexpr int samples = 8000;
  constexpr int starts = 64;
  constexpr std::size_t connections_per_turn = 2;
  const auto& nics = stage.fabric.endpoints;
  Turns turns;
  for (int i = 0; i < samples; ++i) {
    const auto from = static_cast<NodeId>(random.below(nics.size()));
    const auto to = static_cast<NodeId>(random.below(nics.size()));
    if (nics[from].server == nics[to].server) continue;
    const workload::Transfer transfer = stage.connect(from, to, 2 * stage.spec.switch_model.buffer, random);
    const std::vector<PortId> path = stage.path_of(transfer);
    // Connections that only just take the turn go first: they meet no other bottleneck.
    for (std::size_t hop = 1; hop + 2 < path.size(); ++hop) {
      auto& known = turns[path[hop]][path[hop + 1]];
      known.insert(path.size() == 4 ? known.begin() : known.end(), transfer);
    }
  }
  for (int i = 0; i < starts && !turns.empty(); ++i) {
    const PortId start =
        std::next(turns.begin(), static_cast<std::ptrdiff_t>(random.below(turns.size())))->first;
    const std::vector<PortId> cycle = shortest_cycle(turns, start);
    if (cycle.empty()) continue;
    Job job{.name = "cycle"};
    for (std::size_t hop = 0; hop < cycle.size(); ++hop) {
      const auto& known = turns[cycle[hop]][cycle[(hop + 1) % cycle.size()]];
      std::copy_n(known.begin(), std::min(known.size(), connections_per_turn),
                  std::back_inserter(job.transfers));
    }
    return {job, cycle};
  }
  return {};
}

double polarise(const Stage& stage, NodeId box, std::vector<Job>& jobs, base::Random& random) {
  constexpr int tries = 2000;
  const std::uint64_t offset = random.below(1U << 16U);
  const PortId first = stage.fabric.port_ids(box).first;
  const auto exit_of = [&](const workload::Transfer& transfer) {
    const std::vector<PortId> path = stage.path_of(transfer);
    const auto found =
        std::ranges::find(path, box, [&](PortId port) { return stage.fabric.ports()[port].node; });
    return found == path.end() ? none : *found;
  };
  std::map<PortId, double> before;
  std::map<PortId, double> after;
  for (Job& job : jobs) {
    for (workload::Transfer& transfer : job.transfers) {
      const auto choices = stage.routes.next_ports(box, transfer.dst_nic);
      PortId exit = choices.size() > 1 ? exit_of(transfer) : none;
      if (exit == none) continue;
      const double weight = job.passing ? 0 : static_cast<double>(transfer.bytes);
      before[exit] += weight;
      const PortId wanted =
          first + choices[(offset + random.below(std::max(1UL, choices.size() / 4))) % choices.size()];
      for (int i = 0; i < tries && exit != wanted; ++i) {
        transfer.source_port = any_source_port(random);
        exit = exit_of(transfer);
      }
      after[exit] += weight;
    }
  }
  const auto most = [](const std::map<PortId, double>& loads) {
    double found = 1;
    for (const auto& [port, bytes] : loads) found = std::max(found, bytes);
    return found;
  };
  return most(after) / most(before);
}

}  // namespace closwright::monitor::drill
