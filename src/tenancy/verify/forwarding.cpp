#include "tenancy/verify/forwarding.hpp"

#include <algorithm>
#include <tuple>

namespace closwright::tenancy::verify {
namespace {

constexpr int bgp_distance = 20;

/// For each prefix, its routes of the least distance.
std::vector<std::span<const Route>> best_routes(std::vector<Route>& routes) {
  std::ranges::stable_sort(routes, {},
                           [](const Route& route) { return std::pair(route.prefix, route.distance); });
  std::vector<std::span<const Route>> best;
  for (const Route& route : routes) {
    if (best.empty() || best.back().front().prefix != route.prefix) {
      best.emplace_back(&route, 1);
    } else if (best.back().front().distance == route.distance) {
      best.back() = {best.back().data(), best.back().size() + 1};
    }
  }
  return best;
}

bool drops(std::span<const Route> routes) {
  return std::ranges::all_of(routes, [](const Route& route) { return route.kind == Route::Kind::drop; });
}

}  // namespace

Forwarding::Forwarding(Network& network, Doubts& doubts)
    : network_(network), bgp_(network, doubts), crossings_(network.ports.size(), none) {
  add_own_routes(network, doubts);
  add_imported_routes(network, bgp_.islands(), doubts);
  lookups_.reserve(network.tables.size());
  index_main_tables();
  for (Table& table : std::span(network.tables).subspan(network.devices.size())) {
    std::vector<std::span<const Route>> best = best_routes(table.routes);
    std::vector<Prefix> prefixes(best.size());
    std::ranges::transform(best, prefixes.begin(), [](auto routes) { return routes.front().prefix; });
    lookups_.push_back({Nesting(prefixes), std::move(best)});
  }
}

void Forwarding::index_main_tables() {
  std::map<Prefix, Node> nodes;
  for (std::uint32_t id = 0; id < network_.devices.size(); ++id) {
    for (const std::span<const Route> routes : best_routes(network_.tables[id].routes))
      nodes[routes.front().prefix].routes.emplace_back(id, routes);
    for (const Vrf::Network& announced : network_.tables[id].announced) {
      std::vector<std::uint32_t>& origins = nodes[announced.prefix].origins;
      if (origins.empty() || origins.back() != id) origins.push_back(id);
    }
  }
  std::vector<Prefix> prefixes;
  prefixes.reserve(nodes.size());
  nodes_.reserve(nodes.size());
  for (auto& [prefix, node] : nodes) {
    prefixes.push_back(prefix);
    nodes_.emplace_back(std::move(node)).prefix = prefix;
  }
  Nesting& all = lookups_.emplace_back(Lookup{Nesting(prefixes)}).nesting;
  std::erase_if(all.pieces, [&](const Nesting::Piece& piece) { return zone(piece.owner).flow == nullptr; });
}

const Forwarding::Zone& Forwarding::zone(std::uint32_t owner) {
  if (nodes_[owner].zone) return *nodes_[owner].zone;
  Zone& result = nodes_[owner].zone.emplace();
  const std::vector<std::uint32_t>& parent = lookups_.front().nesting.parent;
  bool useful = false;
  for (std::uint32_t at = owner; at != none; at = parent[at])
    useful =
        useful || !std::ranges::all_of(nodes_[at].routes, [](const auto& own) { return drops(own.second); });
  if (!useful) return result;

  std::vector<const Bgp::Spread*> spreads;
  std::map<std::uint32_t, std::span<const Route>> stops;
  for (std::uint32_t at = owner; at != none; at = parent[at]) {
    const Node& node = nodes_[at];
    const std::size_t longer = spreads.size();
    if (!node.origins.empty()) spreads.push_back(&bgp_.spread(node.prefix, node.origins));
    for (const auto& own : node.routes) {
      const auto rivals =
          std::span(spreads).first(own.second.front().distance > bgp_distance ? spreads.size() : longer);
      if (std::ranges::none_of(rivals, [&](const Bgp::Spread* rival) { return rival->learnt[own.first]; }))
        stops.insert(own);
    }
  }
  if (std::ranges::all_of(stops, [](const auto& stop) { return drops(stop.second); })) return result;
  result.routes.assign(stops.begin(), stops.end());
  std::vector<std::uint32_t> devices(stops.size());
  std::ranges::transform(stops, devices.begin(), [](const auto& stop) { return stop.first; });
  result.flow = &flows_.try_emplace({spreads, devices}, Flow{spreads, devices}).first->second;
  return result;
}

std::vector<const Bgp::Session*> Forwarding::next_hops(const Flow& flow, std::uint32_t device) const {
  std::vector<const Bgp::Session*> hops;
  const auto longest =
      std::ranges::find_if(flow.spreads, [&](const Bgp::Spread* each) { return each->learnt[device]; });
  if (longest == flow.spreads.end()) return hops;
  hops.reserve(bgp_.sessions(device).size());
  for (const Bgp::Session& session : bgp_.sessions(device)) {
    if ((*longest)->forward[session.port]) hops.push_back(&session);
  }
  return hops;
}

const std::vector<Forwarding::Exit>& Forwarding::exits(Flow& flow, std::uint32_t device) {
  flow.exits.resize(network_.devices.size());
  if (flow.exits[device]) return *flow.exits[device];
  flow.exits[device].emplace();  // What comes back here is in a loop, and lost.
  if (std::ranges::binary_search(flow.stops, device))
    return *(flow.exits[device] = std::vector{Exit{device}});
  std::vector<Exit> found;
  for (const Bgp::Session* hop : next_hops(flow, device)) {
    const Sets::Id link = crossing(*hop);
    for (const Exit& exit : exits(flow, hop->peer)) {
      const Passage passage{sets_.both(link, exit.passage.may), sets_.both(link, exit.passage.sure)};
      const auto known = std::ranges::find(found, exit.device, &Exit::device);
      if (known == found.end()) {
        found.push_back({exit.device, passage});
      } else {
        known->passage = {sets_.either(known->passage.may, passage.may),
                          sets_.both(known->passage.sure, passage.sure)};
      }
    }
  }
  return *(flow.exits[device] = std::move(found));
}

Sets::Id Forwarding::crossing(const Bgp::Session& session) {
  Sets::Id& known = crossings_[session.port];
  if (known == none)
    known = sets_.both(permitted(network_.ports[session.port].out),
                       permitted(network_.ports[session.peer_port].in));
  return known;
}

Sets::Id Forwarding::permitted(std::span<const Filter* const> filters) {
  Sets::Id result = Sets::all;
  for (const Filter* filter : filters) {
    if (!filters_.contains(filter)) {
      const std::vector<Rule> rules = filter->permitted();
      Boxes boxes(rules.size());
      std::ranges::transform(rules, boxes.begin(), &Rule::box);
      filters_.emplace(filter, sets_.add(std::move(boxes)));
    }
    result = sets_.both(result, filters_.at(filter));
  }
  return result;
}

std::pair<bool, bool> Forwarding::tunnel(std::uint32_t from, std::uint32_t to) {
  const auto [entry, is_new] = tunnels_.try_emplace((std::uint64_t{from} << 32U) | to, false, false);
  if (!is_new) return entry->second;
  const Box outer{.source = {network_.tunnel_ends[from].value_or(0), ~0U},
                  .destination = {network_.tunnel_ends[to].value_or(0), ~0U},
                  .protocol = {udp, udp},
                  .destination_port = {vxlan_port, vxlan_port}};
  for (const Nesting::Piece& piece : nesting(from).near(outer.destination)) {
    for (const Exit& exit : exits(*zone(piece.owner).flow, from)) {
      if (exit.device != to) continue;
      entry->second = {!common({outer}, sets_[exit.passage.may]).empty(),
                       without({outer}, sets_[exit.passage.sure]).empty()};
    }
  }
  return entry->second;
}

}  // namespace closwright::tenancy::verify
