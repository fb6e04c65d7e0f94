#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tenancy/verify/packets.hpp"

/// What a switch's config says about forwarding, in no vendor's words.
namespace closwright::tenancy::verify {

template <class T>
using Named = std::map<std::string, T, std::less<>>;

inline constexpr const char* main_vrf = "default";

/// A line of a config.
struct Source {
  std::uint32_t file = 0;  ///< Index into Result::files, where 0 is no file.
  int line = 0;

  auto operator<=>(const Source&) const = default;
};

/// Something that may change who reaches whom, in a way that is not known.
struct Doubt {
  std::string cause;   ///< Doubts with one cause become one finding.
  std::string detail;  ///< Which statement, or which device.
  Source at;
};
using Doubts = std::vector<Doubt>;

struct Mention {
  std::string name;
  Source at;
};

struct Rule {
  std::int64_t order = 0;
  Box box;
  bool permit = false;
  Source at;
};

/// The first rule that matches decides.
struct Filter {
  std::string name;
  Source at;
  std::vector<Rule> rules;
  bool permits_rest = true;
  Doubts doubts;  ///< They count only if a port of the fabric uses it.

  /// Puts the rules in order.
  void sort();

  /// All that it lets through, as rules that need no order.
  [[nodiscard]] std::vector<Rule> permitted() const;

  [[nodiscard]] Rule decide(const Box& packet) const;
};

struct Interface {
  Source at;
  Mention vrf{main_vrf};
  std::vector<Prefix> addresses;
  int access_vlan = 0;  ///< 0 for a routed port.
  int gateway_of = 0;   ///< The VLAN that it routes for.
  bool down = false;
  bool management = false;
  bool host_routes = false;  ///< ARP entries become routes.
  std::vector<Mention> in;   ///< Filters, each of which must let a packet through.
  std::vector<Mention> out;
};

struct PrefixList {
  struct Entry {
    bool permit = false;
    Prefix prefix;
    int shortest = 0;
    int longest = 0;
  };

  std::map<std::int64_t, Entry> entries;
};

struct RouteMap {
  struct Entry {
    bool permit = false;
    std::string prefix_list;
    std::string source_vrf;
  };

  std::map<std::int64_t, Entry> entries;
  Doubts doubts;  ///< They count only if it is used.
};

struct StaticRoute {
  Prefix prefix;
  Source at;
  std::optional<Ipv4> next_hop;
  std::string interface;
  std::string vrf;  ///< Of the next hop, if it is another.
  bool drop = false;
  int distance = 1;
};

enum class Origin : std::uint8_t { connected, host, fixed, other };

struct Vrf {
  struct Network {
    Prefix prefix;
    Source at;
    bool summary_only = false;
  };
  struct Redistribution {
    bool on = false;
    Mention map;
  };

  Source at;
  std::uint32_t vni = 0;
  std::vector<StaticRoute> routes;
  std::vector<Network> networks;
  std::vector<Network> aggregates;
  std::map<Origin, Redistribution> redistributed;

  bool advertises = false;  ///< Its BGP routes, as EVPN routes.
  Mention advertise_map;
  std::vector<Mention> exports;  ///< Route targets for EVPN; "auto" is derived from the VNI.
  std::vector<Mention> imports;
  std::vector<Mention> local_exports;  ///< Route targets among the VRFs of one switch.
  std::vector<Mention> local_imports;
  std::vector<Mention> from_vrfs;  ///< FRR's "import vrf".
  Mention from_map;
};

/// A BGP neighbour, by its address or port, or a group of them.
struct Peer {
  static constexpr std::uint32_t external = 0xffffffff;

  Source at;
  std::string group;
  std::uint32_t asn = 0;
  bool down = false;
  std::optional<bool> ipv4;
  std::optional<bool> evpn;
  Mention map_in;
  Mention map_out;
};

struct Device {
  Source at;
  Named<Interface> interfaces;
  Named<Filter> filters;
  Named<PrefixList> prefix_lists;
  Named<RouteMap> route_maps;
  Named<Vrf> vrfs{{main_vrf, {}}};
  Named<Peer> peers;
  std::uint32_t asn = 0;
  bool ipv4_by_default = true;
  bool derives_targets = false;  ///< A VRF that names no route target has "auto".
  std::string tunnel_source;     ///< An address, or an interface.
  std::map<int, Source> stretched_vlans;
  Doubts doubts;

  /// Whether a route of `vrf` passes a route map. It passes none, and one that is not defined.
  [[nodiscard]] bool passes(const Mention& map, Prefix prefix, std::string_view vrf = {}) const;

  /// Adds the doubts about a route map that is in use. False if it lets every route pass.
  bool check_map(const Mention& map, Doubts& found) const;
};

}  // namespace closwright::tenancy::verify
