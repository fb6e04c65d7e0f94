#pragma once

#include "base/finding.hpp"
#include "cluster/cluster.hpp"
#include "description/description.hpp"
#include "plan/graph_measures.hpp"

/// Faults of a design that show without any traffic.
namespace closwright::plan {

void check_reach(const cluster::Fabric& fabric, const Reach& reach, base::Findings& findings);

/// Whether PFC's headroom is enough for each cable, and whether it fits in each switch.
void check_buffers(const description::Description& description, const description::Fabric& spec,
                   const cluster::Cluster& cluster, const cluster::Fabric& fabric, base::Findings& findings);

}  // namespace closwright::plan
