#include <algorithm>
#include <map>
#include <numeric>

#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

/// How many equally loaded links would be as even as these: Jain's index times their number.
double links_filled(const std::vector<double>& loads) {
  const double sum = std::accumulate(loads.begin(), loads.end(), 0.0);
  return sum > 0 ? sum * sum / std::inner_product(loads.begin(), loads.end(), loads.begin(), 0.0) : not_known;
}

/// At most how likely a fair hash is to spread so many equal flows so unevenly. The bound is that of the
/// method of types: the number of ways to spread them, times exp(-flows x divergence).
double chance_of(const std::vector<double>& loads, double flows) {
  const double sum = std::accumulate(loads.begin(), loads.end(), 0.0);
  const auto links = static_cast<double>(loads.size());
  double exponent = 0;
  for (const double load : loads)
    exponent -= load > 0 ? flows * load / sum * std::log(load / sum * links) : 0;
  for (std::size_t i = 1; i < loads.size(); ++i) exponent += std::log1p(flows / static_cast<double>(i));
  return std::exp(std::min(0.0, exponent));
}

/// No flow is faster than the busiest NIC that could have sent it, in bits a second.
double fastest_flow(const Scene& scene, const End& box, double anywhere) {
  if (box.tier > 0) return anywhere;
  double fastest = 0;
  for (Port port = box.siblings.first; port < box.siblings.end; ++port) {
    if (scene.far(port).is_nic())
      fastest = std::fmax(fastest,
                          scene.now(scene.load(scene.ends[port].reverse)) * scene.far(port).bits_per_second);
  }
  return fastest > 0 ? fastest : anywhere;
}

/// A hash keeps each flow on its link. So a job that begins takes nothing off a link, and one that ends puts
/// nothing on, beyond what the switch's own intake changed by.
bool flows_moved(const Scene& scene, const std::vector<Port>& uplinks, std::size_t began) {
  const std::vector<cluster::ServerId> servers = servers_behind(scene, uplinks[0]);
  bool begun = false;
  bool ended = false;
  for (const Job& job : scene.jobs) {
    if (!runs_on(job, servers)) continue;
    begun = begun || job.first > 0;
    ended = ended || !job.running;
  }
  const auto change = [&](Port port) {
    return or_zero(scene.now(scene.load(port)) - scene.before(scene.load(port))) *
           scene.ends[port].bits_per_second;
  };
  if (scene.jobs.empty() || change(uplinks[0]) <= 0) return false;
  if (begun == ended) return !jobs_changed(scene, servers, began);
  const auto against = [&](Port port) { return std::max(0.0, ended ? change(port) : -change(port)); };
  const End& box = scene.ends[uplinks[0]];
  double unexplained = 0;
  double all = 0;
  for (const Port port : uplinks) {
    unexplained += against(port);
    all += std::fmin(scene.now(scene.load(port)), 1) * box.bits_per_second;
  }
  for (Port port = box.siblings.first; port < box.siblings.end; ++port) {
    if (scene.far(port).tier < box.tier) unexplained -= against(scene.ends[port].reverse);
  }
  return unexplained >= (1 - limits::narrowed) * all;
}

void judge(const Scene& scene, std::vector<Port> uplinks, double fastest_nic, Causes& causes) {
  std::ranges::stable_sort(uplinks, std::greater{}, [&](Port port) { return scene.now(scene.load(port)); });
  std::vector<double> loads;
  loads.reserve(uplinks.size());
  for (const Port port : uplinks) loads.push_back(scene.now(scene.load(port)));
  if (!(loads[0] > limits::held)) return;
  std::vector<float> filled(scene.steps);
  std::vector<double> then(uplinks.size());
  for (std::size_t i = 0; i < scene.steps; ++i) {
    std::ranges::transform(uplinks, then.begin(), [&](Port port) { return scene.load(port)[i]; });
    filled[i] = static_cast<float>(links_filled(then));
  }
  std::ranges::transform(uplinks, then.begin(), [&](Port port) { return scene.before(scene.load(port)); });
  const double now = links_filled(loads);
  const double before = links_filled(then);
  if (now > limits::narrowed * static_cast<double>(uplinks.size())) return;

  const End& box = scene.ends[uplinks[0]];
  const double bits = std::accumulate(loads.begin(), loads.end(), 0.0) * box.bits_per_second;
  const double flows = std::floor(bits / fastest_flow(scene, box, fastest_nic));
  const bool unfair = flows >= 1 && chance_of(loads, flows) < limits::chance;
  const bool fell = now <= limits::narrowed * before;
  const std::size_t began =
      fell ? onset(filled, [&](double links) { return links < (now + before) / 2; }) : 0;
  const bool moved = fell && flows_moved(scene, uplinks, began);
  if (!unfair && !moved) return;

  Cause& cause = causes.emplace_back(cause_at(scene, Verdict::hash_imbalance, {uplinks[0]}, began));
  const std::string name = device_of(scene, uplinks[0]);
  cause.key = cause.code + ":" + name;
  cause.may_follow = true;
  cause.weight = 1 - (now / std::fmax(before, now));
  if (!fell && loads[0] < limits::saturated) cause.severity = base::Severity::warning;
  cause.message =
      fmt::format("{} crowds its traffic onto about {:.0f} of {} equal links.", name, now, uplinks.size());
  cause.evidence.push_back(fmt::format(
      "{} sends {} (before: {}), while {} sends {} (before: {}).", name_of(scene, uplinks[0]),
      gbps(scene, uplinks[0], loads[0]), gbps(scene, uplinks[0], then[0]), name_of(scene, uplinks.back()),
      gbps(scene, uplinks[0], loads.back()), gbps(scene, uplinks[0], then.back())));
  if (moved)
    cause.evidence.push_back(fmt::format(
        "It filled {:.1f} of them before and fills {:.1f} now, which no job's start or end explains.", before,
        now));
  if (unfair) {
    cause.evidence.push_back(
        fmt::format("It carries at least {} flows. A fair hash spreads them so badly less than "
                    "once in a million times.",
                    figure(flows)));
  }
  cause.remedy = fmt::format(
      "On {}, check that every uplink is a next hop, that the hash takes in the UDP source port, "
      "and that its seed differs from its neighbours'. The fullest is {}.",
      name, spot_of(scene, uplinks[0]));
  cause.effect = {box.planned.fabric, {}, 0};
  for (auto i = static_cast<std::size_t>(std::lround(now)); i < uplinks.size(); ++i)
    cause.effect.links.push_back(scene.ends[uplinks[i]].planned.id);
  std::ranges::sort(cause.effect.links);
}

/// A switch at the top hashes only over its parallel links to one below.
void judge_bundles(const Scene& scene, const End& box, const std::vector<bool>& faulty, double fastest_nic,
                   Causes& causes) {
  std::map<Port, std::vector<Port>> bundles;
  for (Port port = box.siblings.first; port < box.siblings.end; ++port) {
    const End& below = scene.far(port);
    if (!below.is_nic() && below.tier < box.tier && !faulty[port] && known(scene.now(scene.load(port))))
      bundles[below.siblings.first].push_back(port);
  }
  const std::size_t first = causes.size();
  for (auto& [below, links] : bundles) {
    if (links.size() > 1) judge(scene, std::move(links), fastest_nic, causes);
  }
  // A skewed leaf skews these too, so it goes first.
  for (Cause& cause : std::span(causes).subspan(first)) cause.weight -= 1;
}

}  // namespace

void find_hash_imbalance(const Scene& scene, Causes& causes) {
  double fastest_nic = 0;
  for (Port port = 0; port < scene.ports(); ++port) {
    const End& end = scene.ends[port];
    if (end.is_nic())
      fastest_nic = std::fmax(fastest_nic, std::fmin(scene.now(scene.load(port)), 1) * end.bits_per_second);
  }
  std::vector<bool> faulty(scene.ports());
  for (const Cause& cause : causes) {
    for (const Port port : cause.ports) faulty[port] = faulty[scene.ends[port].reverse] = true;
  }
  for (Port first = 0; first < scene.ports(); first = scene.ends[first].siblings.end) {
    const End& box = scene.ends[first];
    std::vector<Port> uplinks;
    for (Port port = first; !box.is_nic() && port < box.siblings.end; ++port) {
      const bool alike =
          uplinks.empty() || scene.ends[port].bits_per_second == scene.ends[uplinks[0]].bits_per_second;
      if (scene.far(port).tier > box.tier && alike && !faulty[port] && known(scene.now(scene.load(port))))
        uplinks.push_back(port);
    }
    if (uplinks.empty()) judge_bundles(scene, box, faulty, fastest_nic, causes);
    if (uplinks.size() > 1) judge(scene, std::move(uplinks), fastest_nic, causes);
  }
}

}  // namespace closwright::monitor::rules
