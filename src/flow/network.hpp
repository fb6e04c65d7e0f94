#pragma once

#include <vector>

#include "flow/max_min.hpp"
#include "flow/spreads.hpp"
#include "workload/run.hpp"

namespace closwright::flow {

/// How one transfer crosses an idle network. Times are in seconds.
struct Passage {
  bool possible = false;
  double wire_bytes = 0;  ///< Of one message.
  double sending = 0;     ///< One message, at the speed of the slowest link.
  double arrival = 0;     ///< From the end of that until the receiving GPU has it all.
  double answer = 0;      ///< From then until the sender knows.
};

/// A fabric and its NVLinks as resources, in bytes a second. A resource is one direction of a GPU's NVLink,
/// or a pool of ports that every flow loads alike: one port under hashing, all uplinks of a leaf under
/// spraying.
class Network {
 public:
  explicit Network(const workload::Scenario& scenario);

  [[nodiscard]] const std::vector<double>& capacities() const { return capacities_; }

  /// Appends the share of a transfer's bytes that each resource carries.
  Passage trace(const workload::Transfer& transfer, std::vector<Use>& uses);

  /// Returns the resource whose capacity has changed with it.
  ResourceId set_speed(cluster::PortId port, base::Rate speed);

  [[nodiscard]] ResourceId resource_of(cluster::PortId port) const { return pool_of_port_[port]; }

  /// The part of its pool's bytes that a port carries.
  [[nodiscard]] double share_of(cluster::PortId port) const;

 private:
  void pool_ports();
  void update_capacity(ResourceId pool);
  [[nodiscard]] ResourceId nvlink_of(cluster::GpuId gpu, bool inwards) const {
    return static_cast<ResourceId>(speeds_.size()) + (2 * gpu) + (inwards ? 1 : 0);
  }

  const workload::Scenario& scenario_;
  bool adaptive_;
  Spreads spreads_;
  std::vector<double> speeds_;            ///< By port.
  std::vector<ResourceId> pool_of_port_;  ///< A pool has the number of its first port.
  std::unordered_map<ResourceId, std::vector<cluster::PortId>> larger_pools_;
  std::vector<std::vector<Use>> uses_by_hop_;
  std::vector<std::uint32_t> hops_;
  std::vector<double> capacities_;
};

}  // namespace closwright::flow
