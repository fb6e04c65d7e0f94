#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/figures.hpp"

namespace closwright::report {

using base::Json;
using cluster::PortId;

Json busiest_links(const cluster::Cluster& cluster, const cluster::Fabric& fabric,
                   const workload::Outcome& outcome) {
  constexpr std::ptrdiff_t listed = 10;
  std::vector<PortId> ports(fabric.ports().size());
  std::iota(ports.begin(), ports.end(), 0);
  std::erase_if(ports, [&](PortId port) { return outcome.ports[port].bytes == 0; });
  const auto end = ports.begin() + std::min(listed, std::ssize(ports));
  std::ranges::partial_sort(ports, end, {}, [&](PortId port) {
    return std::tuple(-simulation::load_of(port, fabric, outcome), -outcome.ports[port].max_queue_bytes,
                      port);
  });
  Json rows = Json::array();
  for (const PortId port : std::span(ports.begin(), end)) {
    const workload::PortCounters& counters = outcome.ports[port];
    rows.push_back({{"from", cluster.name_of(fabric.ports()[port].node, fabric)},
                    {"port", fabric.label_of(port)},
                    {"to", cluster.name_of(fabric.ports()[port].peer, fabric)},
                    {"speed_gbps", fabric.link_of(port).speed.gbps()},
                    {"load", simulation::load_of(port, fabric, outcome)},
                    {"bytes", counters.bytes},
                    {"max_queue_bytes", counters.max_queue_bytes},
                    {"pfc_pauses", counters.pauses_sent},
                    {"paused_us", base::to_us(counters.paused)},
                    {"ecn_marks", counters.ecn_marks},
                    {"drops", counters.drops()}});
  }
  return rows;
}

Json timeline_series(const workload::Timeline& timeline) {
  if (timeline.steps.empty()) return nullptr;
  Json series{{"start_us", base::to_us(timeline.start)}, {"step_us", base::to_us(timeline.step)}};
  for (const workload::Counters& step : timeline.steps) {
    const double gbps = static_cast<double>(step.bytes_delivered) * 8 / base::to_seconds(timeline.step) / 1e9;
    series["max_queue_bytes"].push_back(step.max_queue_bytes);
    series["pfc_pauses"].push_back(step.pfc_pauses);
    series["ecn_marks"].push_back(step.ecn_marks);
    series["drops"].push_back(step.drops);
    series["delivered_gbps"].push_back(std::round(gbps * 1000) / 1000);
  }
  return series;
}

Json completion_curves(const simulation::Result& result) {
  constexpr std::int64_t most_points = 200;
  Json curves = Json::array();
  for (const simulation::JobResult& job : result.jobs) {
    const std::int64_t samples = job.message_times.count();
    const std::int64_t count = std::min(samples, most_points);
    std::vector<double> shares;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t rank = count == 1 ? 1 : 1 + (i * (samples - 1) / (count - 1));
      shares.push_back(static_cast<double>(rank) / static_cast<double>(samples));
    }
    const std::vector<base::Time> times = job.message_times.quantiles(shares);
    Json points = Json::array();
    for (std::size_t i = 0; i < shares.size(); ++i) points.push_back({base::to_us(times[i]), shares[i]});
    curves.push_back({{"job", job.name}, {"points", std::move(points)}});
  }
  return curves;
}

}  // namespace closwright::report
