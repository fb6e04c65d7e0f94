#include "monitor/probes/paths.hpp"

#include <algorithm>

#include "config/intent.hpp"

namespace closwright::monitor {

using cluster::NodeId;
using cluster::none;
using cluster::PortId;

ProbePaths::ProbePaths(const config::Intent& intent)
    : intent_(&intent), names_(intent.cluster, &intent), fabrics_(intent.fabrics.size()) {
  for (std::uint32_t index = 0; index < fabrics_.size(); ++index) {
    if (!intent.fabrics[index].routed) continue;
    Fabric& own = fabrics_[index];
    own.routes.emplace(graph(index));
    own.places.resize(graph(index).endpoints.size());
    own.far_address.resize(graph(index).ports().size());
    for (const config::Switch& box : intent.fabrics[index].switches) {
      own.hops.emplace(box.loopback, Hop{box.node});
      for (const config::SwitchPort& port : box.ports) {
        if (!port.address) continue;
        const PortId sender = graph(index).ports()[port.id].reverse;
        own.far_address[sender] = port.address->address;
        // Tenants may have the same gateways, and a server's leaf is known anyway.
        if (port.server == none) own.hops.emplace(port.address->address, Hop{box.node, sender});
      }
    }
  }
  for (const config::Host& host : intent.hosts) {
    for (const config::Nic& nic : host.nics) {
      if (routes(nic.fabric) == nullptr) continue;
      const bool unique = !nic.rdma_device.empty() &&
                          std::ranges::count(host.nics, nic.rdma_device, &config::Nic::rdma_device) == 1;
      const Place place{host.name, unique ? nic.rdma_device : nic.interface};
      fabrics_[nic.fabric].places[nic.node] = place;
      nics_.emplace(place, Nic{nic.fabric, nic.node});
    }
  }
}

const cluster::Fabric& ProbePaths::graph(std::uint32_t fabric) const {
  return *intent_->fabrics[fabric].graph;
}

const cluster::Routes* ProbePaths::routes(std::uint32_t fabric) const {
  return fabrics_[fabric].routes ? &*fabrics_[fabric].routes : nullptr;
}

bool ProbePaths::scatters(std::uint32_t fabric) const {
  using enum description::LoadBalancing;
  const description::LoadBalancing kind = intent_->fabrics[fabric].spec->load_balancing;
  return kind == adaptive || kind == spray || kind == flowlet;
}

std::optional<ProbePaths::Nic> ProbePaths::find(const Place& place) const {
  if (const auto found = nics_.find(place); found != nics_.end()) return found->second;
  const audit::Device device = names_.device(place.device);
  if (!device.is_server()) return {};
  const audit::PlannedPort port = names_.port(device, place.port);
  if (!port.found() || routes(port.fabric) == nullptr) return {};
  return Nic{port.fabric, graph(port.fabric).ports()[port.id].node};
}

std::vector<std::string> ProbePaths::hops(std::uint32_t fabric, std::span<const PortId> path) const {
  std::vector<std::string> addresses;
  if (routes(fabric) == nullptr) return addresses;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    const base::Ipv4 address = fabrics_[fabric].far_address[path[i]];
    addresses.push_back(address == 0 ? "" : base::dotted(address));
  }
  return addresses;
}

std::vector<ProbePaths::Crossing> ProbePaths::between(Nic from, Nic to,
                                                      std::span<const std::string> hops) const {
  const Fabric& own = fabrics_[from.fabric];
  if (from.fabric != to.fabric || !own.routes || own.routes->leaf_of(from.node) == none ||
      !own.routes->reachable(from.node, to.node))
    return {};
  std::vector<Hop> seen;
  for (const std::string& text : scatters(from.fabric) ? hops.first(0) : hops) {
    const auto found = own.hops.find(base::parse_ipv4(text).value_or(0));
    if (found != own.hops.end()) seen.push_back(found->second);
  }

  // An unbroken trace stands even where it is no shortest path, as round a link that is down.
  const cluster::Fabric& fabric = graph(from.fabric);
  std::vector<Crossing> path{{fabric.access_port(from.node)}};
  NodeId at = own.routes->leaf_of(from.node);
  for (const Hop hop : seen) {
    if (hop.sender == none || fabric.ports()[hop.sender].node != at) continue;
    path.push_back({hop.sender});
    at = hop.node;
  }
  if (at != own.routes->leaf_of(to.node)) return guess(from, to, seen);
  path.push_back({fabric.ports()[fabric.access_port(to.node)].reverse});
  return path;
}

std::vector<ProbePaths::Crossing> ProbePaths::guess(Nic from, Nic to, const std::vector<Hop>& seen) const {
  const cluster::Fabric& fabric = graph(from.fabric);
  const auto peer = [&](const Crossing& crossing) { return fabric.ports()[crossing.port].peer; };
  const auto narrow = [](std::vector<Crossing>& step, const auto& fits) {
    if (std::ranges::any_of(step, fits)) std::erase_if(step, std::not_fn(fits));
  };
  using Chances = std::unordered_map<NodeId, double>;

  // Each switch splits evenly among its next hops, and a hop that answered rules out the others of its step.
  std::vector<std::vector<Crossing>> steps{{{fabric.access_port(from.node)}}};
  std::vector<Chances> arriving;
  while (!steps.back().empty()) {
    Chances& reached = arriving.emplace_back();
    std::vector<NodeId> nodes;
    for (const Crossing& crossing : steps.back()) {
      const auto [entry, is_new] = reached.try_emplace(peer(crossing));
      entry->second += crossing.chance;
      if (is_new && entry->first != to.node) nodes.push_back(entry->first);
    }
    std::vector<Crossing>& step = steps.emplace_back();
    for (const NodeId node : nodes) {
      const auto choices = routes(from.fabric)->next_ports(node, to.node);
      const double each = reached[node] / static_cast<double>(choices.size());
      for (const auto local : choices) step.push_back({fabric.port_ids(node).first + local, each});
    }
    for (const Hop hop : seen) {
      narrow(step, [&](const Crossing& crossing) { return peer(crossing) == hop.node; });
      narrow(step, [&](const Crossing& crossing) { return crossing.port == hop.sender; });
    }
  }

  // Going back from the end leaves only the ways that pass every such hop.
  double total = 0;
  for (Chances& reached : arriving) total += reached[to.node];
  std::vector<Crossing> path;
  Chances later;
  for (std::size_t i = arriving.size(); i-- > 0;) {
    later[to.node] = arriving[i][to.node] / total;
    Chances earlier;
    for (const Crossing& crossing : steps[i]) {
      const double chance = later[peer(crossing)] * crossing.chance / arriving[i][peer(crossing)];
      if (chance == 0) continue;
      earlier[fabric.ports()[crossing.port].node] += chance;
      path.push_back({crossing.port, chance > 1 - 1e-9 ? 1 : chance});
    }
    later = std::move(earlier);
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace closwright::monitor
