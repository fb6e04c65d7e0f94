#pragma once

#include "monitor/drill/drill.hpp"

namespace closwright::monitor::drill {

/// An endless row of drills on the same jobs, each with another fault. It points to what it is given.
class Demo {
 public:
  /// It began a quarter of an hour before `now`, and its first fault is under way. Throws InputError for a
  /// cluster that cannot be drilled.
  Demo(const description::Description& description, const cluster::Cluster& cluster, Millis now);

  /// The oldest batch that is due by `now` and has not been taken.
  std::optional<Batch> next(Millis now);

 private:
  void begin_round();

  const description::Description* description_;
  const cluster::Cluster* cluster_;
  Options options_;
  std::unique_ptr<Drill> drill_;
  int interval_ = 0;
};

}  // namespace closwright::monitor::drill
