#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <set>

#include "base/disjoint_sets.hpp"
#include "base/text.hpp"
#include "config/steps.hpp"
#include "description/parts.hpp"
#include "topology/kinds.hpp"
#include "topology/models.hpp"

namespace closwright::config {
namespace {

using description::Dialect;

struct Position {
  int number = 0;
  std::optional<int> part;
};

/// "17", "17s1", and Cumulus's "swp17s1".
std::optional<Position> position_of(std::string_view label) {
  if (label.starts_with("swp")) label.remove_prefix(3);
  const char* const end = label.data() + label.size();
  unsigned number = 0;
  const auto first = std::from_chars(label.data(), label.data() + label.size(), number);
  if (first.ec != std::errc{} || number > 8 * base::limits::ports_per_switch) return {};
  if (first.ptr == end) return Position{static_cast<int>(number)};
  if (end - first.ptr != 2 || *first.ptr != 's' || first.ptr[1] < '0' || first.ptr[1] > '7') return {};
  return Position{static_cast<int>(number), first.ptr[1] - '0'};
}

/// Places the ports by their labels, if those fit the box.
bool place_by_label(Switch& box) {
  const int origin = std::ranges::count(box.ports, "0", &SwitchPort::label) > 0 ? 0 : 1;
  std::set<std::pair<int, int>> taken;
  std::map<int, int> splits;
  for (SwitchPort& port : box.ports) {
    const std::optional<Position> position = position_of(port.label);
    if (!position) return false;
    port.number = position->number + 1 - origin;
    port.part = position->part.value_or(0);
    if (port.number < 1 || port.number > box.model->ports || !taken.emplace(port.number, port.part).second)
      return false;
    const int needed = static_cast<int>(std::bit_ceil(static_cast<unsigned>(port.part) + 1));
    int& split = splits[port.number];
    split = std::max({split, needed, position->part ? topology::lanes_of(*box.model, port.speed) : 1});
  }
  for (SwitchPort& port : box.ports) port.split = splits[port.number];
  return true;
}

/// For labels that are a device's own names, or that hide breakouts: in their order, broken out only if need
/// be.
void place_in_order(Switch& box) {
  std::ranges::sort(box.ports, {}, [](const SwitchPort& port) {
    return std::pair(port.label.size(), std::string_view(port.label));
  });
  const bool crowded = std::ssize(box.ports) > box.model->ports;
  const SwitchPort* previous = nullptr;
  for (SwitchPort& port : box.ports) {
    port.split = crowded ? topology::lanes_of(*box.model, port.speed) : 1;
    const bool joins =
        previous != nullptr && previous->speed == port.speed && previous->part + 1 < port.split;
    port.number = (previous == nullptr ? 0 : previous->number) + (joins ? 0 : 1);
    port.part = joins ? previous->part + 1 : 0;
    previous = &port;
  }
}

base::Length length_of(const cluster::Link& link) {
  return link.length.value_or(
      base::Length{base::to_seconds(link.delay) / base::to_seconds(cluster::delay_of({1e6})) * 1e6});
}

Switch make_switch(const Intent& intent, const Fabric& fabric, cluster::NodeId node) {
  const cluster::Fabric& graph = *fabric.graph;
  const cluster::Switch& planned = graph.switch_at(node);
  Switch box;
  box.name = box.planned = planned.name;
  box.node = node;
  box.tier = planned.tier;
  box.model = &topology::model_of(*fabric.spec, planned);
  const cluster::IdRange ids = graph.port_ids(node);
  box.ports.reserve(ids.size());
  for (cluster::PortId id = ids.first; id < ids.end; ++id) {
    const cluster::Port& hop = graph.ports()[id];
    const cluster::Link& link = graph.links[hop.link];
    SwitchPort& port = box.ports.emplace_back(
        SwitchPort{.id = id, .label = graph.label_of(id), .speed = link.speed, .cable = length_of(link)});
    port.peer_label = graph.label_of(hop.reverse);
    if (port.label.starts_with("swp") || !position_of(port.label)) port.given = port.label;
    if (graph.is_switch(hop.peer)) {
      port.peer_switch = hop.peer - graph.first_switch();
      port.macsec = fabric.settings->macsec && graph.switch_at(hop.peer).site != planned.site;
    } else {
      port.server = graph.endpoints[hop.peer].server;
      port.cap = graph.endpoints[hop.peer].cap;
    }
    port.peer = intent.cluster->name_of(hop.peer, graph);
  }
  if (!place_by_label(box)) place_in_order(box);
  std::ranges::sort(box.ports, {}, [](const SwitchPort& port) { return std::pair(port.number, port.part); });
  return box;
}

Dialect usual_dialect(const description::Description& description, const description::Switch& model) {
  const std::string vendor =
      base::lower(description.parts->facts(topology::part_name(model)).vendor.value_or(""));
  if (vendor == "nvidia") return Dialect::cumulus;
  if (vendor == "huawei") return Dialect::huawei;
  if (vendor == "arista") return Dialect::eos;
  return vendor == "h3c" ? Dialect::h3c : Dialect::sonic;
}

/// Adds the NICs of one fabric to their hosts. `index_of` gives a port's place among its switch's.
void add_nics(Intent& intent, std::uint32_t index, const std::vector<std::uint32_t>& index_of) {
  const Fabric& fabric = intent.fabrics[index];
  const cluster::Fabric& graph = *fabric.graph;
  const bool bonds = fabric.spec->bond == description::Bond::active_backup && !fabric.infiniband;
  for (cluster::NodeId node = 0; node < graph.first_switch(); ++node) {
    const cluster::PortId id = graph.access_port(node);
    if (id == none) continue;
    const cluster::Endpoint& endpoint = graph.endpoints[node];
    const cluster::Port& hop = graph.ports()[id];
    Nic nic{.fabric = index,
            .node = node,
            .label = graph.label_of(id),
            .rail = bonds ? endpoint.nic / 2 : endpoint.nic,
            .speed = graph.link_of(id).speed,
            .cable = length_of(graph.link_of(id)),
            .cap = endpoint.cap};
    if (graph.is_switch(hop.peer)) {
      nic.leaf = hop.peer - graph.first_switch();
      nic.leaf_port = index_of[hop.reverse];
    }
    if (bonds && endpoint.mate != none && graph.access_port(endpoint.mate) != none) {
      nic.bond = fmt::format("bond{}r{}", index, nic.rail);
      nic.standby = endpoint.standby;
    }
    intent.hosts[endpoint.server].nics.push_back(std::move(nic));
  }
}

void add_fabric(Intent& intent, std::uint32_t index) {
  const description::Description& description = *intent.description;
  const description::Fabric& spec = description.fabrics[index];
  Fabric& fabric = intent.fabrics.emplace_back(
      Fabric{spec.name, &spec, &description.configuration->fabrics[index], &intent.cluster->fabrics[index]});
  fabric.dialect = fabric.settings->dialect.value_or(usual_dialect(description, spec.switch_model));
  fabric.infiniband = spec.transport == description::Transport::infiniband;
  fabric.routed = !fabric.infiniband && !is_scheduled(spec.transport);
  fabric.isolated =
      !intent.policy.members.empty() && fabric.settings->isolation != description::Isolation::none;
  fabric.overlay =
      fabric.isolated && fabric.routed && fabric.settings->isolation == description::Isolation::vrf;

  const cluster::Fabric& graph = *fabric.graph;
  std::vector<std::uint32_t> index_of(graph.ports().size());
  fabric.switches.reserve(graph.switches.size());
  for (cluster::NodeId node = graph.first_switch(); node < graph.node_count(); ++node) {
    const Switch& box = fabric.switches.emplace_back(make_switch(intent, fabric, node));
    for (std::uint32_t i = 0; i < box.ports.size(); ++i) index_of[box.ports[i].id] = i;
  }
  for (Switch& box : fabric.switches) {
    for (SwitchPort& port : box.ports) {
      if (port.peer_switch != none) port.peer_port = index_of[graph.ports()[port.id].reverse];
    }
  }
  add_nics(intent, index, index_of);
}

}  // namespace

void add_devices(Intent& intent) {
  const cluster::Cluster& cluster = *intent.cluster;
  intent.hosts.resize(cluster.servers.size());
  for (cluster::ServerId server = 0; server < cluster.servers.size(); ++server) {
    Host& host = intent.hosts[server];
    host.name = host.planned = cluster.servers[server].name;
    host.server = server;
    host.group = &intent.description->servers[cluster.servers[server].kind];
    if (!intent.policy.members.empty()) host.member = intent.policy.owner[server];
  }
  intent.fabrics.reserve(cluster.fabrics.size());
  for (std::uint32_t index = 0; index < cluster.fabrics.size(); ++index) add_fabric(intent, index);
}

std::vector<std::uint32_t> components_of(const Fabric& fabric, bool usable) {
  base::DisjointSets<cluster::NodeId> sets(fabric.graph->node_count());
  for (const Switch& box : fabric.switches) {
    for (const SwitchPort& port : box.ports) {
      if (!usable || !port.drained) sets.join_under_lowest(box.node, fabric.graph->ports()[port.id].peer);
    }
  }
  std::vector<std::uint32_t> root(fabric.graph->node_count());
  for (cluster::NodeId node = 0; node < root.size(); ++node) root[node] = sets.find(node);
  return root;
}

}  // namespace closwright::config
