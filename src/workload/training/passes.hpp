#pragma once

#include <map>
#include <vector>

#include "workload/training/order.hpp"
#include "workload/training/teams.hpp"

namespace closwright::workload::training {

/// Adds forward and backward passes with their collectives, for all replicas at once, since some of those
/// collectives join replicas.
class PassWriter {
 public:
  PassWriter(JobBuilder& builder, const Layout& layout, const ComputeTimes& times, Teams& teams);

  /// `waits` holds, by replica, what the pass waits for, and is left holding its ends.
  /// Returns each replica's computation.
  std::vector<OperationId> add(const Step& step, float weight, std::vector<Waits>& waits);

  /// Adds the time that a pass loses to collectives among replicas, which run beside it but not as part of
  /// it.
  void slow_down(const Step& step, const std::vector<Traffic>& beside, std::vector<Waits>& waits);

 private:
  /// A pass on one replica, with the communication that has a closed form folded in.
  struct Cost {
    base::Time duration{};
    std::uint32_t folded = none;
    base::Time attention{};  ///< Not in `duration`: it has its own operation while keys cross the fabric.
  };
  struct Prepared {
    Pass pass;
    std::vector<Cost> costs;                  ///< By replica.
    std::array<bool, group_count> crosses{};  ///< Whether a team of any replica uses the fabric.
  };

  Prepared prepare(const Step& step);
  Cost cost_of(const Pass& pass, int stage, int replica, std::map<Team*, base::Time>& known);
  [[nodiscard]] double overlap_efficiency() const {
    return times_.gpu() ? times_.gpu()->overlap_efficiency : 1;
  }
  [[nodiscard]] bool overlaps(Group group, const Pass& pass) const;

  /// The group's collectives that cross the fabric begin after `starts`, and are added to `ends`.
  void communicate(Group group, const Step& step, float weight, const std::vector<Waits>& starts,
                   std::vector<Waits>& ends);
  Prepared& prepared(const Step& step) { return prepared_[2 * step.chunk + (step.backward ? 1 : 0)]; }

  JobBuilder& builder_;
  const Layout& layout_;
  const ComputeTimes& times_;
  Teams& teams_;
  std::map<decltype(Breakdown::parts), std::uint32_t> folds_;
  std::vector<Prepared> prepared_;
};

}  // namespace closwright::workload::training
