#include "flow/spreads.hpp"

#include <algorithm>

namespace closwright::flow {

using cluster::NodeId;

std::uint32_t Spreads::Interned::add(Shares shares) {
  const auto [entry, is_new] = index.try_emplace(std::move(shares), all.size());
  if (is_new) all.push_back(&entry->first);
  return entry->second;
}

Spreads::Step Spreads::step_from(std::uint32_t place, NodeId to) {
  Shares ports;
  Shares arrivals;
  for (const auto& [node, share] : *places_.all[place]) {
    const auto choices = routes_.next_ports(node, to);
    for (const auto local : choices) {
      ports.emplace_back(fabric_.port_ids(node).first + local, share / static_cast<double>(choices.size()));
      arrivals.emplace_back(fabric_.ports_of(node)[local].peer, ports.back().second);
    }
  }
  std::ranges::sort(ports);
  std::ranges::sort(arrivals);
  Shares nodes;
  for (const auto& [node, share] : arrivals) {
    if (nodes.empty() || nodes.back().first != node) nodes.emplace_back(node, 0);
    nodes.back().second += share;
  }
  return {hops_.add(std::move(ports)), places_.add(std::move(nodes))};
}

void Spreads::trace(NodeId from, NodeId to, std::vector<std::uint32_t>& found) {
  const NodeId first = fabric_.ports()[fabric_.access_port(from)].peer;
  const NodeId last = fabric_.ports()[fabric_.access_port(to)].peer;
  if (first == last || first == to) return;
  // Shortest paths are all equally long, so all of the traffic reaches the last leaf in the same step.
  for (std::uint32_t place = places_.add({{first, 1.0}}); places_.all[place]->front().first != last;) {
    const auto [step, is_new] = steps_.try_emplace((std::uint64_t{place} << 32U) | last);
    if (is_new) step->second = step_from(place, to);
    found.push_back(step->second.hop);
    place = step->second.place;
  }
}

}  // namespace closwright::flow
