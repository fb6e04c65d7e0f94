#include "audit/pricing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/first_line.hpp"
#include "base/text.hpp"
#include "plan/plan.hpp"
#include "simulation/engine_choice.hpp"
#include "simulation/scenarios.hpp"

namespace closwright::audit {
namespace {

using simulation::Engine;

void relink(cluster::Fabric& fabric, std::uint32_t index, const std::vector<Relink>& changes) {
  std::set<cluster::LinkId> gone;
  std::map<cluster::NodeId, cluster::LinkId> taken;
  for (const Relink& change : changes) {
    if (change.fabric != index) continue;
    cluster::Link& link = fabric.links[change.link];
    if (change.speed == base::Rate{}) {
      gone.insert(change.link);
      continue;
    }
    link.a.node = change.a;
    link.b.node = change.b;
    link.speed = change.speed;
    for (const cluster::NodeId node : {change.a, change.b}) {
      if (!fabric.is_switch(node)) taken[node] = change.link;
    }
  }
  std::vector<cluster::Link> links;
  for (cluster::LinkId id = 0; id < fabric.links.size(); ++id) {
    const auto displaced = [&](cluster::NodeId node) { return taken.contains(node) && taken[node] != id; };
    const cluster::Link& link = fabric.links[id];
    if (!gone.contains(id) && !displaced(link.a.node) && !displaced(link.b.node)) links.push_back(link);
  }
  fabric.links = std::move(links);
  fabric.index_ports();
}

/// The NIC of a planned link, or `none` if it joins switches.
cluster::NodeId nic_of(const cluster::Cluster& cluster, const Relink& change) {
  const cluster::Fabric& fabric = cluster.fabrics[change.fabric];
  const cluster::Link& link = fabric.links[change.link];
  const cluster::NodeId lower = std::min(link.a.node, link.b.node);
  return fabric.is_switch(lower) ? cluster::none : lower;
}

/// A finding's slow NICs, moved to the next server.
struct Twin {
  Effect effect;
  cluster::ServerId server = 0;
};

std::optional<Twin> twin_of(const cluster::Cluster& cluster, const Effect& effect) {
  Twin twin;
  for (const Relink& change : effect.links) {
    const cluster::Fabric& fabric = cluster.fabrics[change.fabric];
    const cluster::NodeId nic = nic_of(cluster, change);
    if (nic == cluster::none || change.speed == base::Rate{} ||
        change.speed >= fabric.links[change.link].speed)
      return {};
    const cluster::Endpoint& own = fabric.endpoints[nic];
    twin.server = own.server == 0 ? 1 : own.server - 1;
    if (twin.server >= fabric.server_nics.size() ||
        fabric.server_nics[twin.server].size() != fabric.server_nics[own.server].size())
      return {};
    const cluster::PortId port = fabric.access_port(fabric.server_nics[twin.server].first + own.nic);
    if (port == cluster::none || fabric.link_of(port).speed != fabric.links[change.link].speed) return {};
    const cluster::Link& link = fabric.link_of(port);
    twin.effect.links.push_back(
        {change.fabric, fabric.ports()[port].link, link.a.node, link.b.node, change.speed});
  }
  if (twin.effect.links.empty()) return {};
  return twin;
}

/// It would be shown as 0.0%.
bool is_free(const Finding& finding) { return finding.price && finding.price->slowdown() < 0.0005; }

class Pricer {
 public:
  Pricer(const Subject& subject, const std::vector<std::string>& overrides, Budget budget)
      : subject_(subject), overrides_(overrides), runs_(budget.runs) {
    lanes_[0] = {.engine = Engine::flow, .left = budget.flow_work};
    lanes_[1] = {.engine = Engine::packet, .left = budget.packet_hops};
  }

  /// Sets `price` or `unpriced`.
  void price(Finding& finding) {
    Lane& lane = lanes_.at(finding.effect.needs_packets ? 1 : 0);
    if (!lane.prepared) prepare(lane);
    finding.unpriced = lane.refusal;
    if (!lane.refusal.empty()) return;
    // With faults, a simulation also runs the jobs without them.
    const double work = lane.work * (finding.effect.faults.empty() ? 1 : 2);
    if (runs_ <= 0 || (work > lane.left && lane.priced)) {
      finding.unpriced = "the findings before it used up the simulation that an audit may take";
      return;
    }
    --runs_;
    lane.left -= work;
    lane.priced = true;
    try {
      compare(lane, run(finding.effect, lane.engine), finding);
    } catch (const base::InputError& error) {
      finding.unpriced = "the jobs cannot be simulated with it (" + base::first_line(error) + ")";
    }
  }

 private:
  /// One engine, with the jobs' times as planned.
  struct Lane {
    Engine engine = Engine::flow;
    double left = 0;
    double work = 0;  ///< Of one run.
    bool prepared = false;
    bool priced = false;
    std::string refusal;
    std::map<std::string, base::Time> times;
  };

  void prepare(Lane& lane) const {
    lane.prepared = true;
    const bool flows = lane.engine == Engine::flow;
    try {
      base::Findings ignored;
      const simulation::Scenarios scenarios(*subject_.description, *subject_.cluster, ignored, flows);
      for (const workload::Scenario& scenario : scenarios.all()) {
        lane.work +=
            flows ? static_cast<double>(scenario.fabric.links.size() + scenario.program.transfers.size() +
                                        scenario.program.operations.size())
                  : simulation::packet_work(scenario);
      }
      if (2 * lane.work > lane.left) {
        lane.refusal = flows
                           ? "the jobs are too large to simulate in an audit"
                           : "only packets show it, and the jobs are too large to run as packets in an audit";
        return;
      }
      lane.left -= lane.work;
      for (const simulation::JobResult& job : run({}, lane.engine).jobs) {
        if (job.time) lane.times[job.name] = *job.time;
      }
      if (lane.times.empty()) lane.refusal = "no job finishes even as planned";
    } catch (const base::InputError& error) {
      lane.refusal = "the jobs cannot be simulated (" + base::first_line(error) + ")";
    }
  }

  [[nodiscard]] simulation::Result run(const Effect& effect, Engine engine) const {
    description::Description description = *subject_.description;
    cluster::Cluster cluster = *subject_.cluster;
    if (!effect.overrides.empty()) {
      std::vector<std::string> all = overrides_;
      all.insert(all.end(), effect.overrides.begin(), effect.overrides.end());
      description = description::load(description.where.file, all);
      cluster = plan::plan_cluster(description).cluster;
    }
    description.faults.insert(description.faults.end(), effect.faults.begin(), effect.faults.end());
    for (std::uint32_t i = 0; !effect.links.empty() && i < cluster.fabrics.size(); ++i)
      relink(cluster.fabrics[i], i, effect.links);
    simulation::Options options;
    options.engine = engine;
    return simulation::simulate(description, cluster, options);
  }

  static void compare(const Lane& lane, const simulation::Result& result, Finding& finding) {
    for (const simulation::JobResult& job : result.jobs) {
      const auto planned = lane.times.find(job.name);
      if (planned == lane.times.end()) continue;
      const Price price{job.name, planned->second, job.time, result.engine};
      if (!finding.price || price.slowdown() > finding.price->slowdown()) finding.price = price;
    }
  }

  const Subject& subject_;
  const std::vector<std::string>& overrides_;
  int runs_;
  std::array<Lane, 2> lanes_;
};

/// A server at the root of a collective's tree sends half as much as the others, so a slow NIC there is free
/// only until the ranks are dealt anew.
void try_next_server(const cluster::Cluster& cluster, Pricer& pricer, Finding& finding) {
  const std::optional<Twin> twin = twin_of(cluster, finding.effect);
  if (!twin) return;
  Finding trial;
  trial.effect = twin->effect;
  pricer.price(trial);
  if (!trial.price) {
    finding.message += " Its price depends on this server's place in the jobs.";
  } else if (trial.price->time && !is_free(trial)) {
    finding.message += fmt::format(
        " Its price depends on this server's place in the jobs: on {} it would make job {} take {:.1f}% "
        "longer.",
        cluster.servers[twin->server].name, trial.price->job, trial.price->slowdown() * 100);
  }
}

bool loses_nic(const cluster::Cluster& cluster, const Effect& effect) {
  return std::ranges::any_of(effect.links, [&](const Relink& change) {
    return change.speed == base::Rate{} && nic_of(cluster, change) != cluster::none;
  });
}

}  // namespace

void price(const Subject& subject, const std::vector<std::string>& overrides, Report& report, Budget budget) {
  if (subject.description == nullptr || subject.description->jobs.empty()) return;
  Pricer pricer(subject, overrides, budget);
  // One of each sort goes first, so that the others have a price to share when the budget ends.
  std::map<std::string, const Finding*> firsts;
  std::vector<Finding*> others;
  for (Finding& finding : report.findings) {
    if (finding.effect.empty()) continue;
    if (finding.effect.alike.empty() || firsts.emplace(finding.effect.alike, &finding).second) {
      pricer.price(finding);
    } else {
      others.push_back(&finding);
    }
  }
  const auto cost = [](const Finding& finding) {
    return finding.price ? std::max(0.0, finding.price->slowdown()) : -1;
  };
  for (Finding* finding : others) {
    const Finding*& dearest = firsts[finding->effect.alike];
    pricer.price(*finding);
    if (cost(*finding) > cost(*dearest)) dearest = finding;
    if (finding->price || !dearest->price) continue;
    if (is_free(*dearest) && twin_of(*subject.cluster, dearest->effect)) continue;
    finding->price = dearest->price;
    finding->price->shared_with = dearest->key;
    finding->unpriced.clear();
  }
  for (Finding& finding : report.findings) {
    if (is_free(finding)) try_next_server(*subject.cluster, pricer, finding);
    if (finding.price && finding.price->time && loses_nic(*subject.cluster, finding.effect))
      finding.message += " The price is for jobs that start without that link.";
  }
  std::ranges::stable_sort(report.findings, {}, [&](const Finding& finding) {
    return std::tuple(finding.severity, -cost(finding), finding.price && !finding.price->shared_with.empty());
  });
}

}  // namespace closwright::audit
