#include "monitor/diagnose/cause.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace closwright::monitor::rules {
namespace {

constexpr std::array<std::string_view, 13> codes{
    "pfc-deadlock",   "pfc-storm",    "link-down", "link-flap",        "degraded-link",
    "bad-optics",     "silent-drops", "slow-nic",  "host-not-network", "incast",
    "hash-imbalance", "anomaly",      "unknown"};

}  // namespace

Cause cause_at(const Scene& scene, Verdict verdict, std::vector<Port> ports, std::size_t began) {
  Cause cause;
  cause.verdict = verdict;
  cause.code = codes.at(static_cast<std::size_t>(verdict));
  cause.severity = base::Severity::error;
  cause.ports = std::move(ports);
  cause.began = began;
  cause.since = scene.time_of(began);
  std::set<std::string> devices;
  for (const Port port : cause.ports) {
    const Place& place = cause.places.emplace_back(scene.network.place_of(scene.ends[port].planned));
    if (devices.insert(place.device).second) cause.where.push_back(place.device);
  }
  cause.key = cause.code;
  if (!cause.places.empty()) {
    const Place& first = *std::ranges::min_element(cause.places);
    cause.key += fmt::format(":{}:{}", first.device, first.port);
  }
  return cause;
}

bool on_link(const Scene& scene, const Cause& cause, Port port) {
  return std::ranges::any_of(cause.ports,
                             [&](Port own) { return own == port || own == scene.ends[port].reverse; });
}

bool is_blamed(const Scene& scene, const Causes& causes, Port port) {
  return std::ranges::any_of(causes,
                             [&](const Cause& cause) { return cause.hurts && on_link(scene, cause, port); });
}

bool could_explain(const Cause& cause, std::size_t began) {
  if (!cause.hurts) return false;
  // Optics fade, and do their harm later. Other faults do theirs at once.
  const bool creeps = cause.verdict == Verdict::bad_optics || cause.verdict == Verdict::link_flap;
  if (creeps) return began + limits::together >= cause.began;
  return began + limits::together >= cause.began && began <= cause.began + limits::together;
}

std::vector<cluster::ServerId> servers_behind(const Scene& scene, Port port) {
  const End& lower = scene.ends[port].tier <= scene.far(port).tier ? scene.ends[port] : scene.far(port);
  std::set<cluster::ServerId> servers;
  std::set<Port> visited;
  std::vector<const End*> open{&lower};
  while (!open.empty()) {
    const End& node = *open.back();
    open.pop_back();
    if (node.is_nic()) servers.insert(node.server);
    for (Port own = node.siblings.first; own < node.siblings.end; ++own) {
      const End& next = scene.far(own);
      if (next.tier < node.tier && visited.insert(next.siblings.first).second) open.push_back(&next);
    }
  }
  return {servers.begin(), servers.end()};
}

bool runs_on(const Job& job, const std::vector<cluster::ServerId>& servers) {
  return std::ranges::any_of(job.servers, [&](auto own) { return std::ranges::binary_search(servers, own); });
}

bool jobs_changed(const Scene& scene, const std::vector<cluster::ServerId>& servers, std::size_t step) {
  const auto near = [&](std::size_t other) {
    return other + limits::together >= step && other <= step + limits::together;
  };
  return std::ranges::any_of(scene.jobs, [&](const Job& job) {
    return ((job.first > 0 && near(job.first)) || (!job.running && near(job.end))) && runs_on(job, servers);
  });
}

std::string device_of(const Scene& scene, Port port) {
  return scene.network.place_of(scene.ends[port].planned).device;
}

std::string name_of(const Scene& scene, Port port) {
  const Place place = scene.network.place_of(scene.ends[port].planned);
  return place.device + " port " + place.port;
}

std::string spot_of(const Scene& scene, Port port) { return scene.network.spot_of(scene.ends[port].planned); }

std::string link_of(const Scene& scene, Port port) {
  return name_of(scene, port) + " and " + name_of(scene, scene.ends[port].reverse);
}

std::string names_of(const Scene& scene, const std::vector<Port>& ports) {
  constexpr std::size_t most = 4;
  std::vector<std::string> names(ports.size());
  for (std::size_t i = 0; i < std::min(ports.size(), most + 1); ++i) names[i] = name_of(scene, ports[i]);
  return base::join(names, "and", most);
}

std::string figure(double value) {
  if (!known(value)) return "not known";
  return std::abs(value) >= 100 && std::abs(value) < 1e15 ? base::grouped(std::llround(value))
                                                          : fmt::format("{:.3g}", value);
}

std::string percent(double share) {
  if (!known(share)) return "not known";
  return share >= 0.0995 ? fmt::format("{:.0f}%", share * 100) : fmt::format("{:.2g}%", share * 100);
}

std::string gbps(const Scene& scene, Port port, double load) {
  return known(load) ? figure(load * scene.ends[port].bits_per_second / 1e9) + " Gb/s" : "not known";
}

}  // namespace closwright::monitor::rules
