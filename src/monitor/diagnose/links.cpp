#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

/// What the two ends of a link say of its state.
struct State {
  double downs = 0;
  std::size_t first_loss = 0;
  std::size_t last_loss = 0;
  std::size_t down_since = 0;
  std::size_t down_steps = 0;  ///< Known steps since it was last up throughout.
  bool ever_up = false;
};

State state_of(const Scene& scene, Port port) {
  const Port other = scene.ends[port].reverse;
  State state;
  std::array<double, 2> counted{};
  double falls = 0;
  for (std::size_t i = 0; i < scene.steps; ++i) {
    const double up =
        std::fmin(value_at(scene.at(port, Metric::up), i), value_at(scene.at(other, Metric::up), i));
    const double near = or_zero(value_at(scene.at(port, Metric::link_downs), i));
    const double distant = or_zero(value_at(scene.at(other, Metric::link_downs), i));
    const bool fell = up == 0 && state.down_steps == 0 && state.ever_up;
    if (fell || near + distant > 0) {
      if (falls + counted[0] + counted[1] == 0) state.first_loss = i;
      state.last_loss = i;
    }
    counted = {counted[0] + near, counted[1] + distant};
    falls += fell ? 1 : 0;
    if (up == 0 && state.down_steps++ == 0) state.down_since = i;
    if (up > 0) {
      state.down_steps = 0;
      state.ever_up = true;
    }
  }
  state.downs = std::max({counted[0], counted[1], falls});
  return state;
}

Cause link_cause(const Scene& scene, Verdict verdict, Port port, std::size_t began) {
  Cause cause = cause_at(scene, verdict, {port, scene.ends[port].reverse}, began);
  cause.effect = {scene.ends[port].planned.fabric, {scene.ends[port].planned.id}, 0};
  cause.weight = std::fmax(scene.before(scene.load(port)), 0);
  return cause;
}

std::string both_spots(const Scene& scene, Port port) {
  return spot_of(scene, port) + " and " + spot_of(scene, scene.ends[port].reverse);
}

/// Most links of one switch or server have one cause: the device.
void join_by_device(const Scene& scene, Causes& causes) {
  std::map<std::pair<Verdict, std::string>, std::vector<std::pair<std::size_t, Port>>> groups;
  for (std::size_t i = 0; i < causes.size(); ++i) {
    for (const Port port : causes[i].ports)
      groups[{causes[i].verdict, device_of(scene, port)}].emplace_back(i, port);
  }
  std::vector<bool> gone(causes.size());
  Causes joined;
  for (const bool servers : {false, true}) {
    for (auto& [key, members] : groups) {
      std::erase_if(members, [&](const auto& member) { return gone[member.first]; });
      if (members.size() < 2 || scene.ends[members[0].second].is_nic() != servers) continue;
      const End& end = scene.ends[members[0].second];
      const std::size_t all = servers ? scene.nics_of(end.server).size() : end.siblings.size();
      if (2 * members.size() <= all) continue;
      const Cause& first = causes[members[0].first];
      std::vector<Port> ports;
      Effect effect{end.planned.fabric, {}, first.effect.speed_percent};
      for (const auto& [index, port] : members) {
        gone[index] = true;
        ports.push_back(port);
        if (scene.ends[port].planned.fabric == effect.fabric)
          effect.links.push_back(scene.ends[port].planned.id);
      }
      Cause& cause = joined.emplace_back(cause_at(scene, key.first, ports, first.began));
      cause.key = cause.code + ":" + key.second;
      cause.severity = first.severity;
      cause.effect = effect;
      cause.weight = static_cast<double>(ports.size());
      cause.message = fmt::format("{} of the {} links of {} have the same fault, so the device is the cause.",
                                  ports.size(), all, key.second);
      cause.evidence = {"For one: " + first.message};
      cause.remedy = fmt::format("Check the power, the log and the port settings of {}. Begin at {}.",
                                 key.second, spot_of(scene, ports[0]));
    }
  }
  for (std::size_t i = 0; i < causes.size(); ++i) {
    if (!gone[i]) joined.push_back(std::move(causes[i]));
  }
  causes = std::move(joined);
}

std::optional<Cause> link_down(const Scene& scene, Port port, const State& state) {
  // A step with one short loss also counts as down, so the link must have stayed silent since.
  const bool stayed = state.downs >= limits::flaps ? state.last_loss < scene.recent : true;
  const bool silent = !(scene.load(port).back() > 0) && !(scene.load(scene.ends[port].reverse).back() > 0);
  if (state.down_steps == 0 || !stayed || (state.down_steps == 1 && (!silent || scene.steps > 1))) return {};
  Cause cause = link_cause(scene, Verdict::link_down, port, state.ever_up ? state.down_since : 0);
  cause.message = fmt::format("The link between {} is down.", link_of(scene, port));
  cause.evidence.push_back(
      state.ever_up ? fmt::format("Before, it carried {}.", gbps(scene, port, scene.before(scene.load(port))))
                    : "It was down all through this span.");
  if (state.downs >= limits::flaps)
    cause.evidence.push_back(fmt::format("It was lost {} times before it stayed down.", figure(state.downs)));
  if (!state.ever_up) cause.severity = base::Severity::warning;
  cause.remedy =
      fmt::format("Check that neither port is shut down, then reseat or replace the cable between {}.",
                  both_spots(scene, port));
  return cause;
}

std::optional<Cause> link_flap(const Scene& scene, Port port, const State& state) {
  if (state.downs < limits::flaps) return {};
  Cause cause = link_cause(scene, Verdict::link_flap, port, state.first_loss);
  cause.weight = state.downs;
  cause.message = fmt::format("The link between {} keeps going down.", link_of(scene, port));
  cause.evidence.push_back(fmt::format("It was lost {} times within {} s.", figure(state.downs),
                                       (scene.time_of(state.last_loss + 1) - cause.since) / 1000));
  cause.remedy = fmt::format("{}, then clean and reseat the cable between {}, and replace it if that fails.",
                             scene.ends[port].is_nic() ? "Drain " + device_of(scene, port)
                                                       : "Shut the link down so that routes avoid it",
                             both_spots(scene, port));
  return cause;
}

std::optional<Cause> degraded_link(const Scene& scene, Port port) {
  const double planned = scene.ends[port].bits_per_second / 1e9;
  const auto slow = [&](double speed) { return speed > 0 && speed < limits::full_speed * planned; };
  for (const Port end : {port, scene.ends[port].reverse}) {
    const Series speeds = scene.at(end, Metric::speed_gbps);
    const double speed = scene.now(speeds);
    if (!slow(speed)) continue;
    Cause cause = link_cause(scene, Verdict::degraded_link, port, onset(speeds, slow));
    cause.effect.speed_percent = coarse_percent(speed / planned);
    cause.message = fmt::format("The link between {} runs at {} Gb/s, not {}.", link_of(scene, port),
                                figure(speed), figure(planned));
    cause.evidence.push_back(fmt::format("{} reports that speed, and sends {}.", name_of(scene, end),
                                         gbps(scene, end, scene.now(scene.load(end)))));
    cause.remedy =
        fmt::format("Check the speed set at {}. If it is right, a lane is lost: reseat or replace the cable.",
                    both_spots(scene, port));
    return cause;
  }
  return {};
}

}  // namespace

void find_link_faults(const Scene& scene, Causes& causes) {
  for (Port port = 0; port < scene.ports(); ++port) {
    const Port other = scene.ends[port].reverse;
    if (other < port || (!scene.seen(port) && !scene.seen(other))) continue;
    const State state = state_of(scene, port);
    std::optional<Cause> cause = link_down(scene, port, state);
    if (!cause) cause = link_flap(scene, port, state);
    if (!cause) cause = degraded_link(scene, port);
    if (cause) causes.push_back(std::move(*cause));
  }
  join_by_device(scene, causes);
}

}  // namespace closwright::monitor::rules
