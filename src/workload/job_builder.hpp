#pragma once

#include <string_view>
#include <vector>

#include "base/finding.hpp"
#include "base/random.hpp"
#include "description/description.hpp"
#include "workload/program.hpp"

namespace closwright::workload {

/// What each kind of job is written with. It adds one job to a program.
class JobBuilder {
 public:
  const description::Description& description;
  const description::Job& spec;
  const cluster::Cluster& cluster;
  const cluster::Fabric& fabric;
  const std::vector<cluster::GpuId>& ranks;
  Program& program;
  base::Random random;
  base::Findings& findings;
  bool may_abridge = false;  ///< Whether the engine can run a job with an Abridgement.

  [[nodiscard]] Job& job() const { return program.jobs.back(); }
  [[nodiscard]] JobId job_id() const { return static_cast<JobId>(program.jobs.size() - 1); }

  [[noreturn]] void fail(const base::Location& where, std::string_view cause, std::string_view remedy) const;

  /// Refuses, before they are made, more transfers than the limit allows.
  void expect_transfers(double count, const base::Location& where) const;
  void expect_operations(double count, const base::Location& where) const;
  void require_two_ranks(const base::Location& where) const;

  /// With the job's priority. The reference lasts until the next one is added.
  Transfer& add_transfer(cluster::GpuId src, cluster::GpuId dst, base::Bytes bytes) const;

  /// The first of `count` new junctions.
  [[nodiscard]] JunctionId add_junctions(std::size_t count) const;

  /// Makes an exchange of the transfers added since the last one.
  [[nodiscard]] ExchangeId close_exchange(std::int64_t rounds = 1, bool lockstep = false) const;

  /// Adds an operation to this job.
  OperationId add(Operation operation) const;

  /// Adds a computation that these GPUs do together, and so at the pace of the slowest.
  OperationId compute(std::span<const cluster::GpuId> gpus, Operation operation);

  /// For Operation::folded: communication that is worked out in closed form and shared by many operations.
  [[nodiscard]] std::uint32_t fold(const Breakdown& communication) const;

  [[nodiscard]] const description::ServerGroup& group_of(cluster::GpuId gpu) const {
    return description.servers[cluster.servers[cluster.server_of_gpu[gpu]].kind];
  }
  [[nodiscard]] const description::Fabric& fabric_spec() const {
    return description.fabrics[static_cast<std::size_t>(&fabric - cluster.fabrics.data())];
  }

  /// Records something that the result rests on, once.
  void assume(const std::string& assumption) const;
};

void build(const description::Flows& flows, JobBuilder& builder);
void build(const description::Pattern& pattern, JobBuilder& builder);
void build(const description::Trace& trace, JobBuilder& builder);
void build(const description::Collective& collective, JobBuilder& builder);
void build(const description::Training& training, JobBuilder& builder);
void build(const description::Inference& work, JobBuilder& builder);
void build(const description::Checkpoint& checkpoint, JobBuilder& builder);

}  // namespace closwright::workload
