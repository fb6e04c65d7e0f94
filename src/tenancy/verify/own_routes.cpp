#include <algorithm>
#include <unordered_map>

#include "tenancy/verify/network.hpp"

namespace closwright::tenancy::verify {
namespace {

using Kind = Route::Kind;
constexpr std::uint8_t aggregate_distance = 200;

class Builder {
 public:
  Builder(Network& network, std::uint32_t id) : network_(network), id_(id), device_(network.devices[id]) {
    for (PortId port = network.first_port[id]; port < network.first_port[id + 1]; ++port) {
      if (network.ports[port].routed != nullptr) ports_[network.ports[port].routed].push_back(port);
    }
  }

  void build(Doubts& doubts) {
    for (const auto& [name, interface] : device_.interfaces) {
      if (!interface.down) add_connected(interface);
    }
    for (const auto& [name, vrf] : device_.vrfs) {
      for (const StaticRoute& route : vrf.routes) add_static(name, route);
      announce(vrf, table(name), doubts);
    }
  }

 private:
  Table& table(const std::string& name) { return network_.tables[network_.table_ids[id_].at(name)]; }

  void add_connected(const Interface& interface) {
    std::vector<Route>& routes = table(interface.vrf.name).routes;
    const Source at = interface.vrf.at.file != 0 ? interface.vrf.at : interface.at;
    for (const Prefix address : interface.addresses) {
      const std::size_t before = routes.size();
      for (const PortId id : ports_[&interface]) {
        const Port& port = network_.ports[id];
        if (port.server == none || address.length == 32) continue;
        routes.push_back({address.network(), Kind::port, Origin::connected, 0, id, at});
        if (interface.host_routes && !port.standby && port.addresses.front().mask == ~0U)
          routes.push_back({{port.addresses.front().value, 32}, Kind::port, Origin::host, 0, id, at});
      }
      const bool ends = network_.tunnel_ends[id_] == address.address && interface.vrf.name == main_vrf;
      if (routes.size() > before || ends)
        routes.push_back(
            {{address.address, 32}, ends ? Kind::tunnel_end : Kind::drop, Origin::other, 0, 0, at});
      if (routes.size() == before || ends)
        routes.push_back({address.network(), Kind::drop, Origin::connected, 0, 0, at});
    }
  }

  void add_static(const std::string& vrf, const StaticRoute& given) {
    std::vector<Route>& routes = table(vrf).routes;
    const auto add = [&](Kind kind, std::uint32_t to) {
      routes.push_back(
          {given.prefix, kind, Origin::fixed, static_cast<std::uint8_t>(given.distance), to, given.at});
    };
    const std::string& next_vrf = given.vrf.empty() ? vrf : given.vrf;
    const auto other = network_.table_ids[id_].find(given.interface.empty() ? next_vrf : given.interface);
    if (given.drop || (!given.next_hop && other != network_.table_ids[id_].end())) {
      add(given.drop ? Kind::drop : Kind::table, given.drop ? 0 : other->second);
      return;
    }
    const auto way = std::ranges::find_if(device_.interfaces, [&](const auto& entry) {
      if (!given.interface.empty()) return entry.first == given.interface;
      return given.next_hop && entry.second.vrf.name == next_vrf &&
             std::ranges::any_of(entry.second.addresses,
                                 [&](Prefix own) { return own.contains(*given.next_hop); });
    });
    if (way != device_.interfaces.end() && way->second.down) return;
    if (way == device_.interfaces.end() || ports_[&way->second].empty()) {
      add(way != device_.interfaces.end() && way->second.management ? Kind::drop : Kind::outside, 0);
      return;
    }
    for (const PortId port : ports_[&way->second]) add(Kind::port, port);
  }

  void announce(const Vrf& vrf, Table& own, Doubts& doubts) const {
    for (const Vrf::Network& network : vrf.networks) {
      if (std::ranges::count(own.routes, network.prefix, &Route::prefix) > 0)
        own.announced.push_back(network);
    }
    for (const auto& [origin, how] : vrf.redistributed) {
      if (!how.on) continue;
      device_.check_map(how.map, doubts);
      for (const Route& route : own.routes) {
        if (route.origin == origin && device_.passes(how.map, route.prefix))
          own.announced.push_back({route.prefix, route.at});
      }
    }
    for (const Vrf::Network& aggregate : vrf.aggregates) {
      const Prefix whole = aggregate.prefix.network();
      std::erase_if(own.announced, [&](const Vrf::Network& part) {
        return aggregate.summary_only && part.prefix.length > whole.length &&
               whole.contains(part.prefix.address);
      });
      own.announced.push_back({whole, aggregate.at});
      own.routes.push_back({whole, Kind::drop, Origin::other, aggregate_distance, 0, aggregate.at});
    }
  }

  Network& network_;
  std::uint32_t id_;
  const Device& device_;
  std::unordered_map<const Interface*, std::vector<PortId>> ports_;
};

}  // namespace

void add_own_routes(Network& network, Doubts& doubts) {
  for (std::uint32_t id = 0; id < network.devices.size(); ++id) Builder(network, id).build(doubts);
}

}  // namespace closwright::tenancy::verify
