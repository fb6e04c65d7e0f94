#pragma once

#include <vector>

#include "cluster/cluster.hpp"
#include "description/description.hpp"

namespace closwright::workload {

struct SpeedChange {
  base::Time at{};
  cluster::PortId port = 0;
  base::Rate speed;
  auto operator<=>(const SpeedChange&) const = default;
};

/// By fabric, what the description's link faults do to it, in order of time.
/// Throws InputError for any fault whose place is not in the cluster.
std::vector<std::vector<SpeedChange>> find_speed_changes(const description::Description& description,
                                                         const cluster::Cluster& cluster);

}  // namespace closwright::workload
