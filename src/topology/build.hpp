#pragma once

#include "base/finding.hpp"
#include "cluster/cluster.hpp"
#include "description/description.hpp"

namespace closwright::topology {

/// Builds the servers and every fabric. Throws InputError for a design that cannot be built.
cluster::Cluster build_cluster(const description::Description& description, base::Findings& findings);

}  // namespace closwright::topology
