#include <algorithm>
#include <set>

#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

Cause slow_nic(const Scene& scene, Port nic, std::size_t began, double share) {
  const End& end = scene.ends[nic];
  Cause cause = cause_at(scene, Verdict::slow_nic, {nic}, began);
  cause.message =
      fmt::format("The NIC at {} moves about {} of what its link can.", name_of(scene, nic), percent(share));
  cause.remedy = fmt::format(
      "Drain {}. At {}, check the PCIe link's width and speed (lspci -vv), ACS, the "
      "NIC's temperature and its rate limits.",
      device_of(scene, nic), spot_of(scene, nic));
  cause.effect = {end.planned.fabric, {end.planned.id}, coarse_percent(share)};
  return cause;
}

/// A sound NIC takes all that its link can bring, however many send to it.
void find_pausing(const Scene& scene, Causes& causes) {
  const Peers held(scene, 0.5, [&](Port port) {
    const bool receives = scene.far(port).is_nic() && scene.now(scene.load(port)) > limits::active;
    return receives ? scene.now(scene.held(port)) : not_known;
  });
  for (Port port = 0; port < scene.ports(); ++port) {
    const double share = held.own(port);
    if (!(share >= limits::held)) continue;
    const double usual = std::fmin(held.usual(port), scene.before(scene.held(port)));
    if (share < limits::stands_out * usual || is_blamed(scene, causes, port)) continue;
    const double load = scene.now(scene.load(port));
    const double taken = load / (load + share);
    if (taken > limits::full_speed) continue;
    const std::size_t began = onset(scene.held(port), [&](double own) { return own > share / 2; });
    Cause& cause = causes.emplace_back(slow_nic(scene, scene.ends[port].reverse, began, taken));
    cause.weight = 1 + share;
    cause.evidence.push_back(fmt::format(
        "It holds {} back for {}{} of the time (before: {}; its peers: {}), and takes {}.",
        name_of(scene, port), scene.timed(port) ? "" : "up to ", percent(share),
        percent(scene.before(scene.held(port))), percent(held.usual(port)), gbps(scene, port, load)));
  }
}

/// The fastest that a NIC goes in either direction, as a share of its link.
double peak_of(const Scene& scene, Port nic, bool now) {
  const auto of = [&](Metric metric) { return now ? scene.now(nic, metric) : scene.before(nic, metric); };
  return std::fmax(of(Metric::tx_peak_gbps), of(Metric::rx_peak_gbps)) * 1e9 /
         scene.ends[nic].bits_per_second;
}

/// Its bursts have become slower than those of the job's other NICs, and the network does not brake it.
void find_capped(const Scene& scene, const Job& job, Causes& causes) {
  std::vector<double> kept;
  kept.reserve(job.nics.size());
  for (const Port nic : job.nics) {
    const double before = peak_of(scene, nic, false);
    kept.push_back(before > limits::active ? peak_of(scene, nic, true) / before : not_known);
  }
  const double usual = std::fmin(quantile(kept, 0.5), 1);
  std::set<cluster::ServerId> servers;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i] < limits::capped * usual) servers.insert(scene.ends[job.nics[i]].server);
  }
  // NICs of several servers do not fail together: they wait for something that they share.
  if (servers.size() != 1) return;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const Port nic = job.nics[i];
    if (!(kept[i] < limits::capped * usual) || !(scene.now(scene.load(nic)) > 0)) continue;
    const auto rose = [&](Series series) {
      return scene.now(series) > limits::lopsided * scene.before(series);
    };
    if (rose(scene.held(nic)) || rose(scene.at(nic, Metric::cnps_received)) ||
        rose(scene.at(nic, Metric::sequence_errors)) || is_blamed(scene, causes, nic))
      continue;
    const Series peaks = scene.at(nic, Metric::tx_peak_gbps);
    const double middle = (scene.now(peaks) + scene.before(peaks)) / 2;
    Cause& cause = causes.emplace_back(slow_nic(
        scene, nic, onset(peaks, [&](double peak) { return peak < middle; }), peak_of(scene, nic, true)));
    cause.may_follow = true;
    cause.weight = 1 - kept[i];
    cause.evidence.push_back(
        fmt::format("Its bursts reach {} (before: {}), with no more pauses or CNPs. The other "
                    "NICs of job {} keep {} of theirs.",
                    gbps(scene, nic, peak_of(scene, nic, true)), gbps(scene, nic, peak_of(scene, nic, false)),
                    job.run.id, percent(usual)));
  }
}

}  // namespace

void find_slow_nics(const Scene& scene, Causes& causes) {
  find_pausing(scene, causes);
  for (const Job& job : scene.jobs) {
    if (job.running && job.first == 0) find_capped(scene, job, causes);
  }
}

}  // namespace closwright::monitor::rules
