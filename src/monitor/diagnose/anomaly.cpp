#include <algorithm>

#include "description/fabric.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

struct Symptom {
  Metric metric;
  const char* words;
  const char* advice;
};

// Marks and CNPs are not here: they are congestion control at work.
constexpr std::array<Symptom, 5> symptoms{{
    {Metric::tx_discards, "packets dropped on the way out",
     "the queue's buffer, and whether its class is lossless"},
    {Metric::rx_discards, "packets dropped on the way in", "PFC headroom, the MTU and the access lists"},
    {Metric::sequence_errors, "gaps in RDMA sequence numbers", "the paths to its partners, with probes"},
    {Metric::timeouts, "RDMA timeouts", "whether its partners are alive, and the paths to them"},
    {Metric::paused_us, "microseconds paused", "the ports that lead on from its neighbour"},
}};

void look_for(const Scene& scene, const Symptom& symptom, Causes& causes) {
  const Peers rates(scene, 0.5, [&](Port port) { return scene.now(port, symptom.metric); });
  const bool pauses = symptom.metric == Metric::paused_us;
  std::vector<Port> odd;
  const auto bar = [&](Port port) {
    const double packets =
        scene.ends[port].bits_per_second / 8 / static_cast<double>(scene.spec_of(port).mtu);
    const double floor = pauses ? limits::stalled * 1e6 : limits::lost * packets;
    return std::max(floor,
                    limits::stands_out * std::max(scene.before(port, symptom.metric), rates.usual(port)));
  };
  for (Port port = 0; port < scene.ports(); ++port) {
    if (rates.own(port) > 0 && known(scene.before(port, symptom.metric)) && rates.own(port) > bar(port))
      odd.push_back(port);
  }
  std::ranges::stable_sort(odd, std::greater{}, [&](Port port) { return rates.own(port); });
  if (odd.empty()) return;
  const Port worst = odd[0];
  const std::size_t began =
      onset(scene.at(worst, symptom.metric), [&](double rate) { return rate > bar(worst); });
  // New flows bring new queues, and in a lossy fabric new drops.
  const bool congestion = pauses || !scene.spec_of(worst).pfc.enabled;
  if (congestion && std::ranges::any_of(
                        scene.jobs, [&](const Job& job) { return jobs_changed(scene, job.servers, began); }))
    return;
  Cause& cause = causes.emplace_back(cause_at(scene, Verdict::anomaly, {worst}, began));
  cause.key = fmt::format("anomaly:{}:{}", scene.spec_of(worst).name, info(symptom.metric).name);
  cause.severity = base::Severity::warning;
  cause.may_follow = true;
  cause.weight = static_cast<double>(&symptoms.back() - &symptom);
  cause.message = fmt::format("{} has {} {} a second; before: {}; its peers: {}.", name_of(scene, worst),
                              figure(rates.own(worst)), symptom.words,
                              figure(scene.before(worst, symptom.metric)), figure(rates.usual(worst)));
  cause.evidence.push_back(odd.size() == 1
                               ? "No other port departs so."
                               : fmt::format("So do {}.", names_of(scene, {odd.begin() + 1, odd.end()})));
  cause.remedy = fmt::format("No known cause fits. At {}, check {}.", spot_of(scene, worst), symptom.advice);
  cause.uncosted = "the cause is not known";
}

}  // namespace

void find_anomalies(const Scene& scene, Causes& causes) {
  for (const Symptom& symptom : symptoms) look_for(scene, symptom, causes);
}

}  // namespace closwright::monitor::rules
