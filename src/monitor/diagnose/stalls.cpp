#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"

// Storms and deadlocks look alike at each port. They differ in where the waiting leads: to an end, or round.
namespace closwright::monitor::rules {
namespace {

double watchdogs(const Scene& scene, Port port) {
  const Series events = scene.at(port, Metric::watchdog_events);
  return events.empty() ? 0 : total(events.subspan(scene.recent));
}

/// Which stalled port may wait for which.
class Waits {
 public:
  explicit Waits(const Scene& scene) : scene_(&scene), stalled_(scene.ports()) {
    for (Port port = 0; port < scene.ports(); ++port) {
      const double held = scene.now(scene.held(port));
      const double sent = or_zero(scene.now(scene.load(port)));
      // A NIC's own guard fires for the pauses that it sends; a switch's, for those that it gets.
      const Port other = scene.ends[port].reverse;
      const double fired = (scene.ends[port].is_nic() ? 0 : watchdogs(scene, port)) +
                           (scene.ends[other].is_nic() ? watchdogs(scene, other) : 0);
      stalled_[port] =
          (held >= limits::stalled && held >= limits::starved * (held + sent)) || fired >= limits::flaps;
      if (stalled_[port]) all.push_back(port);
    }
  }

  std::vector<Port> all;

  /// The stalled ports by which its packets could leave the next switch. None turns back.
  [[nodiscard]] std::vector<Port> after(Port port) const {
    std::vector<Port> next;
    const cluster::IdRange ports = scene_->far(port).siblings;
    for (Port other = ports.first; other < ports.end; ++other) {
      if (stalled_[other] && scene_->far(other).siblings.first != scene_->ends[port].siblings.first)
        next.push_back(other);
    }
    return next;
  }

  /// Takes out these ports and all that wait for them, and returns the latter.
  std::vector<Port> take(std::vector<Port> open) {
    std::vector<Port> victims;
    for (const Port port : open) stalled_[port] = false;
    while (!open.empty()) {
      const cluster::IdRange ports = scene_->ends[open.back()].siblings;
      open.pop_back();
      for (Port own = ports.first; own < ports.end; ++own) {
        const Port feeder = scene_->ends[own].reverse;
        if (!stalled_[feeder]) continue;
        stalled_[feeder] = false;
        open.push_back(feeder);
        victims.push_back(feeder);
      }
    }
    return victims;
  }

  [[nodiscard]] bool stalled(Port port) const { return stalled_[port]; }

  /// Follows the waiting until it comes round, then finds the shortest way round from there.
  [[nodiscard]] std::vector<Port> cycle_from(Port port) const {
    for (std::set<Port> passed; passed.insert(port).second;) {
      const std::vector<Port> next = after(port);
      if (next.empty()) return {};
      port = *std::ranges::max_element(next, {},
                                       [&](Port own) { return or_zero(scene_->now(scene_->held(own))); });
    }
    std::map<Port, Port> came_from;
    std::vector<Port> open{port};
    for (std::size_t i = 0; !came_from.contains(port); ++i) {
      for (const Port next : after(open[i])) {
        if (came_from.emplace(next, open[i]).second) open.push_back(next);
      }
    }
    std::vector<Port> cycle{port};
    while (came_from[cycle.back()] != port) cycle.push_back(came_from[cycle.back()]);
    std::ranges::reverse(cycle);
    std::ranges::rotate(cycle, std::ranges::min_element(cycle));
    return cycle;
  }

 private:
  const Scene* scene_;
  std::vector<bool> stalled_;
};

std::size_t stalled_since(const Scene& scene, Port port) {
  const double held = scene.now(scene.held(port));
  if (held >= limits::held) return onset(scene.held(port), [&](double share) { return share > held / 2; });
  return onset(scene.at(port, Metric::watchdog_events), [](double events) { return events > 0; });
}

std::string stall_of(const Scene& scene, Port port) {
  std::string text = fmt::format(
      "{} is held for {}{} of the time (before: {}), and sends {} (before: {}).", name_of(scene, port),
      scene.timed(port) ? "" : "up to ", percent(scene.now(scene.held(port))),
      percent(scene.before(scene.held(port))), gbps(scene, port, scene.now(scene.load(port))),
      gbps(scene, port, scene.before(scene.load(port))));
  if (watchdogs(scene, port) > 0)
    text += fmt::format(" Its watchdog fired {} times.", figure(watchdogs(scene, port)));
  return text;
}

void add_victims(const Scene& scene, const std::vector<Port>& victims, Cause& cause) {
  cause.weight += static_cast<double>(victims.size());
  cause.uncosted = "a job that needs a stalled port stops";
  if (victims.empty()) return;
  cause.evidence.push_back(fmt::format("It stalls {} more: {}.", base::counted(std::ssize(victims), "port"),
                                       names_of(scene, victims)));
  for (const Port port : victims) {
    if (scene.ends[port].is_nic()) cause.servers.push_back(scene.ends[port].server);
  }
}

/// `held` are the ports that one device pauses.
Cause storm(const Scene& scene, const std::vector<Port>& held) {
  std::vector<Port> origins;
  origins.reserve(held.size());
  for (const Port port : held) origins.push_back(scene.ends[port].reverse);
  Cause cause = cause_at(scene, Verdict::pfc_storm, origins, stalled_since(scene, held[0]));
  cause.message =
      fmt::format("A pause storm comes from {}, which waits for nothing itself.", names_of(scene, origins));
  cause.evidence.push_back(stall_of(scene, held[0]));
  cause.remedy = fmt::format(
      fmt::runtime(
          scene.ends[origins[0]].is_nic()
              ? "Shut down {} to free the fabric. Then drain the server, and reset the NIC at {}. A PFC "
                "watchdog contains the next one."
              : "Shut down {} so that routes avoid the link. Then check the buffers and the log at {}."),
      spot_of(scene, held[0]), spot_of(scene, origins[0]));
  return cause;
}

Cause deadlock(const Scene& scene, const std::vector<Port>& cycle) {
  Cause cause = cause_at(scene, Verdict::pfc_deadlock, cycle, stalled_since(scene, cycle[0]));
  cause.message = fmt::format("{} switch ports wait for each other in a circle: {}.", cycle.size(),
                              names_of(scene, cycle));
  for (const Port port : cycle) cause.evidence.push_back(stall_of(scene, port));
  cause.remedy = fmt::format(
      "Shut down {} and bring it up again, to break the circle. Then find the routes that "
      "close it, often a detour round a lost link, and turn on the PFC watchdog.",
      spot_of(scene, cycle[0]));
  return cause;
}

Cause hidden_storm(const Scene& scene, const std::vector<Port>& held) {
  Cause cause = storm(scene, held);
  cause.key = cause.code;
  cause.may_follow = true;
  cause.message = fmt::format(
      "{} stalled by switches that report nothing: a pause storm or a deadlock lies at or "
      "beyond {}.",
      base::counted(std::ssize(held), "port") + (held.size() == 1 ? " is" : " are"),
      base::join(cause.where, "and", 4));
  cause.remedy = fmt::format(
      "From {}, follow the ports that receive pauses to the one that only sends them. With "
      "switch counters, the origin is named.",
      spot_of(scene, cause.ports[0]));
  return cause;
}

/// What the ports that lead on from a switch say of why it pauses this one.
enum class Reason : std::uint8_t { none_seen, congestion, hidden };

Reason reason_beyond(const Scene& scene, Port port) {
  const End& next = scene.far(port);
  if (next.is_nic()) return Reason::none_seen;
  const double held = scene.now(scene.held(port));
  bool hidden = false;
  for (Port out = next.siblings.first; out < next.siblings.end; ++out) {
    if (out == scene.ends[port].reverse) continue;
    const double speed =
        std::fmin(scene.now(out, Metric::speed_gbps) * 1e9 / scene.ends[out].bits_per_second, 1);
    const double waits = scene.now(scene.held(out));
    // To hold a port for that long, a way out must be sending or held for about as long.
    if (speed > 0 &&
        (or_zero(scene.now(scene.load(out))) / speed) + or_zero(waits) >= limits::saturated * held &&
        scene.now(scene.load(port)) > 0)
      return Reason::congestion;
    // Many ports may share one way out, so each is held for longer than that is.
    if (waits >= limits::held && scene.now(scene.load(port)) > limits::active) return Reason::congestion;
    hidden = hidden || !known(waits);
  }
  return hidden ? Reason::hidden : Reason::none_seen;
}

}  // namespace

void find_stalls(const Scene& scene, Causes& causes) {
  Waits waits(scene);
  std::map<std::string, std::vector<Port>> origins;
  std::vector<Port> congested;
  std::vector<Port> hidden;
  for (const Port port : waits.all) {
    if (!waits.after(port).empty()) continue;
    const Reason reason = is_blamed(scene, causes, port) ? Reason::congestion : reason_beyond(scene, port);
    if (reason == Reason::none_seen) origins[device_of(scene, scene.ends[port].reverse)].push_back(port);
    if (reason == Reason::congestion) congested.push_back(port);
    if (reason == Reason::hidden) hidden.push_back(port);
  }
  for (const auto& [device, held] : origins) {
    Cause& cause = causes.emplace_back(storm(scene, held));
    // A NIC has nothing to wait for. A switch may be pausing for a storm that a watchdog hides.
    cause.may_follow = !scene.far(held[0]).is_nic();
    cause.weight = cause.may_follow ? 0 : scene.ports();
    add_victims(scene, waits.take(held), cause);
  }
  waits.take(congested);
  if (!hidden.empty()) {
    std::vector<Port> victims = waits.take(hidden);
    victims.insert(victims.end(), hidden.begin() + 1, hidden.end());
    add_victims(scene, victims, causes.emplace_back(hidden_storm(scene, hidden)));
    causes.back().weight = -1;
  }
  for (const Port port : waits.all) {
    const std::vector<Port> cycle = waits.stalled(port) ? waits.cycle_from(port) : std::vector<Port>();
    if (!cycle.empty()) add_victims(scene, waits.take(cycle), causes.emplace_back(deadlock(scene, cycle)));
  }
}

}  // namespace closwright::monitor::rules
