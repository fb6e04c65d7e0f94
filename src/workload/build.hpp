#pragma once

#include <vector>

#include "base/finding.hpp"
#include "description/description.hpp"
#include "workload/program.hpp"

namespace closwright::workload {

/// Places the description's jobs on GPUs and turns them into one program for each fabric.
/// Throws InputError for a job that cannot run on this cluster.
std::vector<Program> build_programs(const description::Description& description,
                                    const cluster::Cluster& cluster, base::Findings& findings,
                                    bool may_abridge = false);

}  // namespace closwright::workload
