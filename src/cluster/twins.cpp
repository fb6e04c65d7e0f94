#include "cluster/twins.hpp"

#include <algorithm>
#include <map>

namespace closwright::cluster {

std::vector<std::vector<NodeId>> twin_leaves(const Fabric& fabric) {
  std::vector<std::vector<NodeId>> sets;
  std::map<std::vector<NodeId>, std::size_t> set_with_neighbours;
  for (NodeId node = fabric.first_switch(); node < fabric.node_count(); ++node) {
    std::vector<NodeId> neighbours;
    for (const Port& port : fabric.ports_of(node)) {
      if (fabric.is_switch(port.peer)) neighbours.push_back(port.peer);
    }
    if (neighbours.size() == fabric.port_ids(node).size()) continue;
    std::ranges::sort(neighbours);
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
    const auto [entry, is_new] = set_with_neighbours.try_emplace(std::move(neighbours), sets.size());
    if (is_new) sets.emplace_back();
    sets[entry->second].push_back(node);
  }
  return sets;
}

std::vector<int> hops_to(const Fabric& fabric, const std::vector<NodeId>& twins) {
  const NodeId first = fabric.first_switch();
  std::vector<int> hops(fabric.switches.size(), no_path);
  std::vector<NodeId> queue;
  const auto spread = [&](NodeId from, int distance) {
    for (const Port& port : fabric.ports_of(from)) {
      if (port.peer < first || hops[port.peer - first] != no_path) continue;
      hops[port.peer - first] = distance;
      queue.push_back(port.peer);
    }
  };
  spread(twins.front(), 1);
  for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    spread(queue[next], hops[queue[next] - first] + 1);
  }
  return hops;
}

}  // namespace closwright::cluster
