#pragma once

#include <span>

#include "workload/job_builder.hpp"

/// Jobs from other tools' traces. docs/traces.md says how each format is run.
namespace closwright::workload::trace {

void build_chakra(const description::Trace& trace, JobBuilder& builder);
void build_simai(const description::Trace& trace, JobBuilder& builder);

/// Whether the description says how many GPUs the job has.
inline bool is_sized(const JobBuilder& builder) { return builder.spec.gpus || !builder.spec.ranks.empty(); }

/// The job's first `count` GPUs. A note says so if that leaves some idle.
std::span<const cluster::GpuId> take_gpus(std::size_t count, const JobBuilder& builder);

/// Reports something in a trace that is not run as it is written.
void report(const JobBuilder& builder, base::Severity severity, const std::string& message,
            const std::string& remedy);

}  // namespace closwright::workload::trace
