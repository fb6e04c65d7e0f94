#include "flow/throughput.hpp"

#include <algorithm>
#include <cmath>

namespace closwright::flow {

void Throughput::change(base::Time now, double change) {
  const Point last = points_.back();
  if (last.at < now)
    points_.push_back({now, last.delivered + (last.rate * base::to_seconds(now - last.at)), last.rate});
  points_.back().rate += change;
}

double Throughput::delivered_by(base::Time time) const {
  const Point& point = *std::prev(std::ranges::upper_bound(points_, time, {}, &Point::at));
  return point.delivered + (point.rate * base::to_seconds(time - point.at));
}

workload::Timeline Throughput::timeline(base::Time begin, base::Time end) const {
  constexpr std::int64_t steps = 400;
  workload::Timeline timeline{begin, base::Time{base::divide_up((end - begin).count(), steps)}};
  for (base::Time at = begin; at < end; at += timeline.step) {
    const double bytes = delivered_by(at + timeline.step) - delivered_by(at);
    timeline.steps.push_back({.bytes_delivered = std::llround(std::max(0.0, bytes))});
  }
  return timeline;
}

}  // namespace closwright::flow
