#include <algorithm>

#include "base/text.hpp"
#include "description/fabric.hpp"
#include "monitor/diagnose/cause.hpp"
#include "monitor/probes/locate.hpp"

namespace closwright::monitor::rules {
namespace {

std::vector<Port> ports_of(const Scene& scene, std::uint32_t fabric, const SilentDrop::Suspect& suspect) {
  if (suspect.port != none) {
    const Port port = scene.port_of({fabric, suspect.port});
    return {port, scene.ends[port].reverse};
  }
  std::vector<Port> ports;
  const cluster::IdRange ids = scene.network.cluster().fabrics[fabric].port_ids(suspect.node);
  ports.reserve(ids.size());
  for (cluster::PortId id = ids.first; id < ids.end; ++id) ports.push_back(scene.port_of({fabric, id}));
  return ports;
}

std::string words_for(const Scene& scene, const SilentDrop::Suspect& suspect, Port port) {
  if (suspect.port == none) return "the switch " + device_of(scene, port);
  if (!suspect.one_way) return "the link between " + link_of(scene, port);
  return fmt::format("the link from {} to {}", name_of(scene, port),
                     name_of(scene, scene.ends[port].reverse));
}

/// The NICs whose gaps in sequence numbers have risen, the worst first.
std::vector<Port> nics_with_gaps(const Scene& scene) {
  std::vector<Port> nics;
  for (Port port = 0; port < scene.ports(); ++port) {
    const End& end = scene.ends[port];
    const Series gaps = scene.at(port, Metric::sequence_errors);
    if (!end.is_nic() || !(scene.now(gaps) > limits::stands_out * scene.before(gaps))) continue;
    const double load = std::fmax(scene.now(scene.load(port)), scene.now(scene.load(end.reverse)));
    const double packets = load * end.bits_per_second / 8 / static_cast<double>(scene.spec_of(port).mtu);
    if (load > 0 && scene.now(gaps) > std::max(1.0, limits::lost * packets)) nics.push_back(port);
  }
  std::ranges::stable_sort(nics, std::greater{},
                           [&](Port nic) { return scene.now(nic, Metric::sequence_errors); });
  return nics;
}

std::string gaps_text(const Scene& scene, const std::vector<Port>& nics) {
  return fmt::format("Gaps in RDMA sequence numbers rose at {}, to {} a second at the first.",
                     names_of(scene, nics), figure(scene.now(nics[0], Metric::sequence_errors)));
}

/// When probes began to be lost as they are now; a stray one may have been lost earlier. None if it is over.
std::optional<std::size_t> losing_since(const Scene& scene, const std::vector<Probe>& probes) {
  std::vector<float> lost(scene.steps, static_cast<float>(not_known));
  for (const Probe& probe : probes) {
    float& count = lost[std::min(scene.step_of(probe.span.until - 1), scene.steps - 1)];
    count = static_cast<float>(or_zero(count) + probe.lost);
  }
  if (total(Series(lost).subspan(scene.recent)) == 0) return {};
  const double middle = (scene.now(lost) + or_zero(scene.before(lost))) / 2;
  return scene.now(lost) > limits::lopsided * scene.before(lost)
             ? onset(lost, [&](double count) { return count > middle; })
             : 0;
}

void add_drop(const Scene& scene, const SilentDrop& drop, std::size_t since, const std::vector<Port>& gaps,
              Causes& causes) {
  const double share = static_cast<double>(drop.lost) / static_cast<double>(drop.sent);
  const std::string probed =
      fmt::format("{} of {} probes across it were lost, on {}.", base::grouped(drop.lost),
                  base::grouped(drop.sent), base::counted(drop.flows, "path"));
  std::vector<std::string> others;
  for (const SilentDrop::Suspect& suspect : drop.suspects) {
    const std::vector<Port> ports = ports_of(scene, drop.fabric, suspect);
    const auto found = std::ranges::find_if(causes, [&](const Cause& cause) {
      return std::ranges::any_of(ports, [&](Port port) { return on_link(scene, cause, port); });
    });
    if (found != causes.end()) {
      found->evidence.push_back(probed);
      return;
    }
    if (&suspect != drop.suspects.data()) others.push_back(words_for(scene, suspect, ports[0]));
  }
  const SilentDrop::Suspect& first = drop.suspects.front();
  const std::vector<Port> ports = ports_of(scene, drop.fabric, first);
  Cause& cause = causes.emplace_back(
      cause_at(scene, Verdict::silent_drops, ports, std::max(since, scene.step_of(drop.since))));
  cause.may_follow = true;
  cause.weight = static_cast<double>(drop.lost);
  const bool sure = drop.guessed < drop.flows && others.empty();
  cause.message =
      fmt::format("Packets vanish {}at {}.", sure ? "" : "most likely ", words_for(scene, first, ports[0]));
  cause.evidence.push_back(probed);
  if (drop.guessed > 0)
    cause.evidence.push_back(fmt::format("{} of those paths are guessed, not traced.", drop.guessed));
  if (!others.empty())
    cause.evidence.push_back("The probes fit these too: " + base::join(others, "or", 4) + ".");
  if (!gaps.empty()) cause.evidence.push_back(gaps_text(scene, gaps));
  for (const Port nic : gaps) cause.servers.push_back(scene.ends[nic].server);
  cause.remedy = first.port == none
                     ? fmt::format("Drain and restart {}; replace it if the loss comes back.",
                                   device_of(scene, ports[0]))
                     : fmt::format(
                           "Take the link between {} and {} out of use, and see the loss end. Then try "
                           "another cable, then other ports.",
                           spot_of(scene, ports[0]), spot_of(scene, ports[1]));
  cause.effect = {drop.fabric, {}, 100, coarse_loss(share)};
  for (const Port port : ports) cause.effect.links.push_back(scene.ends[port].planned.id);
}

bool counts_drops(const Scene& scene, std::uint32_t fabric) {
  for (Port port = 0; port < scene.ports(); ++port) {
    for (const Metric metric : {Metric::tx_discards, Metric::rx_discards}) {
      if (scene.ends[port].planned.fabric == fabric &&
          scene.now(port, metric) > std::fmax(1, limits::lopsided * scene.before(port, metric)))
        return true;
    }
  }
  return false;
}

/// The link, if any, at whose far end fewer packets have come to arrive than before. Clocks and counting
/// rules differ between two devices, so the gap must stand out from its own scatter.
std::optional<std::pair<Port, double>> leaking_link(const Scene& scene, std::uint32_t fabric) {
  std::optional<std::pair<Port, double>> worst;
  std::vector<float> gaps(scene.steps);
  for (Port port = 0; port < scene.ports(); ++port) {
    const Series sent = scene.at(port, Metric::tx_bytes);
    const Series got = scene.at(scene.ends[port].reverse, Metric::rx_bytes);
    if (scene.ends[port].planned.fabric != fabric || got.empty() ||
        !(scene.now(scene.load(port)) > limits::active))
      continue;
    std::vector<double> jumps;
    for (std::size_t i = 0; i < scene.steps; ++i) {
      gaps[i] = 1 - (static_cast<float>(value_at(got, i)) / static_cast<float>(value_at(sent, i)));
      if (i > 0) jumps.push_back(std::abs(gaps[i] - gaps[i - 1]));
    }
    const double rise = scene.now(gaps) - scene.before(gaps);
    const bool leaks =
        rise > limits::stands_out * limits::lost && rise > limits::sigmas * quantile(jumps, 0.5);
    if (leaks && (!worst || rise > worst->second)) worst = {port, rise};
  }
  return worst;
}

/// Where probes are absent or too few, the NICs still notice.
void add_unprobed(const Scene& scene, const std::vector<Port>& gaps, Causes& causes) {
  const std::uint32_t fabric = scene.ends[gaps[0]].planned.fabric;
  if (counts_drops(scene, fabric)) return;
  const Series worst = scene.at(gaps[0], Metric::sequence_errors);
  const double half = scene.now(worst) / 2;
  const auto leak = leaking_link(scene, fabric);
  const Port port = leak ? leak->first : gaps[0];
  if (is_blamed(scene, causes, port)) return;
  Cause& cause = causes.emplace_back(cause_at(scene, Verdict::silent_drops, {port, scene.ends[port].reverse},
                                              onset(worst, [&](double rate) { return rate > half; })));
  cause.may_follow = true;
  cause.evidence = {gaps_text(scene, gaps), "No port counts the loss, and no probes locate it."};
  for (const Port nic : gaps) cause.servers.push_back(scene.ends[nic].server);
  if (leak) {
    cause.message = fmt::format("Packets vanish most likely between {}.", link_of(scene, port));
    cause.evidence.push_back(fmt::format("Of the bytes that the first sends, {} fewer arrive than before.",
                                         percent(leak->second)));
    cause.remedy = fmt::format("Take the link at {} out of use, and see the loss end.", spot_of(scene, port));
    cause.effect = {fabric, {scene.ends[port].planned.id}, 100, coarse_loss(leak->second)};
    return;
  }
  cause.key = cause.code + ":" + scene.spec_of(port).name;
  cause.message =
      fmt::format("Packets vanish somewhere on the paths of {}; the place is a guess.", name_of(scene, port));
  cause.remedy = fmt::format("Probes can locate it. Without them, begin at {}.", spot_of(scene, port));
  cause.uncosted = "the place is not known";
}

}  // namespace

void find_silent_drops(const Scene& scene, const std::vector<Probe>& probes, Causes& causes) {
  const std::vector<Port> gaps = nics_with_gaps(scene);
  const std::optional<std::size_t> since = losing_since(scene, probes);
  const ProbePaths* paths = since ? scene.network.probe_paths() : nullptr;
  const std::vector<SilentDrop> drops =
      paths == nullptr ? std::vector<SilentDrop>() : locate_drops(*paths, probes);
  for (const SilentDrop& drop : drops) add_drop(scene, drop, since.value_or(0), gaps, causes);
  if (drops.empty() && !gaps.empty()) add_unprobed(scene, gaps, causes);
}

}  // namespace closwright::monitor::rules
