#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "monitor/probes/paths.hpp"
#include "monitor/store/store.hpp"
#include "server/views.hpp"

namespace closwright::server {
namespace {

using base::Json;
using cluster::GpuId;
using cluster::NodeId;
using cluster::none;
using cluster::PortId;
using monitor::Probe;

struct Sighting {
  Probe probe;
  NodeId from = none;
  NodeId to = none;
};

/// The probes of a request's span that ran between two NICs of this fabric.
std::vector<Sighting> sightings(const State& state, const Site& site, std::uint32_t fabric,
                                const Request& request) {
  const monitor::ProbePaths* paths = site.network.probe_paths();
  std::vector<Sighting> found;
  if (paths == nullptr || paths->routes(fabric) == nullptr) return found;
  for (Probe& probe : state.history(request.caller)->probes(request.span(monitor::minute))) {
    const auto from = paths->find(probe.from);
    const auto to = paths->find(probe.to);
    if (from && to && from->fabric == fabric && to->fabric == fabric)
      found.push_back({std::move(probe), from->node, to->node});
  }
  return found;
}

struct Pair {
  std::vector<double> medians;
  double longest = std::numeric_limits<double>::quiet_NaN();
  std::int64_t sent = 0;
  std::int64_t lost = 0;
};

GpuId gpu_in(const Site& site, const Request& request, const std::string& end) {
  const audit::Device device = site.names.device(request.text(end));
  if (!device.is_server() || site.cluster.kind_of(device.server).gpus == 0) {
    throw base::ValueError("the description has no GPU server " + base::quote(device.name),
                           "Name one as the heat map does.");
  }
  const auto index = request.integer(end + "_gpu", 0, 0, site.cluster.kind_of(device.server).gpus - 1);
  return site.cluster.servers[device.server].first_gpu + static_cast<GpuId>(index);
}

GpuId gpu_behind(const Measured& measured, NodeId nic) {
  const cluster::Cluster& cluster = measured.site->cluster;
  const cluster::ServerId server = measured.fabric.endpoints[nic].server;
  for (GpuId i = 0; i < cluster.kind_of(server).gpus; ++i) {
    const GpuId gpu = cluster.servers[server].first_gpu + i;
    if (cluster.nics_of(gpu, measured.fabric).first == nic) return gpu;
  }
  return none;
}

/// Unless they are given, those of a long trace.
std::pair<GpuId, GpuId> ends_of(const Measured& measured, const Request& request,
                                const std::vector<Sighting>& seen) {
  const Site& site = *measured.site;
  if (request.has("from") || request.has("to") || site.cluster.gpu_count() == 0)
    return {gpu_in(site, request, "from"), gpu_in(site, request, "to")};
  std::pair<GpuId, GpuId> ends{0, site.cluster.gpu_count() - 1};
  std::size_t longest = 0;
  for (const Sighting& one : seen) {
    if (one.probe.hops.size() <= longest) continue;
    const std::pair gpus(gpu_behind(measured, one.from), gpu_behind(measured, one.to));
    if (gpus.first == none || gpus.second == none) continue;
    ends = gpus;
    longest = one.probe.hops.size();
  }
  return ends;
}

/// For each hop, the ports that a packet may leave by.
using Steps = std::vector<std::vector<PortId>>;

/// Empty unless every hop answered.
Steps traced(const Measured& measured, NodeId from, NodeId to, const std::vector<std::string>& hops) {
  const monitor::ProbePaths& paths = *measured.site->network.probe_paths();
  if (hops.empty() || paths.scatters(measured.index)) return {};
  std::vector<PortId> ports;
  Steps steps;
  for (const auto crossing : paths.between({measured.index, from}, {measured.index, to}, hops)) {
    if (crossing.chance < 1) return {};
    ports.push_back(crossing.port);
    steps.push_back({crossing.port});
  }
  return paths.hops(measured.index, ports) == hops ? steps : Steps();
}

Steps shortest(const Measured& measured, NodeId from, NodeId to) {
  const cluster::Fabric& fabric = measured.fabric;
  const monitor::ProbePaths* paths = measured.site->network.probe_paths();
  const cluster::Routes* routes = paths == nullptr ? nullptr : paths->routes(measured.index);
  std::optional<cluster::Routes> own;
  if (routes == nullptr) routes = &own.emplace(fabric);
  if (from == to || fabric.access_port(from) == none || !routes->reachable(from, to)) return {};
  Steps steps;
  for (std::vector<PortId> step{fabric.access_port(from)}; !step.empty();) {
    std::set<NodeId> reached;
    for (const PortId port : step) reached.insert(fabric.ports()[port].peer);
    reached.erase(to);
    steps.push_back(std::exchange(step, {}));
    for (const NodeId node : reached) {
      for (const auto local : routes->next_ports(node, to))
        step.push_back(fabric.port_ids(node).first + local);
    }
  }
  return steps;
}

Json gpu_json(const Site& site, GpuId gpu) {
  const cluster::ServerId server = site.cluster.server_of_gpu[gpu];
  return {{"server", site.names.server(server).name}, {"gpu", gpu - site.cluster.servers[server].first_gpu}};
}

}  // namespace

Response give_latency(State& state, const Request& request) {
  const auto site = state.site();
  const std::uint32_t index = fabric_of(*site, request);
  const cluster::Fabric& fabric = site->cluster.fabrics[index];
  std::map<NodeId, std::size_t> leaves;
  for (NodeId nic = 0; nic < fabric.first_switch(); ++nic) {
    for (const cluster::Port& port : fabric.ports_of(nic)) leaves[port.peer];
  }
  Json names = Json::array();
  for (auto& [leaf, number] : leaves) {
    number = names.size();
    names.push_back(site->names.owner(index, leaf).name);
  }
  std::map<std::pair<std::size_t, std::size_t>, Pair> pairs;
  for (const auto& [probe, from, to] : sightings(state, *site, index, request)) {
    if (fabric.ports_of(from).empty() || fabric.ports_of(to).empty()) continue;
    Pair& pair = pairs[{leaves[fabric.ports_of(from)[0].peer], leaves[fabric.ports_of(to)[0].peer]}];
    if (probe.rtt_p50_us) pair.medians.push_back(*probe.rtt_p50_us);
    if (probe.rtt_max_us) pair.longest = std::fmax(pair.longest, *probe.rtt_max_us);
    pair.sent += probe.sent;
    pair.lost += probe.lost;
  }
  Json cells = Json::array();
  for (auto& [ends, pair] : pairs) {
    std::ranges::sort(pair.medians);
    const Json median = pair.medians.empty() ? Json() : figure(pair.medians[pair.medians.size() / 2]);
    cells.push_back(
        Json::array({ends.first, ends.second, median, figure(pair.longest), pair.sent, pair.lost}));
  }
  return reply({{"leaves", names}, {"cells", std::move(cells)}});
}

Response give_path(State& state, const Request& request) {
  const Measured measured(state, state.site(), request);
  const Site& site = *measured.site;
  std::vector<Sighting> seen = sightings(state, site, measured.index, request);
  const auto [source, target] = ends_of(measured, request, seen);
  const cluster::IdRange from = site.cluster.nics_of(source, measured.fabric);
  const cluster::IdRange to = site.cluster.nics_of(target, measured.fabric);
  std::erase_if(seen, [&](const Sighting& one) {
    return std::minmax(one.from, one.to) != std::minmax(from.first, to.first);
  });
  std::ranges::stable_sort(seen, std::greater{}, [](const Sighting& one) { return one.probe.span.until; });
  Steps steps;
  Json trace;
  if (from.size() > 0 && to.size() > 0) {
    for (const auto& [probe, sender, receiver] : seen) {
      steps = traced(measured, from.first, to.first, sender == from.first ? probe.hops : probe.hops_back);
      if (steps.empty()) continue;
      trace = {{"source_port", probe.source_port},
               {"sent", probe.sent},
               {"lost", probe.lost},
               {"rtt_us", base::or_null(probe.rtt_p50_us)}};
      break;
    }
    if (steps.empty()) steps = shortest(measured, from.first, to.first);
  }
  Json hops = Json::array();
  for (const std::vector<PortId>& step : steps)
    hops.push_back({{"choices", step.size()}, {"worst", measured.worst(step, 4)}});
  return reply({{"from", gpu_json(site, source)},
                {"to", gpu_json(site, target)},
                {"nvlink", site.cluster.share_nvlink(source, target)},
                {"trace", trace},
                {"hops", hops}});
}

}  // namespace closwright::server
