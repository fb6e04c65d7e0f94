#pragma once

#include <array>
#include <map>
#include <vector>

#include "workload/communicator.hpp"
#include "workload/training/traffic.hpp"

namespace closwright::workload::training {

using Waits = std::vector<Wait>;

/// The communicators of one group that run side by side for some replicas in a row, on one stage.
class Team {
 public:
  Team(const JobBuilder& builder, const Layout& layout, Group group, int stage, int first_replica);

  [[nodiscard]] bool inside() const { return inside_; }

  /// Of all `count` collectives, in the slowest communicator.
  [[nodiscard]] double seconds(const Traffic& traffic) const;

  /// Adds the collectives, or only their time where NVLink carries them, and returns their ends.
  Waits run(const Traffic& traffic, Operation like);

 private:
  const JobBuilder* builder_;
  std::vector<Communicator> communicators_;
  bool inside_ = true;
};

/// Every team of a job, each made when it is first asked for.
class Teams {
 public:
  Teams(const JobBuilder& builder, const Layout& layout) : builder_(builder), layout_(layout) {}

  Team& of(Group group, int stage, int replica);

 private:
  const JobBuilder& builder_;
  const Layout& layout_;
  std::array<std::map<std::pair<int, int>, Team>, group_count> teams_;
};

/// How many replicas one team serves.
int replicas_in(Group group, const Layout& layout);

/// The same wait, through one operation if it is a long list: many then need not each hold the list.
Waits condensed(Waits waits, const JobBuilder& builder, float weight = 1);

inline void append(Waits& waits, const Waits& more) { waits.insert(waits.end(), more.begin(), more.end()); }

}  // namespace closwright::workload::training
