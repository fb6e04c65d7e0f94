#include <algorithm>
#include <array>
#include <map>

#include "config/addresses/layout.hpp"
#include "config/steps.hpp"
#include "description/topology.hpp"

namespace closwright::config {
namespace {

constexpr std::uint64_t tier_parts = 4;

/// By switch, its number in its site and tier. Planes and separate rails take turns, since each grows by
/// itself.
std::vector<std::uint64_t> ordinals_of(const Fabric& fabric) {
  const cluster::Fabric& graph = *fabric.graph;
  const std::vector<std::uint32_t> components = components_of(fabric);
  std::map<std::array<std::uint32_t, 3>, std::uint64_t> counts;
  std::vector<std::uint64_t> ordinals;
  ordinals.reserve(fabric.switches.size());
  for (const Switch& box : fabric.switches) {
    const std::uint32_t first = components[box.node];
    const std::uint32_t part = graph.is_switch(first) ? 0 : graph.endpoints[first].part;
    const cluster::Switch& planned = graph.switch_at(box.node);
    const bool gateway = planned.role == cluster::Role::gateway;
    ordinals.push_back(
        (counts[{planned.site, part, gateway ? none : static_cast<std::uint32_t>(box.tier)}]++ *
         graph.design.parts) +
        part);
  }
  return ordinals;
}

/// A part of the pool for each site and tier, and in it a place for each switch. Gateways have the last
/// tier's.
std::uint64_t place_of(const cluster::Switch& planned, std::uint64_t ordinal, const Pool& pool) {
  const std::uint64_t tier = planned.role == cluster::Role::gateway
                                 ? tier_parts - 1
                                 : std::min(static_cast<std::uint64_t>(planned.tier), tier_parts - 1);
  const std::uint64_t part = tier_parts * planned.site + tier;
  return (part * (pool.capacity / (site_parts * tier_parts))) + ordinal + 1;
}

bool give_loopbacks(Fabric& fabric, const Pool& pool, const std::vector<std::uint64_t>& ordinals,
                    Ledger& ledger) {
  std::vector<Request> requests;
  requests.reserve(ordinals.size());
  for (const Switch& box : fabric.switches)
    requests.push_back({{{fabric.name, "loopback", box.planned}},
                        place_of(fabric.graph->switch_at(box.node), ordinals[requests.size()], pool)});
  const Allocation allocation = allocate(pool, requests, ledger);
  for (std::size_t i = 0; i < requests.size(); ++i) fabric.switches[i].loopback = allocation.starts[i];
  return allocation.crowded;
}

bool give_asns(Fabric& fabric, const Pool& pool, const std::vector<std::uint64_t>& ordinals, Ledger& ledger) {
  std::vector<Request> requests;
  std::vector<std::size_t> request_of;
  request_of.reserve(ordinals.size());
  std::map<std::array<std::uint32_t, 3>, std::size_t> shared;
  for (const Switch& box : fabric.switches) {
    const cluster::Switch& planned = fabric.graph->switch_at(box.node);
    const bool shares = shares_asn(fabric, box);
    const std::uint32_t pod = box.tier == 1 ? planned.group : 0;
    const std::size_t index =
        shares
            ? shared.try_emplace({planned.site, static_cast<std::uint32_t>(box.tier), pod}, requests.size())
                  .first->second
            : requests.size();
    if (index == requests.size())
      requests.push_back({{}, place_of(planned, shares ? pod : ordinals[request_of.size()], pool)});
    requests[index].holders.push_back({fabric.name, "asn", box.planned});
    request_of.push_back(index);
  }
  const Allocation allocation = allocate(pool, requests, ledger);
  for (std::size_t i = 0; i < request_of.size(); ++i)
    fabric.switches[i].asn = allocation.starts[request_of[i]];
  return allocation.crowded;
}

/// A link's network belongs to the port at its lower end, which keeps it when the cable's other end moves.
bool give_links(Fabric& fabric, const Pool& pool, const std::vector<std::uint64_t>& ordinals,
                Ledger& ledger) {
  const Slots slots(fabric);
  std::vector<Request> requests;
  std::vector<std::pair<Switch*, SwitchPort*>> owners;
  for (std::uint32_t i = 0; i < fabric.switches.size(); ++i) {
    Switch& box = fabric.switches[i];
    const cluster::Switch& planned = fabric.graph->switch_at(box.node);
    const bool gateway = planned.role == cluster::Role::gateway;
    const std::uint64_t blocks = pool.capacity / slots.per_switch();
    // Only the two lowest tiers have links that lead up. Gateways count down from the end of their site's
    // part.
    const std::uint64_t block =
        gateway ? ((planned.site + 1U) * (blocks / site_parts)) + blocks - 1 - ordinals[i]
                : (planned.site * (blocks / site_parts)) + (2 * ordinals[i]) + (box.tier == 0 ? 0 : 1);
    for (SwitchPort& port : box.ports) {
      if (port.peer_switch == none) continue;
      const Switch& peer = fabric.switches[port.peer_switch];
      if (std::pair(peer.tier, port.peer_switch) <= std::pair(box.tier, i)) continue;
      requests.push_back({{{fabric.name, "link", box.planned, port.label},
                           {fabric.name, "link", peer.planned, port.peer_label}},
                          (block * slots.per_switch()) + slots.of(port)});
      owners.emplace_back(&box, &port);
    }
  }
  const Allocation allocation = allocate(pool, requests, ledger);
  for (std::size_t i = 0; i < owners.size(); ++i) {
    const auto [box, port] = owners[i];
    Switch& peer = fabric.switches[port->peer_switch];
    SwitchPort& far = peer.ports[port->peer_port];
    const Ipv4 start = allocation.starts[i];
    port->address = Prefix{start + 1, 31};
    far.address = Prefix{start, 31};
    port->peer_address = start;
    far.peer_address = start + 1;
    port->peer_asn = peer.asn;
    far.peer_asn = box->asn;
  }
  return allocation.crowded;
}

/// The ways up or across, or those down into one pod or to one leaf.
int most_paths(const Fabric& fabric) {
  int most = 1;
  for (const Switch& box : fabric.switches) {
    std::map<std::uint32_t, int> counts;
    for (const SwitchPort& port : box.ports) {
      if (port.peer_switch == none) continue;
      const cluster::Switch& peer = fabric.graph->switches[port.peer_switch];
      const std::uint32_t below = peer.tier == 0 && shares_asn(fabric, box) ? port.peer_switch : peer.group;
      most = std::max(most, ++counts[peer.tier >= box.tier ? none : below]);
    }
  }
  return most;
}

}  // namespace

bool shares_asn(const Fabric& fabric, const Switch& box) {
  return std::holds_alternative<description::Tree>(fabric.spec->topology->kind) && box.tier > 0 &&
         fabric.graph->switch_at(box.node).role != cluster::Role::gateway;
}

bool address_switches(Fabric& fabric, const FabricPools& pools, Ledger& ledger) {
  const std::vector<std::uint64_t> ordinals = ordinals_of(fabric);
  Pool asns = pool_of(fabric, "asns", {}, 1);
  asns.first = pools.asns.first;
  asns.capacity = std::uint64_t{pools.asns.last} - pools.asns.first + 1;
  asns.numbers = true;
  const bool loopbacks =
      give_loopbacks(fabric, pool_of(fabric, "loopbacks", pools.loopbacks, 1), ordinals, ledger);
  const bool numbers = give_asns(fabric, asns, ordinals, ledger);
  const bool links = give_links(fabric, pool_of(fabric, "links", pools.links, 2), ordinals, ledger);
  fabric.paths = most_paths(fabric);
  return loopbacks || numbers || links;
}

}  // namespace closwright::config
