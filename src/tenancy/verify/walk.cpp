#include "tenancy/verify/walk.hpp"

#include <algorithm>
#include <set>

namespace closwright::tenancy::verify {
namespace {

class Walk {
 public:
  Walk(Forwarding& forwarding, Doubts& doubts)
      : forwarding_(forwarding), network_(forwarding.network()), doubts_(doubts) {}

  std::vector<Parcel> arrived;

  void look_up(TableId table, const Parcel& parcel, int depth) {
    // Short ways cannot loop, and are nearly all.
    if (depth > 2 && !seen_.emplace(table, parcel.box, parcel.sure).second) return;
    if (seen_.size() > 1'000'000 || depth > 255) throw TooIntricate();
    for (const Nesting::Piece& piece : forwarding_.nesting(table).near(parcel.box.destination)) {
      const Pattern addresses = Pattern::of(piece.prefix);
      if (!addresses.meets(parcel.box.destination)) continue;
      Parcel part = parcel;
      part.box.destination.value |= addresses.value;
      part.box.destination.mask |= addresses.mask;
      if (!network_.is_main(table)) {
        take(network_.tables[table].device, forwarding_.routes(table, piece.owner), part, depth);
        continue;
      }
      const Forwarding::Zone& zone = forwarding_.zone(piece.owner);
      for (const Forwarding::Exit& exit : forwarding_.exits(*zone.flow, table)) {
        const auto stop =
            std::ranges::lower_bound(zone.routes, exit.device, {}, [](const auto& own) { return own.first; });
        pass(exit.passage, part, [&](const Parcel& left) { take(exit.device, stop->second, left, depth); });
      }
    }
  }

  /// Frames that are not IPv4 pass inside a VLAN whatever its ACLs say.
  void bridge(PortId from, std::span<const Rule> packets, const Box& scope) {
    const Port& port = network_.ports[from];
    for (PortId id = network_.first_port[port.device]; id < network_.first_port[port.device + 1]; ++id) {
      const Port& other = network_.ports[id];
      if (other.vlan() != port.vlan() || other.server == none) continue;
      arrived.push_back({scope, false, other.at, other.at, id});
      for (const Rule& rule : packets) {
        if (rule.box.meets(scope)) leave(id, {common(rule.box, scope), true, other.at, other.at}, 0);
      }
    }
  }

 private:
  template <class Next>
  void pass(Passage passage, const Parcel& parcel, const Next& next) {
    const auto through = [&](Sets::Id set, bool sure) {
      for (const Box& box : forwarding_.sets()[set]) {
        if (box.meets(parcel.box)) next(Parcel{common(box, parcel.box), sure, parcel.rule, parcel.route});
      }
    };
    if (passage.sure == Sets::all) {
      next(parcel);
      return;
    }
    through(passage.may, parcel.sure && passage.may == passage.sure);
    if (parcel.sure && passage.may != passage.sure) through(passage.sure, true);
  }

  void leave(PortId id, const Parcel& parcel, int depth) {
    const Port& port = network_.ports[id];
    const Sets::Id out = forwarding_.permitted(port.out);
    pass({out, out}, parcel, [&](const Parcel& left) {
      if (port.server != none) {
        arrived.emplace_back(left).port = id;
        return;
      }
      const Port& far = network_.ports[port.peer];
      const Sets::Id in = forwarding_.permitted(far.in);
      if (far.table != none)
        pass({in, in}, left, [&](const Parcel& entered) { look_up(far.table, entered, depth + 3); });
    });
  }

  void take(std::uint32_t device, std::span<const Route> routes, Parcel parcel, int depth) {
    const bool first = parcel.route.file == 0;
    for (const Route& route : routes) {
      if (first) parcel.route = route.at;
      if (route.kind == Route::Kind::port) {
        leave(route.to, parcel, depth);
      } else if (route.kind == Route::Kind::table) {
        look_up(route.to, parcel, depth + 1);
      } else if (route.kind == Route::Kind::tunnel) {
        const auto [may, sure] = forwarding_.tunnel(device, network_.tables[route.to].device);
        if (may) look_up(route.to, {parcel.box, parcel.sure && sure, parcel.rule, parcel.route}, depth + 1);
      } else if (route.kind == Route::Kind::tunnel_end) {
        const Box vxlan{.protocol = {udp, udp}, .destination_port = {vxlan_port, vxlan_port}};
        if (parcel.box.meets(vxlan))
          arrived.push_back({common(parcel.box, vxlan), false, parcel.rule, parcel.route});
      } else if (route.kind == Route::Kind::outside && outside_.insert(route.at).second) {
        doubts_.push_back({"Servers can send to a next hop that no planned cable leads to",
                           base::dotted(route.prefix), route.at});
      }
    }
  }

  Forwarding& forwarding_;
  const Network& network_;
  Doubts& doubts_;
  std::set<std::tuple<TableId, Box, bool>> seen_;
  std::set<Source> outside_;
};

}  // namespace

std::vector<Rule> admitted(Forwarding& forwarding, const Port& port) {
  if (port.own == nullptr) return {};
  if (port.in.empty()) return {{0, {}, true, port.at}};
  std::vector<Rule> first = port.in.front()->permitted();
  if (port.in.size() == 1) return first;
  const Boxes& others = forwarding.sets()[forwarding.permitted(std::span(port.in).subspan(1))];
  std::vector<Rule> rules;
  for (const Rule& rule : first) {
    for (const Box& box : common({rule.box}, others)) rules.push_back({0, box, true, rule.at});
  }
  return rules;
}

std::vector<Parcel> send(Forwarding& forwarding, PortId port, std::span<const Rule> packets, const Box& scope,
                         Doubts& doubts) {
  Walk walk(forwarding, doubts);
  const Port& entry = forwarding.network().ports[port];
  if (entry.vlan() != 0) walk.bridge(port, packets, scope);
  for (const Rule& rule : packets) {
    if (entry.table != none && rule.box.meets(scope))
      walk.look_up(entry.table, {common(rule.box, scope), true, rule.at}, 0);
  }
  return std::move(walk.arrived);
}

}  // namespace closwright::tenancy::verify
