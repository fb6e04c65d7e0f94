#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "cluster/fabric.hpp"
#include "description/fabric.hpp"

namespace closwright::audit::nccl {

/// Tests between NICs, each in both directions at once, that together cross every link of a fabric both ways.
struct Schedule {
  using Round = std::vector<std::pair<cluster::NodeId, cluster::NodeId>>;  ///< No NIC is in two of its pairs.

  std::vector<Round> rounds;
  Round confirmation;  ///< New partners, which tell a slow NIC from its first one.
  int least_rounds = 0;
  std::int64_t certain = 0;    ///< Links that the tests must cross.
  std::int64_t by_hash = 0;    ///< Links that they cross only if a queue pair's hash leads there.
  std::int64_t unreached = 0;  ///< The rest.
  /// For each direction of the links reached by hash, -ln of the chance that one queue pair a test misses it.
  std::vector<double> exposures;

  /// A lower bound on the chance that no link is missed, for independent hashes.
  [[nodiscard]] double chance(int queue_pairs) const;
};

Schedule schedule_of(const cluster::Fabric& fabric, const description::Fabric& spec);

}  // namespace closwright::audit::nccl
