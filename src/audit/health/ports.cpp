#include <fmt/core.h>

#include <algorithm>

#include "audit/health/rules.hpp"
#include "config/intent.hpp"
#include "formats/observed/host/adapters.hpp"

namespace closwright::audit::health {
namespace {

using base::Severity;

struct Port {
  Device device;
  std::string name;
  const formats::Adapter* adapter = nullptr;
  const formats::AdapterPort* state = nullptr;
  base::Location where;
  PlannedPort planned;
};

/// Only by a GUID or a name that the user gave, or where the server has just the planned devices: a guess
/// would take an unused port for a failed one.
PlannedPort plan_of(const Subject& subject, const Port& port, const formats::Adapters& all) {
  if (!port.device.is_server() || subject.intent() == nullptr) return {};
  if (const PlannedPort known = subject.names().port(port.state->guid); known.found()) return known;
  const std::vector<config::Nic>& nics = subject.intent()->hosts[port.device.server].nics;
  const auto nic = std::ranges::find(nics, port.adapter->name, &config::Nic::rdma_device);
  if (nic == nics.end() || port.state->number != 1 ||
      (nic->names_assumed && all.adapters.size() != nics.size()))
    return {};
  return {nic->fabric, subject.cluster->fabrics[nic->fabric].access_port(nic->node)};
}

std::vector<Port> ports_of(const Subject& subject) {
  std::vector<Port> ports;
  std::set<std::pair<std::string, std::string>> taken;
  for (const auto& seen : subject.all<formats::Adapters>()) {
    for (const formats::Adapter& adapter : seen.content->adapters) {
      for (const formats::AdapterPort& state : adapter.ports) {
        const std::string name =
            adapter.ports.size() > 1 ? fmt::format("{}/{}", adapter.name, state.number) : adapter.name;
        if (state.state.empty() || !taken.emplace(seen.device.name, name).second) continue;
        Port& port = ports.emplace_back(
            Port{seen.device, name, &adapter, &state, {seen.observation->where.file, state.line}});
        port.planned = plan_of(subject, port, *seen.content);
      }
    }
  }
  return ports;
}

void check_planned(const Subject& subject, const Port& port, Report& report) {
  const cluster::Fabric& graph = subject.cluster->fabrics[port.planned.fabric];
  const cluster::Link& link = graph.link_of(port.planned.id);
  const bool active = port.state->active();
  const base::Rate rate = active ? port.state->rate.value_or(link.speed) : base::Rate{};
  if (rate >= link.speed) return;
  Finding finding({active ? "port-slow" : "port-down",
                   Severity::error,
                   active ? fmt::format("The port runs at {}, not the planned {}.", base::show(rate),
                                        base::show(link.speed))
                          : fmt::format("The port is planned, and its state is {}.", port.state->state),
                   {port.device.name + ":" + port.name},
                   "Check its cable, the switch's port and, on InfiniBand, the subnet manager."},
                  {port.where});
  finding.effect.links = {
      {port.planned.fabric, graph.ports()[port.planned.id].link, link.a.node, link.b.node, rate}};
  finding.effect.alike = finding.code + base::show(rate);
  report.add(std::move(finding));
}

/// How many ports of a group run at each rate. Those that are not active have none.
using Rates = std::map<base::Rate, int>;

base::Rate rate_of(const Port& port) {
  return port.state->active() ? port.state->rate.value_or(base::Rate{}) : base::Rate{};
}

/// The rate of more than half of them, if they are two or more.
std::optional<base::Rate> usual_of(const Rates& rates) {
  int all = 0;
  for (const auto& [rate, ports] : rates) all += ports;
  for (const auto& [rate, ports] : rates) {
    if (ports >= 2 && 2 * ports > all) return rate;
  }
  return std::nullopt;
}

}  // namespace

void check_ports(const Subject& subject, Tally& tally, Report& report) {
  const std::vector<Port> ports = ports_of(subject);
  // Peers are the ports of one name on all servers, or else the active ones of one kind on a server.
  std::map<std::string, Rates> by_name;
  std::map<std::string, Rates> by_kind;
  const auto kind_of = [](const Port& port) {
    return port.device.name + '\n' + port.adapter->type + port.state->link_layer;
  };
  for (const Port& port : ports) {
    ++by_name[port.name][rate_of(port)];
    if (port.state->active()) ++by_kind[kind_of(port)][rate_of(port)];
  }
  for (const Port& port : ports) {
    const Spot spot{port.device.name, port.name, {port.where}};
    const formats::Adapter& adapter = *port.adapter;
    if (port.state->active() && adapter.pcie_lanes > 0 && adapter.pcie_lanes < adapter.pcie_most_lanes) {
      tally.add({"pcie-narrow", Severity::warning, "pcie",
                 fmt::format("The NIC runs on {} of its {} PCIe lanes.", adapter.pcie_lanes,
                             adapter.pcie_most_lanes),
                 "Reseat it, or move it to a wider slot."},
                spot);
    }
    if (port.planned.found()) {
      check_planned(subject, port, report);
      continue;
    }
    std::optional<base::Rate> usual = usual_of(by_name[port.name]);
    if (!port.state->active()) {
      const bool odd = usual && *usual > base::Rate{};
      tally.add({"port-down", odd ? Severity::warning : Severity::note, "state",
                 odd ? "The port is not active, and is on most other servers." : "The port is not active.",
                 "If it should be, check its cable, the switch's port and the subnet manager."},
                spot);
      continue;
    }
    if (!usual) usual = usual_of(by_kind[kind_of(port)]);
    if (!usual || !port.state->rate || rate_of(port) >= *usual) continue;
    tally.add({"port-slow", Severity::warning, "speed",
               fmt::format("The port runs at {}, and most of its peers at {}.", base::show(rate_of(port)),
                           base::show(*usual)),
               "Check its cable and the switch's port."},
              spot);
  }
  add_check(report, {.what = "states of servers' ports", .checked = std::ssize(ports)});
}

}  // namespace closwright::audit::health
