#pragma once

#include <vector>

#include "workload/run.hpp"

namespace closwright::simulation {

/// The time that the busiest NIC or NVLink needs for these transfers, headers included, at full speed and
/// with nothing else in the way. No fabric can do better.
base::Time bandwidth_bound(const workload::Scenario& scenario, cluster::IdRange transfers,
                           const std::vector<std::int64_t>& message_counts);

}  // namespace closwright::simulation
