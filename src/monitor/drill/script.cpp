#include "monitor/drill/script.hpp"

#include <algorithm>
#include <cmath>

#include "monitor/probes/plan.hpp"

namespace closwright::monitor::drill {
namespace {

using Values = std::vector<std::pair<Metric, double>>;

// docs/drills.md lists these assumptions.
constexpr double missed_reports = 0.005;
constexpr double checkpoints_per_s = 1.0 / 600;
constexpr double stray_errors_per_s = 1.0 / 20'000;
constexpr double ack_timeout_s = 1.07;  // 4.096 us * 2^18.
constexpr double stray_probe_loss = 1e-5;
constexpr double fading_s = 60;
constexpr double full_clock_mhz = 1980;
constexpr double quanta_bits = 65535.0 * 512;  // The longest pause that one frame can ask for.

double seconds_of(Span span) { return static_cast<double>(span.until - span.from) / 1000; }

double overlap_s(Span a, Span b) {
  return std::max(0.0, seconds_of({std::max(a.from, b.from), std::min(a.until, b.until)}));
}

/// For how long, until `time`, something has been on that is so for the first `on` of each period.
double time_on(double time, double period, double on) {
  return (std::floor(time / period) * on) + std::min(on, time - (std::floor(time / period) * period));
}

/// What passed one direction of a link during the interval.
struct Passed : Rates {
  double errors = 0;
};

/// One interval of a drill.
class Moment {
 public:
  Moment(const Script& script, Span span)
      : script_(script),
        stage_(script.stage),
        trouble_(script.trouble),
        span_(span),
        seconds_(seconds_of(span)),
        random_(script.options.seed, "drill interval",
                static_cast<std::uint64_t>(span.from - script.options.timeline.start)),
        at_fault_(script.field.ports.size()) {
    for (const PortId port : trouble_.ports) at_fault_[port] = true;
    time_fault();
    time_jobs();
    passed_.reserve(at_fault_.size());
    for (PortId port = 0; port < at_fault_.size(); ++port) passed_.push_back(pass(port));
  }

  void report(Batch& batch) {
    const auto missed = [&](const std::string& device) {
      return base::Random(script_.options.seed, device,
                          static_cast<std::uint64_t>(span_.from - script_.options.timeline.start))
                 .uniform() < missed_reports;
    };
    batch.readings.reserve(passed_.size() + stage_.cluster.gpu_count());
    for (PortId port = 0; port < passed_.size(); ++port) {
      const Place& place = script_.field.ports[port];
      if (!missed(place.device)) batch.readings.push_back({place, span_, read(port)});
    }
    for (cluster::GpuId gpu = 0; gpu < stage_.cluster.gpu_count(); ++gpu) {
      const cluster::ServerId server = stage_.cluster.server_of_gpu[gpu];
      const std::uint32_t number = gpu - stage_.cluster.servers[server].first_gpu;
      const std::string& name = script_.field.servers[server];
      if (!missed(name))
        batch.readings.push_back({{name, "gpu" + std::to_string(number)}, span_, read_gpu(server, number)});
    }
    for (const Route& route : script_.field.routes) {
      if (!missed(route.probe.from.device)) batch.probes.push_back(probe(route));
    }
  }

 private:
  [[nodiscard]] bool is(Kind kind) const { return trouble_.kind == kind; }
  double about(double value, double spread) { return value * between(random_, 1 - spread, 1 + spread); }

  /// A count of random events with this mean.
  double draw(double mean) {
    if (mean <= 0) return 0;
    if (mean > 30) return std::round(mean + (std::sqrt(3 * mean) * between(random_, -1, 1)));
    int count = 0;
    double time = random_.exponential(1);
    for (; time < mean; ++count) time += random_.exponential(1);
    return count;
  }

  void time_fault() {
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
    faulty_ = (time_on(until, period, trouble_.flap_down_s) - time_on(from, period, trouble_.flap_down_s)) /
              seconds_;
    downs_ = std::ceil(until / period) - std::ceil(from / period);
  }

  /// For how many seconds each job runs at its mean pace in either regime.
  void time_jobs() {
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

  void add(Passed& sum, const Rates& rates, const std::vector<double>& times) {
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

  Passed pass(PortId port) {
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

  /// What a port says of its link, whatever the traffic.
  void read_link(PortId port, Values& values) {
    const bool hit = at_fault_[port];
    const bool down = hit && (is(Kind::link_down) || is(Kind::link_flap)) && faulty_ > 0;
    const bool dark = down && faulty_ >= 1;
    const bool slow = hit && is(Kind::degraded_link) && faulty_ > 0;
    const base::Rate speed = slow ? trouble_.speed : stage_.fabric.link_of(port).speed;
    const double errors = dark ? 0 : passed_[stage_.reverse(port)].errors;
    values.insert(values.end(), {{Metric::up, down || (hit && downs_ > 0) ? 0 : 1},
                                 {Metric::link_downs, hit ? downs_ : 0},
                                 {Metric::rx_errors, errors}});
    if (!dark) values.emplace_back(Metric::speed_gbps, speed.gbps());
    if (stage_.infiniband()) return;
    base::Random own(stage_.description.seed, "drill optics", port);
    const double faded = at_fault_[stage_.reverse(port)] ? faded_ : 0;
    const double usual_ber = between(own, -11, -8);
    const double ber = std::pow(10, usual_ber + (faded * (between(own, -5, -3.7) - usual_ber)));
    const double light =
        between(own, -2.5, 1.5) - (faded * between(own, 3, 8)) + between(random_, -0.05, 0.05);
    const double mended = about(ber * static_cast<double>(speed.bits_per_second) * seconds_, 0.3);
    values.insert(values.end(),
                  {{Metric::fec_corrected, dark ? 0 : draw(mended)}, {Metric::fec_uncorrected, errors}});
    if (!stage_.of_nic(port))
      values.emplace_back(Metric::rx_power_dbm, dark ? -40 : std::round(100 * light) / 100);
  }

  void read_nic(const Passed& out, const Passed& in, Values& values) {
    const auto median = [&](const Passed& way) {
      return way.bytes * 8e-9 > way.burst_gbps * seconds_ / 2 ? 0.95 * way.burst_gbps : 0;
    };
    values.insert(values.end(), {{Metric::sequence_errors, draw(out.gaps + in.gaps)},
                                 {Metric::timeouts, draw(out.timeouts)},
                                 {Metric::tx_peak_gbps, out.burst_gbps},
                                 {Metric::rx_peak_gbps, in.burst_gbps},
                                 {Metric::tx_p99_gbps, 0.99 * out.burst_gbps},
                                 {Metric::rx_p99_gbps, 0.99 * in.burst_gbps},
                                 {Metric::tx_p50_gbps, median(out)},
                                 {Metric::rx_p50_gbps, median(in)}});
    if (stage_.infiniband()) return;
    values.insert(values.end(), {{Metric::ecn_marks, std::round(in.marks_received)},
                                 {Metric::cnps_sent, std::round(in.cnps)},
                                 {Metric::cnps_received, std::round(out.cnps)}});
  }

  Values read(PortId port) {
    const Passed& out = passed_[port];
    const Passed& in = passed_[stage_.reverse(port)];
    Values values;
    values.reserve(metrics.size());
    values.insert(values.end(), {{Metric::tx_bytes, out.bytes},
                                 {Metric::rx_bytes, in.bytes},
                                 {Metric::tx_packets, out.packets},
                                 {Metric::rx_packets, in.packets},
                                 {Metric::paused_us, std::round(1e6 * out.paused)},
                                 {Metric::tx_discards, draw(out.queue_drops)}});
    read_link(port, values);
    if (stage_.of_nic(port)) read_nic(out, in, values);
    if (stage_.infiniband()) return values;
    values.insert(values.end(), {{Metric::tx_pauses, in.pause_frames},
                                 {Metric::rx_pauses, out.pause_frames},
                                 {Metric::pausing_us, std::round(1e6 * in.paused)},
                                 {Metric::rx_discards, draw(in.headroom_drops)}});
    if (stage_.of_nic(port)) return values;
    values.insert(values.end(), {{Metric::ecn_marks, out.marks},
                                 {Metric::queue_bytes, std::round(out.queue_bytes)},
                                 {Metric::watchdog_events, static_cast<double>(out.watchdog_trips)}});
    return values;
  }

  /// A GPU that waits for the network or its peers spins in a kernel, and so looks busy.
  Values read_gpu(cluster::ServerId server, std::uint32_t number) {
    const std::uint32_t job = script_.job_of_server[server];
    base::Random own(stage_.description.seed, "drill gpu", stage_.cluster.servers[server].first_gpu + number);
    double busy = job == none ? 0 : running_[job] * between(random_, 0.93, 0.99);
    double clock = full_clock_mhz - (busy * (between(own, 0, 90) + between(random_, 0, 30)));
    double heat = 0;
    if (is(Kind::host_not_network) && server == trouble_.server && faulty_ > 0) {
      if (trouble_.gpu == none)
        busy *= 1 - (faulty_ * (1 - (trouble_.regime.pace[job] / script_.healthy.pace[job])));
      if (trouble_.gpu == number) {
        clock *= 1 - (faulty_ * (1 - (1 / trouble_.factor)));
        heat = own.below(2) == 0 ? 20 * faulty_ : 0;  // The other half are held back by a power cap.
      }
    }
    return {{Metric::gpu_busy, busy},
            {Metric::gpu_clock_mhz, std::round(clock)},
            {Metric::gpu_celsius,
             std::round(32 + (busy * between(own, 28, 40)) + heat + between(random_, -1, 1))}};
  }

  Probe probe(const Route& route) {
    constexpr double hosts_us = 25;  // Two kernels' UDP stacks.
    double through = 1 - stray_probe_loss;
    double idle_us = about(hosts_us, 0.15);
    double usual_us = 0;
    double worst_us = 0;
    for (const PortId port : route.ports) {
      const Passed& way = passed_[port];
      const double bytes_per_s = stage_.fabric.link_of(port).speed.bytes_per_second();
      const double queue_us = 1e6 * way.queue_bytes / bytes_per_s;
      idle_us += base::to_us(stage_.fabric.hop_delay(port));
      usual_us += queue_us * std::max(0.0, ((way.bytes / bytes_per_s) + way.paused) / seconds_ - 0.5);
      worst_us += queue_us;
      // Routes lead round a dead link between switches.
      const bool cut = (is(Kind::link_down) || is(Kind::link_flap)) && !stage_.between_switches(port);
      if (at_fault_[port]) through *= 1 - (faulty_ * (cut ? 1 : trouble_.loss));
      if (faulty_ > 0 && trouble_.regime.ports[port].held) through *= 1 - faulty_;
    }
    Probe result = route.probe;
    result.span = span_;
    result.sent = std::max(1, static_cast<int>((span_.until - span_.from) / probe_interval));
    const double fewer = std::min<double>(result.sent, draw(result.sent * std::min(through, 1 - through)));
    result.lost = static_cast<int>(through < 0.5 ? result.sent - fewer : fewer);
    if (result.lost == result.sent) return result;
    result.rtt_p50_us = idle_us + usual_us;
    result.rtt_max_us = idle_us + worst_us + random_.exponential(hosts_us);
    return result;
  }

  const Script& script_;
  const Stage& stage_;
  const Trouble& trouble_;
  Span span_;
  double seconds_;
  base::Random random_;
  std::vector<bool> at_fault_;
  bool begins_ = false;
  double faulty_ = 0;  ///< The share of the interval in which the fault acts.
  double faded_ = 0;
  double downs_ = 0;
  std::vector<double> running_;
  std::vector<double> well_;
  std::vector<double> ill_;
  std::vector<Passed> passed_;
};

}  // namespace

void play(const Script& script, Span span, Batch& batch) { Moment(script, span).report(batch); }

}  // namespace closwright::monitor::drill
