#include <algorithm>
#include <cmath>

#include "monitor/drill/moment.hpp"

namespace closwright::monitor::drill {
namespace {

// docs/drills.md lists these assumptions.
constexpr double checkpoints_per_s = 1.0 / 600;
constexpr double stray_errors_per_s = 1.0 / 20'000;
constexpr double ack_timeout_s = 1.07;  // 4.096 us * 2^18.
constexpr double fading_s = 60;
constexpr double quanta_bits = 65535.0 * 512;  // The longest pause that one frame can ask for.

double overlap_s(Span a, Span b) {
  return std::max(0.0, seconds_of({std::max(a.from, b.from), std::min(a.until, b.until)}));
}

/// For how long, until `time`, something has been on that is so for the first `on` of each period.
double time_on(double time, double period, double on) {
  return (std::floor(time / period) * on) + std::min(on, time - (std::floor(time / period) * period));
}

}  // namespace

double Moment::draw(double mean) {
  if (mean <= 0) return 0;
  if (mean > 30) return std::round(mean + (std::sqrt(3 * mean) * between(random_, -1, 1)));
  int count = 0;
  double time = random_.exponential(1);
  for (; time < mean; ++count) time += random_.exponential(1);
  return count;
}

void Moment::time_fault() {
  if (is(Kind::healthy) || span_.until <= script_.fault.from) return;
  begins_ = span_.from <= script_.fault.from;
  faulty_ = overlap_s(span_, script_.fault) / seconds_;
  const double from = std::max(0.0, seconds_of({script_.fault.from, span_.from}));
  const double until = seconds_of({script_.fault.from, span_.until});
  downs_ = begins_ && (is(Kind::link_down) || is(Kind::degraded_link))
               ? 1
               : 0;  // A link retrains to change speed.
  if (is(Kind::bad_optics)) {
    faded_ = std::min(1.0, until / fading_s);
    faulty_ *= std::pow(10, -4 * (1 - faded_));
  }
  if (!is(Kind::link_flap)) return;
  const double period = trouble_.flap_period_s;
  faulty_ =
      (time_on(until, period, trouble_.flap_down_s) - time_on(from, period, trouble_.flap_down_s)) / seconds_;
  downs_ = std::ceil(until / period) - std::ceil(from / period);
}

void Moment::time_jobs() {
  const double now = seconds_of({script_.options.timeline.start, span_.from});
  for (std::size_t id = 0; id < stage_.jobs.size(); ++id) {
    const Job& job = stage_.jobs[id];
    const JobRun& run = script_.runs[id];
    const double running = overlap_s(span_, {run.from, run.until.value_or(span_.until)});
    running_.push_back(running / seconds_);
    const double saving = random_.uniform() < checkpoints_per_s * seconds_ ? between(random_, 3, 10) : 0;
    const double working = about(std::max(0.0, running - saving), 0.02);
    const auto rhythm = [&](const Regime& regime) {
      if (regime.pace[id] <= 0) return 0.0;
      const double period = job.period_s * script_.healthy.pace[id] / regime.pace[id];
      const double duty = std::min(1.0, regime.exchange_s[id] * regime.pace[id]);
      return (time_on(now + seconds_, period, duty * period) - time_on(now, period, duty * period)) /
             (duty * seconds_);
    };
    well_.push_back(working * (1 - faulty_) * rhythm(script_.healthy));
    ill_.push_back(faulty_ > 0 ? working * faulty_ * rhythm(trouble_.regime) : 0);
  }
  ill_.push_back(about(seconds_ * faulty_, 0.02));
}

void Moment::add(Passed& sum, const Rates& rates, const std::vector<double>& times) {
  double time = 0;
  for (const auto& [job, share] : rates.shares) time += share * times[job];
  if (time <= 0) return;
  sum.bytes += rates.bytes * time;
  sum.packets += rates.packets * time;
  sum.burst_gbps = std::max(sum.burst_gbps, rates.burst_gbps);
  sum.queue_bytes = std::max(sum.queue_bytes, about(rates.queue_bytes, 0.15));
  time = about(time, 0.25);
  for (const auto member :
       {&Rates::paused, &Rates::pause_frames, &Rates::marks, &Rates::queue_drops, &Rates::headroom_drops,
        &Rates::corrupted, &Rates::marks_received, &Rates::cnps, &Rates::gaps, &Rates::timeouts}) {
    sum.*member += rates.*member * time;
  }
}

Passed Moment::pass(PortId port) {
  Passed sum;
  add(sum, script_.healthy.ports[port], well_);
  const base::Rate speed = stage_.fabric.link_of(port).speed;
  if (faulty_ > 0) {
    const Rates& rates = trouble_.regime.ports[port];
    add(sum, rates, ill_);
    sum.timeouts += rates.waiting * faulty_ * seconds_ / ack_timeout_s;
    if (rates.held) {
      sum.paused += faulty_ * seconds_;
      // A pause is renewed when half of it has passed.
      sum.pause_frames += faulty_ * seconds_ * 2 * static_cast<double>(speed.bits_per_second) / quanta_bits;
      sum.queue_bytes = std::max(sum.queue_bytes, rates.queue_bytes);
    }
    if (begins_) {
      sum.watchdog_trips = rates.watchdog_trips;
      sum.queue_drops += static_cast<double>(rates.watchdog_drops);
    }
  }
  if (at_fault_[port] && is(Kind::bad_optics)) sum.corrupted += sum.packets * trouble_.loss * faulty_;
  const double capacity = speed.bytes_per_second() * seconds_;
  sum.bytes = std::round(std::min(sum.bytes, capacity));
  sum.packets = std::round(sum.packets);
  sum.marks = std::round(std::min(sum.marks, sum.packets));
  sum.paused = std::min(sum.paused, seconds_ * (1 - (sum.bytes / capacity)));
  sum.pause_frames = std::round(sum.pause_frames);
  sum.burst_gbps = std::min(about(sum.burst_gbps, 0.02), speed.gbps());
  sum.errors = draw(sum.corrupted + (stray_errors_per_s * seconds_));
  return sum;
}

}  // namespace closwright::monitor::drill
