#include <algorithm>
#include <cmath>

#include "monitor/drill/moment.hpp"
#include "monitor/probes/plan.hpp"

namespace closwright::monitor::drill {
namespace {

// docs/drills.md lists these assumptions.
constexpr double missed_reports = 0.005;
constexpr double stray_probe_loss = 1e-5;
constexpr double full_clock_mhz = 1980;

}  // namespace

void Moment::report(Batch& batch) {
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

void Moment::read_link(PortId port, Values& values) {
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
  const double light = between(own, -2.5, 1.5) - (faded * between(own, 3, 8)) + between(random_, -0.05, 0.05);
  const double mended = about(ber * static_cast<double>(speed.bits_per_second) * seconds_, 0.3);
  values.insert(values.end(),
                {{Metric::fec_corrected, dark ? 0 : draw(mended)}, {Metric::fec_uncorrected, errors}});
  if (!stage_.of_nic(port))
    values.emplace_back(Metric::rx_power_dbm, dark ? -40 : std::round(100 * light) / 100);
}

void Moment::read_nic(const Passed& out, const Passed& in, Values& values) {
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

Values Moment::read(PortId port) {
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

Values Moment::read_gpu(cluster::ServerId server, std::uint32_t number) {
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
  return {
      {Metric::gpu_busy, busy},
      {Metric::gpu_clock_mhz, std::round(clock)},
      {Metric::gpu_celsius, std::round(32 + (busy * between(own, 28, 40)) + heat + between(random_, -1, 1))}};
}

Probe Moment::probe(const Route& route) {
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

}  // namespace closwright::monitor::drill
