#pragma once

#include <vector>

#include "packet/outbox.hpp"
#include "workload/run.hpp"

namespace closwright::packet {

/// Which thread runs which NVLink domains and switches. Each of these is a unit: it is advanced alone through
/// a window, and reaches the others only by packets.
struct Partition {
  struct Share {
    std::vector<std::uint32_t> domains;  ///< Its units are numbered in this order, then come the switches.
    std::vector<cluster::NodeId> switches;
  };
  std::vector<Share> workers;
  std::vector<Address> domains;  ///< With port 0.
  std::vector<Address> switches;
};

/// Cuts the domains, and each tier of switches, into runs that carry equal shares of the traffic.
/// With `threads` 0, it takes as many as the machine has and the traffic can keep busy.
Partition partition(const workload::Scenario& scenario, const std::vector<double>& bytes_by_node,
                    int threads);

}  // namespace closwright::packet
