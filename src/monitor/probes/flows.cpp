#include "monitor/probes/flows.hpp"

#include <algorithm>
#include <tuple>

#include "config/intent.hpp"

namespace closwright::monitor {
namespace {

using Hops = std::vector<std::string>;

bool agree(const Hops& a, const Hops& b) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!a[i].empty() && !b[i].empty() && a[i] != b[i]) return false;
  }
  return true;
}

/// An agent goes on with an old plan for a while after a server has changed its tenant.
bool is_cut_off(const ProbePaths& paths, ProbePaths::Nic from, ProbePaths::Nic to, const Probe& probe) {
  const config::Intent& intent = paths.intent();
  const auto member = [&](ProbePaths::Nic nic) {
    return intent.hosts[paths.graph(nic.fabric).endpoints[nic.node].server].member;
  };
  return probe.lost > 0 && intent.fabrics[from.fabric].isolated &&
         (member(from) != member(to) || member(from) == cluster::none);
}

void fill(Hops& known, const Hops& more) {
  known.resize(std::max(known.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) {
    if (known[i].empty()) known[i] = more[i];
  }
}

}  // namespace

std::vector<ProbePaths::Crossing> ProbeFlow::crossings(const ProbePaths& paths) const {
  std::vector<ProbePaths::Crossing> all = paths.between(from, to, hops);
  const std::vector<ProbePaths::Crossing> back = paths.between(to, from, hops_back);
  all.insert(all.end(), back.begin(), back.end());
  return all;
}

std::vector<ProbeFlow> gather_flows(const ProbePaths& paths, std::span<const Probe> probes) {
  struct Known {
    const Probe* probe = nullptr;
    ProbePaths::Nic from;
    ProbePaths::Nic to;
  };
  std::vector<Known> known;
  known.reserve(probes.size());
  for (const Probe& probe : probes) {
    const auto from = paths.find(probe.from);
    const auto to = paths.find(probe.to);
    if (from && to && from->fabric == to->fabric && !is_cut_off(paths, *from, *to, probe))
      known.push_back({&probe, *from, *to});
  }
  std::ranges::stable_sort(known, {}, [](const Known& each) { return each.probe->span.from; });

  std::vector<std::vector<Span>> running(paths.intent().hosts.size());
  const auto spans_of = [&](ProbePaths::Nic nic) -> std::vector<Span>& {
    return running[paths.graph(nic.fabric).endpoints[nic.node].server];
  };
  for (const Known& each : known) {
    std::vector<Span>& spans = spans_of(each.from);
    if (spans.empty() || spans.back().until < each.probe->span.from) spans.push_back(each.probe->span);
    spans.back().until = std::max(spans.back().until, each.probe->span.until);
  }

  std::vector<ProbeFlow> flows;
  std::map<std::tuple<ProbePaths::Nic, cluster::NodeId, int>, std::size_t> latest;
  for (const auto& [probe, from, to] : known) {
    const Span span = probe->span;
    const auto holds = [&](Span up) { return up.from <= span.from && span.until <= up.until; };
    if (probe->sent == 0 || std::ranges::none_of(spans_of(to), holds)) continue;
    const auto [entry, is_new] = latest.try_emplace({from, to.node, probe->source_port});
    if (is_new ||
        (!paths.scatters(from.fabric) && !(agree(flows[entry->second].hops, probe->hops) &&
                                           agree(flows[entry->second].hops_back, probe->hops_back)))) {
      entry->second = flows.size();
      flows.push_back({from, to});
    }
    ProbeFlow& flow = flows[entry->second];
    if (flow.lost == 0) flow.first_loss = span.from;
    flow.sent += probe->sent;
    flow.lost += probe->lost;
    fill(flow.hops, probe->hops);
    fill(flow.hops_back, probe->hops_back);
  }
  return flows;
}

ProbeCoverage probe_coverage(const ProbePaths& paths, std::span<const Probe> probes) {
  std::vector<std::vector<bool>> crossed(paths.intent().fabrics.size());
  for (std::uint32_t fabric = 0; fabric < crossed.size(); ++fabric) {
    if (paths.routes(fabric) != nullptr) crossed[fabric].resize(paths.graph(fabric).ports().size());
  }
  ProbeCoverage coverage;
  for (const ProbeFlow& flow : gather_flows(paths, probes)) {
    bool guessed = false;
    for (const auto [port, chance] : flow.crossings(paths)) {
      guessed = guessed || chance < 1;
      if (chance == 1) crossed[flow.from.fabric][port] = true;
    }
    ++coverage.flows;
    coverage.guessed += guessed ? 1 : 0;
  }
  for (std::uint32_t fabric = 0; fabric < crossed.size(); ++fabric) {
    for (cluster::PortId port = 0; port < crossed[fabric].size(); ++port) {
      const cluster::PortId reverse = paths.graph(fabric).ports()[port].reverse;
      if (reverse < port) continue;
      ++coverage.links;
      coverage.links_covered += crossed[fabric][port] && crossed[fabric][reverse] ? 1 : 0;
    }
  }
  return coverage;
}

}  // namespace closwright::monitor
