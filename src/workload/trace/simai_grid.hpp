#pragma once

#include "workload/communicator.hpp"
#include "workload/trace/simai_steps.hpp"

namespace closwright::workload::trace {

/// The groups of a SimAI workload. Ranks count through tensor, then expert, data and pipeline parallelism.
class SimaiGrid {
 public:
  struct Group {
    std::vector<std::size_t> ranks;
    Communicator communicator;
    OperationId last = none;  ///< Its latest collective.
  };

  SimaiGrid(const formats::SimaiWorkload& workload, const description::Trace& spec,
            const JobBuilder& builder);

  [[nodiscard]] std::size_t size_of(Scope scope) const { return shape_of(scope).second; }
  std::vector<Group>& groups(Scope scope);

  /// Whether NVLink joins each group.
  bool inside(Scope scope);

  /// In closed form, for the slowest group.
  base::Time estimate(const Call& call);

  std::span<const cluster::GpuId> gpus;
  std::size_t tp;
  std::size_t ep;
  std::size_t pp;
  std::size_t dp;

 private:
  /// The distance between a group's ranks, and their number.
  [[nodiscard]] std::pair<std::size_t, std::size_t> shape_of(Scope scope) const;

  const description::Trace& spec_;
  const JobBuilder& builder_;
  std::map<Scope, std::vector<Group>> groups_;
  std::map<Call, base::Time> estimates_;
};

}  // namespace closwright::workload::trace
