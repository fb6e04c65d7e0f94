#pragma once

#include <string_view>
#include <vector>

#include "cluster/cluster.hpp"
#include "description/description.hpp"

namespace closwright::workload {

/// The index of the fabric that carries a job's traffic.
std::size_t fabric_of(const description::Job& job, const description::Description& description);

/// Throws InputError at `where`, as a fault in `subject`, unless the cluster has a GPU of this number.
void require_gpu(int gpu, const cluster::Cluster& cluster, const base::Location& where,
                 std::string_view subject);

/// By job, its GPUs in rank order. Jobs that list their ranks are served first, then those of tenants, then
/// the others. `flows` take none, a `background` job reserves none, and a checkpoint with `of` shares those
/// of that job.
std::vector<std::vector<cluster::GpuId>> place_jobs(const description::Description& description,
                                                    const cluster::Cluster& cluster);

}  // namespace closwright::workload
