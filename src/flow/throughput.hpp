#pragma once

#include <utility>
#include <vector>

#include "workload/run.hpp"

namespace closwright::flow {

/// The payload that the fabric delivers over time, from a rate that changes in steps.
class Throughput {
 public:
  /// From `now` on, `change` more bytes a second are delivered.
  void change(base::Time now, double change);

  [[nodiscard]] workload::Timeline timeline(base::Time begin, base::Time end) const;

 private:
  struct Point {
    base::Time at{};
    double delivered = 0;
    double rate = 0;
  };
  [[nodiscard]] double delivered_by(base::Time time) const;

  std::vector<Point> points_{Point{}};
};

}  // namespace closwright::flow
