#include "plan/islands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/disjoint_sets.hpp"
#include "workload/placement.hpp"

namespace closwright::plan {
namespace {

using cluster::NodeId;
using cluster::none;
using cluster::ServerId;

constexpr Uptime never_up{.availability = 0, .downtime_min_per_year = 525'600};

/// For each server, the connected piece that it is on; `none` if it has no cable.
struct Islands {
  std::vector<NodeId> of_server;
  NodeId mainland = none;  ///< That with storage servers, if any has some, and else with the most servers.

  [[nodiscard]] bool is_cut_off(ServerId server) const {
    return of_server[server] != none && of_server[server] != mainland;
  }

  [[nodiscard]] bool divide(std::span<const cluster::GpuId> gpus, const cluster::Cluster& cluster) const {
    NodeId first = none;
    return std::ranges::any_of(gpus, [&](cluster::GpuId gpu) {
      const NodeId piece = of_server[cluster.server_of_gpu[gpu]];
      if (first == none) first = piece;
      return piece != none && piece != first;
    });
  }
};

/// By node. A NIC without a cable has `none`.
std::vector<NodeId> pieces_of(const cluster::Fabric& fabric) {
  base::DisjointSets<NodeId> sets(fabric.node_count());
  for (const cluster::Link& link : fabric.links) sets.join_under_lowest(link.a.node, link.b.node);
  std::vector<NodeId> pieces(fabric.node_count());
  for (NodeId node = 0; node < pieces.size(); ++node)
    pieces[node] = fabric.ports_of(node).empty() ? none : sets.find(node);
  return pieces;
}

/// Planes and separate rails are apart by design, so one NIC on the mainland is enough for a server.
Islands find_islands(const cluster::Cluster& cluster, const cluster::Fabric& fabric) {
  const std::vector<NodeId> pieces = pieces_of(fabric);
  struct Weight {
    bool storage = false;
    std::int64_t servers = 0;
    ServerId last = none;
  };
  std::map<NodeId, Weight> weights;
  for (NodeId nic = 0; nic < fabric.first_switch(); ++nic) {
    if (pieces[nic] == none) continue;
    const ServerId server = fabric.endpoints[nic].server;
    Weight& weight = weights[pieces[nic]];
    weight.storage = weight.storage || cluster.kind_of(server).gpus == 0;
    weight.servers += weight.last == server ? 0 : 1;
    weight.last = server;
  }
  Islands islands{std::vector<NodeId>(cluster.servers.size(), none)};
  if (weights.empty()) return islands;
  islands.mainland = std::ranges::max_element(weights, {}, [](const auto& entry) {
                       return std::pair(entry.second.storage, entry.second.servers);
                     })->first;
  for (NodeId nic = 0; nic < fabric.first_switch(); ++nic) {
    NodeId& piece = islands.of_server[fabric.endpoints[nic].server];
    if (piece == none || pieces[nic] == islands.mainland) piece = pieces[nic];
  }
  return islands;
}

void take_down(JobAvailability& job) { job.network = job.with_servers = never_up; }

void take_down(FabricAvailability& fabric, const Islands& islands, const cluster::Cluster& cluster) {
  fabric.connection = never_up;
  for (cluster::GpuId gpu = 0; gpu < cluster.gpu_count(); ++gpu) {
    if (!islands.is_cut_off(cluster.server_of_gpu[gpu])) continue;
    fabric.worst_gpu = gpu;
    return;
  }
}

}  // namespace

void count_islands_as_down(const description::Description& description, const cluster::Cluster& cluster,
                           std::span<const std::vector<cluster::GpuId>> ranks, Availability& availability) {
  std::vector<cluster::GpuId> all(cluster.gpu_count());
  std::iota(all.begin(), all.end(), 0);
  for (std::size_t i = 0; i < cluster.fabrics.size(); ++i) {
    const auto fabric =
        std::ranges::find(availability.fabrics, cluster.fabrics[i].name, &FabricAvailability::name);
    if (fabric == availability.fabrics.end()) continue;
    const Islands islands = find_islands(cluster, cluster.fabrics[i]);
    ServerId lost = 0;
    while (lost < cluster.servers.size() && !islands.is_cut_off(lost)) ++lost;
    if (lost == cluster.servers.size()) continue;
    take_down(*fabric, islands, cluster);
    availability.assumptions.push_back(
        fmt::format("Fabric {} is in pieces, and {} cannot reach the rest, so its connection is never up.",
                    fabric->name, cluster.servers[lost].name));
    const std::vector<description::Traffic>& carries = description.fabrics[i].carries;
    const bool computes = carries.empty() || std::ranges::count(carries, description::Traffic::compute) > 0;
    if (computes && islands.divide(all, cluster)) take_down(availability.cluster);
    for (std::size_t job = 0; job < ranks.size(); ++job) {
      const auto row =
          std::ranges::find(availability.jobs, description.jobs[job].name, &JobAvailability::name);
      if (row != availability.jobs.end() && workload::fabric_of(description.jobs[job], description) == i &&
          islands.divide(ranks[job], cluster))
        take_down(*row);
    }
  }
}

}  // namespace closwright::plan
