#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tenancy/verify/walk.hpp"

namespace closwright::tenancy::verify {
namespace {

/// Each function returns whether it has found the path that is looked for, and leaves its steps if so.
class Follower {
 public:
  Follower(Forwarding& forwarding, const Box& packet, PortId goal, bool arrives)
      : forwarding_(forwarding),
        network_(forwarding.network()),
        packet_(packet),
        goal_(goal),
        arrives_(arrives) {}

  std::vector<Step> steps;

  bool enter(PortId id) {
    const Port& port = network_.ports[id];
    if (port.own == nullptr) return lost(place(port), "the port is shut down, or has no config", port.at);
    const Port* goal = goal_ != none ? &network_.ports[goal_] : nullptr;
    const bool bridged =
        goal != nullptr && port.vlan() != 0 && goal->device == port.device && goal->vlan() == port.vlan();
    if (bridged && arrives_) {
      steps.push_back({place(port),
                       fmt::format("is in VLAN {}, where no ACL stops what is not IPv4", port.vlan()),
                       port.at});
      steps.push_back({place(*goal), "is in the same VLAN", goal->at});
      return true;
    }
    if (port.server != none && port.in.empty()) steps.push_back({place(port), "has no ACL", port.at});
    if (!passes(port, port.in)) return !arrives_;
    if (bridged) return leave(goal_);
    return port.table != none ? look_up(port.table) : lost(place(port), "its VLAN has no gateway", port.at);
  }

 private:
  [[nodiscard]] std::string place(const Port& port) const {
    return network_.name_of(port.device) + ' ' + port.name;
  }

  bool lost(std::string where, std::string why, Source at) {
    steps.push_back({std::move(where), std::move(why), at});
    return !arrives_;
  }

  bool passes(const Port& port, const std::vector<const Filter*>& filters) {
    return std::ranges::all_of(filters, [&](const Filter* filter) {
      const Rule rule = filter->decide(packet_);
      steps.push_back({place(port),
                       fmt::format("{} {} it{}", filter->name, rule.permit ? "permits" : "denies",
                                   rule.at == filter->at ? ", since no rule matches" : ""),
                       rule.at});
      return rule.permit;
    });
  }

  bool leave(PortId id) {
    const Port& port = network_.ports[id];
    if (!passes(port, port.out)) return !arrives_;
    if (port.server == none) return enter(port.peer);
    steps.push_back(
        {place(port), id == goal_ ? "delivers it" : "delivers it, which is the wrong port", port.at});
    return (id == goal_) == arrives_;
  }

  bool take(TableId table, const std::string& where, const Route& route) {
    const std::string start = fmt::format("its route to {} ", base::dotted(route.prefix));
    if (route.kind == Route::Kind::port) {
      steps.push_back({where, start + "leads to " + network_.ports[route.to].name, route.at});
      return leave(route.to);
    }
    if (route.kind == Route::Kind::tunnel_end && goal_ == none) {
      steps.push_back({where, "takes the inner packet into whichever VRF it names", route.at});
      return true;
    }
    if (route.kind != Route::Kind::table && route.kind != Route::Kind::tunnel)
      return lost(where, start + "leads to no server", route.at);
    const Table& next = network_.tables[route.to];
    const std::string& there = network_.name_of(next.device);
    if (route.kind == Route::Kind::tunnel) {
      const auto [may, sure] = forwarding_.tunnel(network_.tables[table].device, next.device);
      if (!(arrives_ ? may : sure))
        return lost(where, "its tunnel does not get through to " + there, route.at);
    }
    steps.push_back({where, fmt::format("{}comes from {} on {}", start, next.name, there), route.at});
    return look_up(route.to);
  }

  bool look_up(TableId id) {
    if (!seen_.insert(id).second) return false;
    const Table& table = network_.tables[id];
    const std::string where = network_.name_of(table.device) + (network_.is_main(id) ? "" : ' ' + table.name);
    std::span<const Route> routes;
    std::vector<const Bgp::Session*> hops;
    for (const Nesting::Piece& piece : forwarding_.nesting(id).near(packet_.destination)) {
      if (!network_.is_main(id)) {
        routes = forwarding_.routes(id, piece.owner);
        continue;
      }
      const Forwarding::Zone& zone = forwarding_.zone(piece.owner);
      for (const auto& [device, own] : zone.routes) {
        if (device == id) routes = own;
      }
      if (routes.empty()) hops = forwarding_.next_hops(*zone.flow, id);
    }
    if (routes.empty() && hops.empty())
      return lost(where, "has no route to it",
                  network_.devices[table.device].vrfs.find(table.name)->second.at);
    const auto to_goal = [&](const Route& route) {
      return route.kind == Route::Kind::port && route.to == goal_;
    };
    if (const auto direct = std::ranges::find_if(routes, to_goal); direct != routes.end())
      routes = {direct, 1};
    const std::size_t before = steps.size();
    for (const Route& route : routes) {
      if (take(id, where, route)) return true;
      steps.resize(before);
    }
    for (const Bgp::Session* hop : hops) {
      steps.push_back({where, "BGP leads to " + network_.name_of(hop->peer), {}});
      if (leave(hop->port)) return true;
      steps.resize(before);
    }
    return false;
  }

  Forwarding& forwarding_;
  const Network& network_;
  Box packet_;
  PortId goal_;
  bool arrives_;
  std::set<TableId> seen_;
};

}  // namespace

std::vector<Step> follow(Forwarding& forwarding, PortId from, const Box& packet, PortId to, bool arrives) {
  Follower follower(forwarding, packet, to, arrives);
  if (!follower.enter(from) && !arrives)
    follower.steps.push_back({"the fabric", "sends it round in a loop", {}});
  return std::move(follower.steps);
}

}  // namespace closwright::tenancy::verify
