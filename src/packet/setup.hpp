#pragma once

#include <array>
#include <vector>

#include "packet/partition.hpp"
#include "packet/paths.hpp"
#include "workload/run.hpp"

namespace closwright::packet {

/// What is worked out before a run and only read during it.
struct Setup : workload::Scenario {
  Setup(const workload::Scenario& scenario, int threads);

  /// Where the packets that leave by a port arrive.
  [[nodiscard]] Address peer_of(cluster::PortId port) const;

  /// The NICs of an NVLink domain. Their order numbers the ports of its unit.
  [[nodiscard]] cluster::IdRange nics_of(std::uint32_t domain) const {
    const cluster::IdRange servers = cluster.domains[domain];
    return {fabric.server_nics[servers.first].first, fabric.server_nics[servers.end - 1].end};
  }
  [[nodiscard]] Address address_of_nic(cluster::NodeId nic) const;

  Paths paths;
  Partition units;
  Time window{};  ///< No packet gets from one unit to another in less.
  Time longest_flight{};
  Time timeout{};
  Time retry_period{};  ///< Retries closer together than this count as one try towards a stall.
  std::array<Lane, 8> lane_of_priority{};
  unsigned lanes = 1;
  LaneSet lossless = 0;
  std::size_t lossless_priorities = 0;
  std::vector<cluster::FlowKey> keys;  ///< For each transfer, that of its data and then that of its replies.
};

}  // namespace closwright::packet
