#include "monitor/drill/demo.hpp"

#include <algorithm>

namespace closwright::monitor::drill {

Demo::Demo(const description::Description& description, const cluster::Cluster& cluster, Millis now)
    : description_(&description), cluster_(&cluster) {
  constexpr Millis round = 1'200'000;
  const Millis interval = cluster.gpu_count() > 2048 ? 60'000 : 10'000;
  const Millis start = (now - (round * 3 / 4)) / interval * interval;
  options_ = {.timeline = {start, interval, static_cast<int>(round / interval)}, .demo_since = start};
  begin_round();
}

void Demo::begin_round() {
  std::vector kinds{Kind::degraded_link, Kind::incast,         Kind::bad_optics,
                    Kind::pfc_storm,     Kind::link_flap,      Kind::slow_nic,
                    Kind::silent_drops,  Kind::hash_imbalance, Kind::host_not_network};
  std::ranges::rotate(kinds, kinds.begin() + static_cast<std::ptrdiff_t>((options_.seed - 1) % kinds.size()));
  drill_ = first_possible(*description_, *cluster_, options_, kinds);
  interval_ = 0;
}

std::optional<Batch> Demo::next(Millis now) {
  Timeline& timeline = options_.timeline;
  if (now < timeline.start + ((interval_ + 1) * timeline.interval)) return {};
  if (interval_ == timeline.intervals) {
    timeline.start = timeline.end();
    ++options_.seed;
    begin_round();
  }
  return drill_->batch(interval_++);
}

}  // namespace closwright::monitor::drill
