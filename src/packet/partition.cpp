#include "packet/partition.hpp"

#include <sched.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace closwright::packet {
namespace {

std::size_t useful_threads(const cluster::Fabric& fabric, const std::vector<double>& bytes_by_node) {
  // With fewer busy NICs than this to a thread, meeting after every window costs more than it gains.
  constexpr std::ptrdiff_t nics_per_thread = 256;
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const auto busy = std::count_if(bytes_by_node.begin(), bytes_by_node.begin() + fabric.first_switch(),
                                  [](double bytes) { return bytes > 0; });
  return static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(busy / nics_per_thread, 1, cores));
}

/// For each item, which of `parts` runs of about equal weight it falls into.
std::vector<std::uint16_t> cut(const std::vector<double>& weights, std::size_t parts) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::uint16_t> part_of;
  double before = 0;
  for (const double weight : weights) {
    const double middle = total == 0 ? 0 : (before + (weight / 2)) / total;
    part_of.push_back(static_cast<std::uint16_t>(
        std::min(parts - 1, static_cast<std::size_t>(middle * static_cast<double>(parts)))));
    before += weight;
  }
  return part_of;
}

}  // namespace

Partition partition(const workload::Scenario& scenario, const std::vector<double>& bytes_by_node,
                    int threads) {
  const cluster::Fabric& fabric = scenario.fabric;
  Partition result;
  result.workers.resize(threads > 0 ? static_cast<std::size_t>(threads)
                                    : useful_threads(fabric, bytes_by_node));

  std::vector<double> domain_bytes(scenario.cluster.domains.size());
  for (cluster::NodeId nic = 0; nic < fabric.first_switch(); ++nic) {
    domain_bytes[scenario.cluster.servers[fabric.endpoints[nic].server].domain] += bytes_by_node[nic];
  }
  for (const std::uint16_t worker : cut(domain_bytes, result.workers.size())) {
    std::vector<std::uint32_t>& domains = result.workers[worker].domains;
    domains.push_back(static_cast<std::uint32_t>(result.domains.size()));
    result.domains.push_back({static_cast<std::uint32_t>(domains.size() - 1), 0, worker});
  }

  std::map<int, std::pair<std::vector<cluster::NodeId>, std::vector<double>>> tiers;
  for (cluster::NodeId node = fabric.first_switch(); node < fabric.node_count(); ++node) {
    auto& [nodes, bytes] = tiers[fabric.switch_at(node).tier];
    nodes.push_back(node);
    bytes.push_back(bytes_by_node[node]);
  }
  result.switches.resize(fabric.switches.size());
  for (const auto& [tier, members] : tiers) {
    const std::vector<std::uint16_t> workers = cut(members.second, result.workers.size());
    for (std::size_t i = 0; i < workers.size(); ++i) {
      Partition::Share& share = result.workers[workers[i]];
      const auto unit = static_cast<std::uint32_t>(share.domains.size() + share.switches.size());
      result.switches[members.first[i] - fabric.first_switch()] = {unit, 0, workers[i]};
      share.switches.push_back(members.first[i]);
    }
  }
  return result;
}

}  // namespace closwright::packet
