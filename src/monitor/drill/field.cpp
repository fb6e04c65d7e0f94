#include "monitor/drill/field.hpp"

#include <algorithm>
#include <numeric>

#include "audit/names.hpp"
#include "base/text.hpp"
#include "config/target.hpp"
#include "monitor/probes/paths.hpp"
#include "monitor/probes/plan.hpp"

namespace closwright::monitor::drill {
namespace {

/// Empty if the dialect cannot name them.
std::vector<std::string> dialect_names(const config::Fabric& fabric, const config::Switch& box) {
  const config::Target* target =
      config::find_target(description::dialect_names.at(static_cast<std::size_t>(fabric.dialect)));
  if (target == nullptr || target->port_names == nullptr || !target->suits(fabric)) return {};
  try {
    return target->port_names(fabric, box);
  } catch (const base::InputError&) {
    return {};
  }
}

}  // namespace

Field::Field(const Stage& stage) : stage_(&stage) {
  for (const cluster::Server& server : stage.cluster.servers) servers.push_back(server.name);
  for (PortId port = 0; port < stage.fabric.ports().size(); ++port) {
    const NodeId node = stage.fabric.ports()[port].node;
    ports.push_back({stage.cluster.name_of(node, stage.fabric),
                     stage.of_nic(port) ? "mlx5_" + std::to_string(stage.fabric.endpoints[node].nic)
                                        : stage.fabric.label_of(port)});
  }
  try {
    intent_ = config::make_intent(stage.description, stage.cluster);
  } catch (const base::InputError&) {
    return;  // No configs can be made for it, so it has the plan's names and no addresses.
  }
  take_names(*intent_);
  if (intent_->fabrics[stage.index].routed) trace_probes(*intent_);
}

void Field::take_names(const config::Intent& intent) {
  const config::Fabric& fabric = intent.fabrics[stage_->index];
  for (const config::Switch& box : fabric.switches) {
    const std::vector<std::string> names = dialect_names(fabric, box);
    for (std::size_t i = 0; i < box.ports.size(); ++i) {
      const config::SwitchPort& port = box.ports[i];
      ports[port.id].device = box.name;
      if (!names.empty()) ports[port.id].port = names[i];
      if (!port.given.empty()) ports[port.id].port = port.given;
    }
  }
  for (const config::Host& host : intent.hosts) {
    servers[host.server] = host.name;
    for (const config::Nic& nic : host.nics) {
      if (nic.fabric != stage_->index) continue;
      const PortId port = stage_->fabric.access_port(nic.node);
      ports[port].device = host.name;
      if (!nic.rdma_device.empty()) ports[port].port = nic.rdma_device;
    }
  }
}

void Field::trace_probes(const config::Intent& intent) {
  constexpr std::int64_t most_flows = 50'000;  // Beyond these, each pair of NICs has fewer source ports.
  const ProbePaths paths(intent);
  const ProbePlan plan = plan_probes(paths);
  const auto index = static_cast<std::uint32_t>(stage_->index);
  for (const ProbingNic& nic : plan.nics) {
    const std::optional<ProbePaths::Nic> from = paths.find(nic.place);
    if (!from || from->fabric != index) continue;
    const auto source_ports =
        std::clamp<std::int64_t>(nic.source_ports * most_flows / plan.flows(), 1, nic.source_ports);
    for (const ProbeEnd& target : nic.targets) {
      const NodeId to = paths.find(target.place).value().node;
      for (int i = 0; i < source_ports; ++i) {
        const auto port = static_cast<std::uint16_t>(first_source_port + i);
        Route route{{.from = nic.place, .to = target.place, .source_port = port},
                    stage_->routes.path(from->node, to, {nic.address, target.address, port, probe_port})};
        const std::vector<PortId> back =
            stage_->routes.path(to, from->node, {target.address, nic.address, probe_port, port});
        route.probe.hops = paths.hops(index, route.ports);
        route.probe.hops_back = paths.hops(index, back);
        route.ports.insert(route.ports.end(), back.begin(), back.end());
        routes.push_back(std::move(route));
      }
    }
  }
}

std::vector<PortId> Field::ports_at(const std::string& at) const {
  std::vector<PortId> found(ports.size());
  std::iota(found.begin(), found.end(), 0);
  if (at.empty()) return found;
  const audit::Names names(&stage_->cluster, intent_ ? &*intent_ : nullptr);
  const std::size_t colon = at.find(':');
  const audit::Device device = names.device(at.substr(0, colon));
  std::erase_if(found, [&](PortId port) { return !device.planned() || ports[port].device != device.name; });
  if (!found.empty() && colon != std::string::npos) {
    const audit::PlannedPort named = names.port(device, at.substr(colon + 1));
    std::erase_if(found, [&](PortId port) {
      return named != audit::PlannedPort{static_cast<std::uint32_t>(stage_->index), port};
    });
  }
  if (found.empty()) {
    throw base::InputError(
        {"--at"}, base::quote(at) + " is no device or port of fabric " + stage_->fabric.name,
        "Give DEVICE or DEVICE:PORT, such as " + ports.back().device + ":" + ports.back().port + ".");
  }
  return found;
}

}  // namespace closwright::monitor::drill
