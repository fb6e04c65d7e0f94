#pragma once

#include <map>
#include <vector>

#include "workload/islands.hpp"
#include "workload/job_builder.hpp"
#include "workload/nccl_costs.hpp"

namespace closwright::workload {

/// A group of ranks that runs collectives, as NCCL would.
class Communicator {
 public:
  Communicator(const JobBuilder& builder, std::vector<cluster::GpuId> ranks,
               const description::Nccl& settings, base::Location where);

  /// Whether NVLink joins all its ranks, so that the fabric plays no part. True of a single rank.
  [[nodiscard]] bool inside() const { return islands_.size() == 1; }

  [[nodiscard]] Choice choose(description::CollectiveOp op, base::Bytes size) const;

  /// The time on an idle, non-blocking fabric, in closed form. `size` is as nccl-tests counts it.
  [[nodiscard]] base::Time estimate(description::CollectiveOp op, base::Bytes size) const;

  /// Adds the operations of a collective, and returns the last. `like` gives what the first waits for, and
  /// the repeats, activity, lane and weight of all. The same op and size again use the same connections.
  OperationId run(description::CollectiveOp op, base::Bytes size, const Operation& like);

 private:
  struct Phase {
    ExchangeId exchange = none;
    base::Time delay{};
  };

  [[nodiscard]] const char* obstacle_to(description::Algorithm algorithm) const;
  [[nodiscard]] std::optional<double> measured_seconds(description::CollectiveOp op, base::Bytes size) const;
  [[nodiscard]] double seconds(description::CollectiveOp op, base::Bytes size, Choice choice) const;
  [[nodiscard]] std::vector<Phase> prepare(description::CollectiveOp op, base::Bytes size) const;

  const JobBuilder* builder_;
  std::vector<cluster::GpuId> ranks_;
  description::Nccl settings_;
  base::Location where_;
  std::vector<Island> islands_;
  GroupShape shape_;
  std::map<std::pair<description::CollectiveOp, base::Bytes>, std::vector<Phase>> prepared_;
};

/// Sends that go together, as between two stages of a pipeline: each of `from` to its match in `to`.
struct Sends {
  ExchangeId exchange = none;
  base::Time delay{};  ///< For Operation::duration.
};
Sends prepare_sends(const JobBuilder& builder, std::span<const cluster::GpuId> from,
                    std::span<const cluster::GpuId> to, base::Bytes bytes_each,
                    const description::Nccl& settings);

}  // namespace closwright::workload
