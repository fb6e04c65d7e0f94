#include "monitor/diagnose/diagnose.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"
#include "monitor/diagnose/times.hpp"

namespace closwright::monitor {
namespace {

using namespace rules;

constexpr int simulations_per_call = 3;
constexpr std::size_t most_evidence = 12;

/// What harms comes before what may, and what is new before what has been lived with.
void rank(Causes& causes) {
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::tuple(cause.severity, cause.began == 0, cause.verdict, -cause.weight);
  });
}

void fold_symptoms(const Scene& scene, Causes& causes) {
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::tuple(cause.may_follow, cause.verdict, -cause.weight);
  });
  Causes kept;
  for (Cause& cause : causes) {
    const auto explains = [&](const Cause& other) {
      // While a fabric is stalled, its probes say nothing else.
      if (cause.verdict == Verdict::silent_drops && other.verdict <= Verdict::pfc_storm)
        return scene.ends[cause.ports[0]].planned.fabric == scene.ends[other.ports[0]].planned.fabric;
      if (cause.ports.empty() || other.ports.empty()) return could_explain(other, cause.began);
      return on_link(scene, other, cause.ports[0]) ||
             (could_explain(other, cause.began) &&
              (cause.began > 0 || other.verdict <= Verdict::pfc_storm || other.verdict == cause.verdict));
    };
    const auto root = cause.may_follow ? std::ranges::find_if(kept, explains) : kept.end();
    if (root == kept.end()) {
      kept.push_back(std::move(cause));
      continue;
    }
    if (root->evidence.size() < most_evidence) root->evidence.push_back("With it: " + cause.message);
    root->servers.insert(root->servers.end(), cause.servers.begin(), cause.servers.end());
  }
  causes = std::move(kept);
}

void fold_crowds(Causes& causes) {
  std::map<Verdict, std::size_t> counts;
  std::map<Verdict, std::size_t> rests;
  Causes kept;
  for (Cause& cause : causes) {
    const std::size_t count = ++counts[cause.verdict];
    if (count <= limits::most_alike) {
      rests[cause.verdict] = kept.size();
      kept.push_back(std::move(cause));
      continue;
    }
    Cause& rest = kept[rests[cause.verdict]];
    if (count == limits::most_alike + 1) rest.evidence = {rest.message};
    if (rest.evidence.size() < most_evidence) rest.evidence.push_back(cause.message);
    rest.key = rest.code + ":more";
    rest.message = fmt::format("{} more places have this fault.", count + 1 - limits::most_alike);
    rest.remedy =
        "So many have a common cause: check the description, and what was last changed on all of them.";
    rest.effect = {};
    rest.uncosted = "these are several faults";
    rest.places.insert(rest.places.end(), cause.places.begin(), cause.places.end());
    rest.ports.insert(rest.ports.end(), cause.ports.begin(), cause.ports.end());
    rest.servers.insert(rest.servers.end(), cause.servers.begin(), cause.servers.end());
  }
  causes = std::move(kept);
}

/// Those on a server that it touches, and those that must cross its tier from below it.
void name_jobs(const Scene& scene, Cause& cause) {
  std::set<std::vector<cluster::ServerId>> behind;
  std::set<Port> boxes;
  for (const Port port : cause.ports) {
    const End& lower = scene.ends[port].tier <= scene.far(port).tier ? scene.ends[port] : scene.far(port);
    if (lower.is_nic()) cause.servers.push_back(lower.server);
    if (!lower.is_nic() && boxes.insert(lower.siblings.first).second)
      behind.insert(servers_behind(scene, port));
  }
  std::ranges::sort(cause.servers);
  for (const Job& job : scene.jobs) {
    const auto among = [&](const std::vector<cluster::ServerId>& servers) {
      return std::ranges::count_if(job.servers,
                                   [&](auto own) { return std::ranges::binary_search(servers, own); });
    };
    const auto crosses = [&](const auto& servers) {
      return among(servers) > 0 && among(servers) < std::ssize(job.servers);
    };
    if (job.end >= cause.began && (among(cause.servers) > 0 || std::ranges::any_of(behind, crosses)))
      cause.jobs.push_back(job.run.id);
  }
}

void name_tenants(const Scene& scene, Cause& cause) {
  std::set<std::string_view> tenants;
  for (const cluster::ServerId server : cause.servers) tenants.insert(scene.network.tenant_of(server));
  for (const Job& job : scene.jobs) {
    if (std::ranges::count(cause.jobs, job.run.id) == 0) continue;
    for (const cluster::ServerId server : job.servers) tenants.insert(scene.network.tenant_of(server));
  }
  for (std::size_t i = 0; scene.jobs.empty() && i < std::min(cause.ports.size(), limits::most_alike); ++i) {
    for (const cluster::ServerId server : servers_behind(scene, cause.ports[i]))
      tenants.insert(scene.network.tenant_of(server));
  }
  tenants.erase("");
  cause.tenants.assign(tenants.begin(), tenants.end());
}

/// A large cluster sends so many that its last seconds tell as much as a small one's minutes.
std::vector<Probe> latest_probes(const History& history, Span span) {
  for (Millis length = limits::shortest_step;; length *= 4) {
    const Span part{std::max(span.from, span.until - length), span.until};
    std::vector<Probe> probes = history.probes(part);
    if (part.from == span.from || probes.size() >= limits::enough_probes) return probes;
  }
}

Causes find_causes(const Scene& scene, const std::vector<Probe>& probes, base::Findings& notes) {
  Causes causes;
  find_link_faults(scene, causes);
  find_bad_optics(scene, causes);
  find_stalls(scene, causes);
  find_silent_drops(scene, probes, causes);
  find_slow_nics(scene, causes);
  find_slow_hosts(scene, causes);
  find_incasts(scene, causes);
  find_hash_imbalance(scene, causes);
  find_anomalies(scene, causes);
  fold_symptoms(scene, causes);
  rank(causes);
  fold_crowds(causes);
  for (Cause& cause : causes) name_jobs(scene, cause);
  explain_slow_jobs(scene, causes, notes);
  for (Cause& cause : causes) name_tenants(scene, cause);
  rank(causes);
  return causes;
}

}  // namespace

Diagnosis diagnose(const Network& network, const History& history, Span span,
                   const DiagnoseOptions& options) {
  Diagnosis result{.span = span};
  for (const cluster::Fabric& fabric : network.cluster().fabrics)
    result.ports_planned += fabric.ports().size();
  const std::optional<Span> extent = history.extent();
  if (!extent || extent->until <= span.from || extent->from >= span.until) {
    result.unseen.push_back(
        {"no-samples",
         base::Severity::warning,
         "There are no samples of this time.",
         {},
         extent ? fmt::format("They run from {} to {}.", show_time(extent->from), show_time(extent->until))
                : "Start the agents: see docs/agent.md."});
    return result;
  }
  const Scene scene(network, history,
                    {std::max(span.from, extent->from), std::min(span.until, extent->until)});
  result.span = scene.span;
  result.step = scene.step;
  for (Port port = 0; port < scene.ports(); ++port) result.ports_seen += scene.seen(port) ? 1 : 0;
  const std::vector<Probe> probes = latest_probes(history, scene.span);
  result.unseen = blind_spots(scene, !probes.empty());
  if (span.until - scene.span.until > usual_span / 5) {
    result.unseen.push_back(
        {"stale-samples",
         base::Severity::warning,
         fmt::format("The samples end at {}; nothing later is known.", show_time(scene.span.until)),
         {},
         "Check the agents and the server."});
  }
  int runs = simulations_per_call;
  for (Cause& cause : find_causes(scene, probes, result.unseen)) {
    if (!cause.effect.empty()) cause.uncosted = "no simulation was asked for";
    if (!cause.effect.empty() && options.costs) options.costs->price(cause.effect, cause, runs);
    result.alerts.push_back(std::move(static_cast<Alert&>(cause)));
  }
  return result;
}

}  // namespace closwright::monitor
