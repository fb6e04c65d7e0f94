#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "monitor/diagnose/limits.hpp"
#include "monitor/history.hpp"
#include "monitor/network.hpp"

namespace closwright::monitor::rules {

/// One direction of a link, numbered across all fabrics.
using Port = std::uint32_t;

/// By step; NaN where nothing is known, and empty if nothing ever is. Every comparison with NaN is false, so
/// a rule that asks "is it bad?" keeps quiet about what it cannot see.
using Series = std::span<const float>;

inline constexpr double not_known = std::numeric_limits<double>::quiet_NaN();
inline bool known(double value) { return !std::isnan(value); }
inline double or_zero(double value) { return known(value) ? value : 0; }
inline double value_at(Series series, std::size_t step) {
  return step < series.size() ? series[step] : not_known;
}

/// Of the known values.
double quantile(std::vector<double> values, double share);
double median(Series series, std::size_t from, std::size_t until);
double total(Series series);

/// The step from which `holds` is mostly true until the end. 0 if it was so from the first known value.
template <class Holds>
std::size_t onset(Series series, const Holds& holds) {
  std::size_t best = series.empty() ? 0 : series.size() - 1;
  std::size_t first = best;
  int score = 0;
  int most = 0;
  for (std::size_t step = series.size(); step-- > 0;) {
    if (!known(series[step])) continue;
    first = step;
    score += holds(series[step]) ? 1 : -1;
    if (score <= most) continue;
    most = score;
    best = step;
  }
  return best == first ? 0 : best;
}

struct End {
  PlannedPort planned;
  Port reverse = 0;
  cluster::IdRange siblings;        ///< The ports of its switch or NIC.
  cluster::ServerId server = none;  ///< Of a NIC.
  int tier = -1;                    ///< Of a switch.
  double bits_per_second = 0;

  [[nodiscard]] bool is_nic() const { return server != none; }
};

struct Job {
  JobRun run;
  std::vector<cluster::ServerId> servers;  ///< In rising order.
  std::vector<Port> nics;
  std::size_t first = 0;  ///< The steps that it fills.
  std::size_t end = 0;
  bool running = false;     ///< At the span's end.
  std::vector<float> pace;  ///< The bytes a second that its mean NIC sends, in those steps.
};

/// What was measured during a span, laid over the planned graph. Counters are rates per second, except for
/// link_downs and watchdog_events, which stay counts.
class Scene {
 public:
  Scene(const Network& planned, const History& history, Span asked);

  const Network& network;
  Span span;
  Millis step = 0;
  std::size_t steps = 0;
  std::size_t recent = 0;  ///< The first step of "now", the span's last fifth.
  std::vector<End> ends;
  std::vector<Job> jobs;
  std::vector<Place> strangers;         ///< Reported, and not in the plan.
  std::vector<std::string> lost_nodes;  ///< The same for jobs' servers.

  [[nodiscard]] Port ports() const { return static_cast<Port>(ends.size()); }
  [[nodiscard]] Port port_of(PlannedPort port) const { return first_port_[port.fabric] + port.id; }
  [[nodiscard]] const End& far(Port port) const { return ends[ends[port].reverse]; }
  [[nodiscard]] std::vector<Port> nics_of(cluster::ServerId server) const;
  [[nodiscard]] const description::Fabric& spec_of(Port port) const;
  [[nodiscard]] Job job_of(JobRun run, std::vector<std::string>& unknown) const;

  [[nodiscard]] bool seen(Port port) const { return port_rows_[port] != none; }
  [[nodiscard]] Series at(Port port, Metric metric) const { return row(port_rows_[port], metric); }
  [[nodiscard]] Series at_gpu(cluster::GpuId gpu, Metric metric) const { return row(gpu_rows_[gpu], metric); }

  /// The share of its planned speed that a port sends at, as either end of its link tells.
  [[nodiscard]] Series load(Port port) const { return Series(loads_).subspan(port * steps, steps); }

  /// The share of time in which its neighbour keeps it from sending. From pause frames alone, it is the most
  /// that they and the load allow.
  [[nodiscard]] Series held(Port port) const { return Series(holds_).subspan(port * steps, steps); }
  [[nodiscard]] bool timed(Port port) const { return timed_[port]; }

  /// Medians, so that one odd step changes nothing: of the last fifth, and of the first third.
  [[nodiscard]] double now(Series series) const { return median(series, recent, steps); }
  [[nodiscard]] double before(Series series) const {
    return median(series, 0, std::min(recent, (steps + 2) / 3));
  }
  [[nodiscard]] double now(Port port, Metric metric) const { return now(at(port, metric)); }
  [[nodiscard]] double before(Port port, Metric metric) const { return before(at(port, metric)); }

  [[nodiscard]] Millis time_of(std::size_t index) const {
    return span.from + (step * static_cast<Millis>(index));
  }
  [[nodiscard]] std::size_t step_of(Millis time) const;

 private:
  [[nodiscard]] Series row(std::uint32_t place, Metric metric) const;
  void lay_out();
  void take_rates();
  void join_places();
  void derive(Port port);

  Window window_;
  std::array<int, metrics.size()> columns_{};
  std::vector<Port> first_port_;
  std::vector<std::uint32_t> port_rows_;
  std::vector<std::uint32_t> gpu_rows_;
  std::vector<float> loads_;
  std::vector<float> holds_;
  std::vector<bool> timed_;
};

/// A figure of every port, and what is usual among a port's peers: those that join the same two tiers of its
/// fabric.
class Peers {
 public:
  /// NaN leaves a port out.
  template <class Figure>
  Peers(const Scene& scene, double share, const Figure& figure) : scene_(&scene) {
    values_.reserve(scene.ports());
    for (Port port = 0; port < scene.ports(); ++port) values_.push_back(figure(port));
    rank(share);
  }

  [[nodiscard]] double own(Port port) const { return values_[port]; }
  [[nodiscard]] double usual(Port port) const { return usual_[group_of(port)]; }

 private:
  [[nodiscard]] std::size_t group_of(Port port) const;
  void rank(double share);

  const Scene* scene_;
  std::vector<double> values_;
  std::vector<double> usual_;
};

}  // namespace closwright::monitor::rules
