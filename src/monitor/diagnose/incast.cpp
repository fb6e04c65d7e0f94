#include <algorithm>

#include "description/fabric.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

/// The signs that more is sent to a leaf's port than it can carry.
std::vector<std::string> overload_at(const Scene& scene, Port port) {
  const End& end = scene.ends[port];
  const double packets =
      scene.now(scene.load(port)) * end.bits_per_second / 8 / static_cast<double>(scene.spec_of(port).mtu);
  std::vector<std::string> signs;
  const double marks =
      std::fmax(scene.now(port, Metric::ecn_marks), scene.now(end.reverse, Metric::ecn_marks));
  if (marks > limits::marked * packets)
    signs.push_back(
        fmt::format("About {} of its packets are marked with ECN.", percent(std::min(1.0, marks / packets))));
  if (const double cnps = scene.now(end.reverse, Metric::cnps_sent);
      cnps > limits::marked * packets / limits::stands_out)
    signs.push_back(fmt::format("It sends {} CNPs a second; before: {}.", figure(cnps),
                                figure(scene.before(end.reverse, Metric::cnps_sent))));
  if (const double drops = scene.now(port, Metric::tx_discards); drops > limits::lost * packets)
    signs.push_back(fmt::format("{} drops {} packets a second.", name_of(scene, port), figure(drops)));
  std::vector<Port> feeders;
  for (Port own = end.siblings.first; own < end.siblings.end; ++own) {
    const Port feeder = scene.ends[own].reverse;
    if (own != port && scene.now(scene.held(feeder)) >= limits::held) feeders.push_back(feeder);
  }
  if (feeders.size() > 1 || (!feeders.empty() && !scene.ends[feeders[0]].is_nic()))
    signs.push_back(fmt::format("{} holds back {}.", device_of(scene, port), names_of(scene, feeders)));
  return signs;
}

/// Without switch counters, the senders show it.
std::vector<Port> newly_held_nics(const Scene& scene) {
  std::vector<Port> nics;
  for (Port port = 0; port < scene.ports(); ++port) {
    const Series held = scene.held(port);
    if (scene.ends[port].is_nic() && scene.now(held) > limits::held + scene.before(held))
      nics.push_back(port);
  }
  return nics;
}

}  // namespace

void find_incasts(const Scene& scene, Causes& causes) {
  const std::vector<Port> senders = newly_held_nics(scene);
  for (Port port = 0; port < scene.ports(); ++port) {
    const Port nic = scene.ends[port].reverse;
    if (!scene.ends[nic].is_nic()) continue;
    const double load = scene.now(scene.load(port));
    // In a collective, a NIC sends as much as it gets, however full its link is.
    if (!(load >= limits::swamped) || is_blamed(scene, causes, port)) continue;
    const double sent = or_zero(scene.now(scene.load(nic)));
    const double sent_before = scene.before(scene.load(nic));
    const bool turned = load - sent > scene.before(scene.load(port)) - sent_before + (1 - limits::saturated);
    if (load < limits::lopsided * sent && !turned) continue;
    std::vector<std::string> signs = overload_at(scene, port);
    if (!scene.seen(port) && senders.size() > 1)
      signs.push_back(fmt::format("Senders are held back more than before: {}.", names_of(scene, senders)));
    if (signs.empty()) continue;
    const double surplus = load - sent;
    std::vector<float> surpluses(scene.steps);
    for (std::size_t i = 0; i < scene.steps; ++i) surpluses[i] = scene.load(port)[i] - scene.load(nic)[i];
    const double middle = turned ? (surplus + scene.before(surpluses)) / 2 : surplus / 2;
    Cause cause = cause_at(scene, Verdict::incast, {nic, port},
                           onset(surpluses, [&](double own) { return own > middle; }));
    // Many senders to one is what some jobs do. It is news only when it begins, or if packets are lost.
    const bool drops = scene.now(port, Metric::tx_discards) > 0;
    if (!turned && !drops) continue;
    cause.severity = drops ? base::Severity::error : base::Severity::warning;

    cause.weight = surplus;
    cause.message = fmt::format("More is sent to {} than its link can carry.", name_of(scene, nic));
    cause.evidence.push_back(
        fmt::format("It receives {} (before: {}), and sends {}.", gbps(scene, port, load),
                    gbps(scene, port, scene.before(scene.load(port))), gbps(scene, port, sent)));
    cause.evidence.insert(cause.evidence.end(), signs.begin(), signs.end());
    cause.remedy = fmt::format(
        "Nothing is broken at {}. Find what gathers data there, such as a checkpoint or a "
        "reduce to one rank, and spread or stagger it.",
        spot_of(scene, nic));
    cause.uncosted = "counters do not tell who sends";
    causes.push_back(std::move(cause));
  }
}

}  // namespace closwright::monitor::rules
