#pragma once

#include <span>
#include <string>
#include <vector>

#include "tenancy/verify/cabling.hpp"
#include "tenancy/verify/device.hpp"

namespace closwright::tenancy::verify {

using PortId = std::uint32_t;
using TableId = std::uint32_t;

struct Port {
  std::uint32_t device = 0;
  std::string name;
  ServerId server = none;
  PortId peer = none;
  bool standby = false;
  const Interface* own = nullptr;     ///< Null if it is shut down, or in no config.
  const Interface* routed = nullptr;  ///< Itself, or its VLAN's interface; or null.
  TableId table = none;
  Source at;
  std::vector<const Filter*> in;  ///< Its own, and those of its VLAN's interface.
  std::vector<const Filter*> out;
  std::vector<Pattern> addresses;  ///< Those that the far end can have.

  [[nodiscard]] int vlan() const { return own != nullptr ? own->access_vlan : 0; }
};

struct Route {
  enum class Kind : std::uint8_t {
    drop,
    port,        ///< Out of the port `to`.
    table,       ///< Looked up again in the table `to`, on the same switch,
    tunnel,      ///< or on another.
    tunnel_end,  ///< The switch's own address for VXLAN.
    outside      ///< To a next hop that no planned cable leads to.
  };

  Prefix prefix;
  Kind kind = Kind::drop;
  Origin origin = Origin::other;
  std::uint8_t distance = 0;
  std::uint32_t to = 0;
  Source at;
};

/// One VRF of one switch.
struct Table {
  std::uint32_t device = 0;
  std::string name;
  std::vector<Route> routes;            ///< All but those that the main tables learn from each other.
  std::vector<Vrf::Network> announced;  ///< What it brings into BGP.
};

/// The switches of a fabric, joined by its cables.
struct Network {
  /// A switch with no config is an empty device, and has no port names.
  Network(const Cabling& its_cabling, std::vector<Device> its_devices,
          const std::vector<std::vector<std::string>>& port_names, Doubts& doubts);

  const Cabling& cabling;
  std::vector<Device> devices;
  std::vector<Port> ports;
  std::vector<PortId> first_port;  ///< By device, and one past the last.
  std::vector<Table> tables;       ///< A device's main table has its number.
  std::vector<Named<TableId>> table_ids;
  std::vector<std::optional<Ipv4>> tunnel_ends;

  [[nodiscard]] bool is_main(TableId table) const { return table < devices.size(); }
  [[nodiscard]] const std::string& name_of(std::uint32_t device) const {
    return cabling.switches[device].name;
  }
};

/// For each device, the lowest one that the ports which `joins` accepts lead to.
std::vector<std::uint32_t> components(const Network& network, const std::function<bool(PortId)>& joins);

/// Fills each table with its connected and static routes, and works out what it announces.
void add_own_routes(Network& network, Doubts& doubts);

/// Adds what VRFs take from others on their switch, and by EVPN from the switches of their `island`.
void add_imported_routes(Network& network, std::span<const std::uint32_t> island, Doubts& doubts);

/// Cuts nested prefixes into disjoint ones.
struct Nesting {
  struct Piece {
    Prefix prefix;
    std::uint32_t owner = 0;  ///< The longest of the prefixes that holds it.
  };

  /// They are distinct, and in order.
  explicit Nesting(const std::vector<Prefix>& prefixes);

  /// Those between the lowest and the highest address of the pattern.
  [[nodiscard]] std::span<const Piece> near(Pattern pattern) const;

  std::vector<std::uint32_t> parent;
  std::vector<Piece> pieces;
};

}  // namespace closwright::tenancy::verify
