#pragma once

#include "base/random.hpp"
#include "cluster/routes.hpp"
#include "description/description.hpp"
#include "workload/program.hpp"

namespace closwright::monitor::drill {

using cluster::NodeId;
using cluster::none;
using cluster::PortId;

inline double between(base::Random& random, double low, double high) {
  return low + (random.uniform() * (high - low));
}

/// A job, as a loop of computing and of one exchange over all its connections.
struct Job {
  std::string name;
  std::vector<cluster::ServerId> servers;
  std::vector<workload::Transfer> transfers;  ///< Scaled down, so that a run is short.
  double duty = 1;                            ///< The share of a healthy iteration in which it communicates.
  double period_s = 1;                        ///< Of a healthy iteration, on the timeline.
  bool passing = false;                       ///< It begins or ends during the drill, so no fault aims at it.
};

/// The fabric that is drilled, and its traffic.
struct Stage {
  /// Takes the description's jobs, or makes some up if none of them runs on this fabric alone.
  Stage(const description::Description& described, const cluster::Cluster& built, std::uint64_t seed);

  const description::Description& description;
  description::Description busy;  ///< The same with jobs, and without faults.
  const cluster::Cluster& cluster;
  std::size_t index;
  const description::Fabric& spec;
  const cluster::Fabric& fabric;
  cluster::Routes routes;
  bool by_packets = false;
  base::Bytes slice = 0;  ///< What a job's busiest NIC sends in one exchange.
  std::vector<Job> jobs;

  [[nodiscard]] bool infiniband() const { return spec.transport == description::Transport::infiniband; }
  [[nodiscard]] bool lossless() const { return infiniband() || spec.pfc.enabled; }
  [[nodiscard]] PortId reverse(PortId port) const { return fabric.ports()[port].reverse; }
  [[nodiscard]] bool of_nic(PortId port) const { return !fabric.is_switch(fabric.ports()[port].node); }
  [[nodiscard]] bool between_switches(PortId port) const { return !of_nic(port) && !of_nic(reverse(port)); }

  [[nodiscard]] workload::Transfer connect(NodeId from, NodeId to, base::Bytes bytes,
                                           base::Random& random) const;
  [[nodiscard]] std::vector<PortId> path_of(const workload::Transfer& transfer) const;
};

std::uint16_t any_source_port(base::Random& random);

}  // namespace closwright::monitor::drill
