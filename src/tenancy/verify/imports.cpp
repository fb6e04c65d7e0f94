#include <algorithm>
#include <set>
#include <unordered_map>

#include "tenancy/verify/network.hpp"

namespace closwright::tenancy::verify {
namespace {

using Kind = Route::Kind;

/// A route from a VRF of the same switch has the shorter AS path.
constexpr std::uint8_t local_distance = 19;
constexpr std::uint8_t remote_distance = 20;

class Importer {
 public:
  Importer(Network& network, std::span<const std::uint32_t> island, Doubts& doubts)
      : network_(network), island_(island), doubts_(doubts), offered_(network.tables.size()) {}

  void run() {
    for (const auto& device : network_.devices) check(device);
    for (TableId id = 0; id < network_.tables.size(); ++id) leak(id);
    for (TableId id = 0; id < network_.tables.size(); ++id) publish(id);
    for (TableId id = 0; id < network_.tables.size(); ++id) learn(id);
    for (TableId id = 0; id < network_.tables.size(); ++id) leak_learnt(id);
    for (TableId id = 0; id < network_.devices.size(); ++id) network_.tables[id].announced = offered_[id];
  }

 private:
  [[nodiscard]] const Device& device_of(TableId id) const {
    return network_.devices[network_.tables[id].device];
  }
  [[nodiscard]] const Vrf& vrf_of(TableId id) const {
    return device_of(id).vrfs.find(network_.tables[id].name)->second;
  }
  [[nodiscard]] const Named<TableId>& siblings(TableId id) const {
    return network_.table_ids[network_.tables[id].device];
  }

  [[nodiscard]] bool has_tunnel(TableId id) const {
    return !network_.is_main(id) && vrf_of(id).vni != 0 && network_.tunnel_ends[network_.tables[id].device];
  }

  void check(const Device& device) {
    std::set<std::uint32_t> taken;
    for (const auto& [name, vrf] : device.vrfs) {
      device.check_map(vrf.advertise_map, doubts_);
      device.check_map(vrf.from_map, doubts_);
      if (vrf.vni != 0 && !taken.insert(vrf.vni).second)
        doubts_.push_back({"Two VRFs of a switch have one VNI", name, vrf.at});
      const bool targets = vrf.vni != 0 || !vrf.local_exports.empty() || !vrf.local_imports.empty();
      if (name == main_vrf ? targets : std::ranges::count(vrf.from_vrfs, main_vrf, &Mention::name) > 0)
        doubts_.push_back({"The main routing table exchanges routes with VRFs", name, vrf.at});
    }
  }

  /// FRR announces again what it takes with "import vrf". What goes by route targets is not passed on.
  void leak(TableId id) {
    Table& table = network_.tables[id];
    const Vrf& vrf = vrf_of(id);
    offered_[id] = table.announced;
    for (const Mention& from : vrf.from_vrfs) {
      const auto other = siblings(id).find(from.name);
      if (other == siblings(id).end()) continue;
      for (const Vrf::Network& route : network_.tables[other->second].announced) {
        if (!device_of(id).passes(vrf.from_map, route.prefix, from.name)) continue;
        table.routes.push_back(
            {route.prefix, Kind::table, Origin::other, local_distance, other->second, from.at});
        offered_[id].push_back({route.prefix, from.at});
      }
    }
    for (const Mention& target : vrf.local_imports) {
      for (const auto& [name, other] : siblings(id)) {
        if (other == id || std::ranges::count(vrf_of(other).local_exports, target.name, &Mention::name) == 0)
          continue;
        for (const Vrf::Network& route : network_.tables[other].announced)
          table.routes.push_back(
              {route.prefix, Kind::table, Origin::other, local_distance, other, target.at});
      }
    }
  }

  /// A derived target is AS:VNI when it is exported, and matches any AS when it is imported.
  [[nodiscard]] std::vector<Mention> targets_of(TableId id, std::vector<Mention> given,
                                                const std::string& as) const {
    if (given.empty() && device_of(id).derives_targets) given.push_back({"auto", vrf_of(id).at});
    for (Mention& target : given) {
      if (target.name == "auto") target.name = as + ':' + std::to_string(vrf_of(id).vni);
    }
    return given;
  }

  void publish(TableId id) {
    const Vrf& vrf = vrf_of(id);
    if (!has_tunnel(id) || !vrf.advertises) return;
    std::erase_if(offered_[id], [&](const Vrf::Network& route) {
      return !device_of(id).passes(vrf.advertise_map, route.prefix);
    });
    for (const Mention& target : targets_of(id, vrf.exports, std::to_string(device_of(id).asn & 0xffffU))) {
      exporters_[target.name].push_back(id);
      exporters_["*:" + target.name.substr(target.name.find(':') + 1)].push_back(id);
    }
  }

  void learn(TableId id) {
    if (!has_tunnel(id)) return;
    Table& table = network_.tables[id];
    for (const Mention& target : targets_of(id, vrf_of(id).imports, "*")) {
      for (const TableId other : exporters_[target.name]) {
        const std::uint32_t there = network_.tables[other].device;
        if (there == table.device || island_[there] != island_[table.device]) continue;
        for (const Vrf::Network& route : offered_[other])
          table.routes.push_back(
              {route.prefix, Kind::tunnel, Origin::other, remote_distance, other, target.at});
      }
    }
  }

  /// "import vrf" takes what the other VRF has learnt by EVPN too.
  void leak_learnt(TableId id) {
    const Vrf& vrf = vrf_of(id);
    for (const Mention& from : vrf.from_vrfs) {
      const auto other = siblings(id).find(from.name);
      if (other == siblings(id).end() || other->second == id) continue;
      for (const Route& route : network_.tables[other->second].routes) {
        if (route.kind != Kind::tunnel || !device_of(id).passes(vrf.from_map, route.prefix, from.name))
          continue;
        network_.tables[id].routes.push_back(
            {route.prefix, Kind::table, Origin::other, remote_distance, other->second, from.at});
        if (network_.is_main(id)) offered_[id].push_back({route.prefix, from.at});
      }
    }
  }

  Network& network_;
  std::span<const std::uint32_t> island_;
  Doubts& doubts_;
  std::vector<std::vector<Vrf::Network>> offered_;
  std::unordered_map<std::string, std::vector<TableId>> exporters_;
};

}  // namespace

void add_imported_routes(Network& network, std::span<const std::uint32_t> island, Doubts& doubts) {
  Importer(network, island, doubts).run();
}

}  // namespace closwright::tenancy::verify
