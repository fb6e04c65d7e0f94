#pragma once

#include <string_view>
#include <vector>

#include "base/finding.hpp"
#include "base/random.hpp"
#include "description/jobs.hpp"
#include "workload/program.hpp"

namespace closwright::workload {

/// What each kind of job is written with. It adds one job to a program.
class JobBuilder {
 public:
  const description::Job& spec;
  const cluster::Cluster& cluster;
  const cluster::Fabric& fabric;
  const std::vector<cluster::GpuId>& ranks;
  Program& program;
  base::Random random;
  base::Findings& findings;

  [[nodiscard]] Job& job() const { return program.jobs.back(); }
  [[nodiscard]] JobId job_id() const { return static_cast<JobId>(program.jobs.size() - 1); }

  [[noreturn]] void fail(const base::Location& where, std::string_view cause, std::string_view remedy) const;

  /// Refuses, before they are made, more transfers than the limit allows.
  void expect_transfers(double count, const base::Location& where) const;
  void require_two_ranks(const base::Location& where) const;

  /// With the job's priority. The reference lasts until the next one is added.
  Transfer& add_transfer(cluster::GpuId src, cluster::GpuId dst, base::Bytes bytes) const;

  /// The first of `count` new junctions.
  [[nodiscard]] JunctionId add_junctions(std::size_t count) const;

  /// Makes an exchange of the transfers added since the last one.
  [[nodiscard]] ExchangeId close_exchange(std::int64_t rounds = 1) const;

  OperationId run(ExchangeId exchange, std::vector<Wait> after = {}, std::uint32_t repeat = 1) const;

  /// Records something that the result rests on, once.
  void assume(const std::string& assumption) const;
};

void build(const description::Flows& flows, JobBuilder& builder);
void build(const description::Pattern& pattern, JobBuilder& builder);
void build(const description::Collective& collective, JobBuilder& builder);

}  // namespace closwright::workload
