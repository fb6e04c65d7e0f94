#include "monitor/drill/field.hpp"

#include <algorithm>
#include <numeric>

#include "audit/names.hpp"
#include "base/text.hpp"
#include "config/target.hpp"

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

Field::Field(const Stage& stage) : stage_(&stage), addresses_(stage.fabric.ports().size()) {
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
  if (intent_->fabrics[stage.index].routed) plan_probes();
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
      if (port.address) addresses_[port.id] = base::dotted(port.address->address);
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

void Field::plan_probes() {
  constexpr int wanted = 3;  // Probes on each direction of a link, so that those that fail meet in one link.
  constexpr int tries_for_each = 8;
  const Stage& stage = *stage_;
  base::Random random(0, "drill probes");
  std::vector<int> covered(ports.size());
  for (std::size_t i = 0; i < tries_for_each * ports.size(); ++i) {
    const auto from = static_cast<NodeId>(i % stage.fabric.endpoints.size());
    const auto to = static_cast<NodeId>(random.below(stage.fabric.endpoints.size()));
    if (stage.fabric.endpoints[from].server == stage.fabric.endpoints[to].server) continue;
    const workload::Transfer probe = stage.connect(from, to, 0, random);
    const std::vector<PortId> there = stage.routes.path(from, to, workload::forward_key(probe, stage.fabric));
    const std::vector<PortId> back = stage.routes.path(to, from, workload::backward_key(probe, stage.fabric));
    Route route{.ports = there};
    route.ports.insert(route.ports.end(), back.begin(), back.end());
    if (std::ranges::all_of(route.ports, [&](PortId port) { return covered[port] >= wanted; })) continue;
    for (const PortId port : route.ports) ++covered[port];
    route.probe = {.from = ports[there.front()], .to = ports[back.front()], .source_port = probe.source_port};
    for (std::size_t hop = 0; hop + 1 < there.size(); ++hop) {
      route.probe.hops.push_back(addresses_[stage.reverse(there[hop])]);
    }
    for (std::size_t hop = 0; hop + 1 < back.size(); ++hop) {
      route.probe.hops_back.push_back(addresses_[stage.reverse(back[hop])]);
    }
    routes.push_back(std::move(route));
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
