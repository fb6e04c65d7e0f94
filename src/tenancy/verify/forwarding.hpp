#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "tenancy/verify/bgp.hpp"

namespace closwright::tenancy::verify {

/// What gets through: on some of the equal paths, and on all of them.
struct Passage {
  Sets::Id may = Sets::all;
  Sets::Id sure = Sets::all;
};

/// Each table's choice for each address. The main tables are taken together, so that a walk crosses all
/// switches that merely pass a packet on in one step.
class Forwarding {
 public:
  /// A switch where a route of its own decides.
  struct Exit {
    std::uint32_t device = 0;
    Passage passage;
  };

  /// What the main tables do with addresses that they treat alike.
  struct Flow {
    std::vector<const Bgp::Spread*> spreads;  ///< Longest prefix first.
    std::vector<std::uint32_t> stops;         ///< In order.
    std::vector<std::optional<std::vector<Exit>>> exits;
  };

  /// The addresses whose longest prefix in any main table is the same one.
  struct Zone {
    Flow* flow = nullptr;  ///< Null if every switch drops them.
    std::vector<std::pair<std::uint32_t, std::span<const Route>>> routes;  ///< At the flow's stops.
  };

  Forwarding(Network& network, Doubts& doubts);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Sets& sets() const { return sets_; }

  /// A VRF's own pieces, or those of all main tables.
  [[nodiscard]] const Nesting& nesting(TableId table) const { return lookups_[lookup_of(table)].nesting; }

  /// The best routes of a VRF for a piece's owner.
  [[nodiscard]] std::span<const Route> routes(TableId table, std::uint32_t owner) const {
    return lookups_[lookup_of(table)].best[owner];
  }

  const Zone& zone(std::uint32_t owner);
  const std::vector<Exit>& exits(Flow& flow, std::uint32_t device);

  /// The sessions that a switch which is no stop sends the flow over.
  [[nodiscard]] std::vector<const Bgp::Session*> next_hops(const Flow& flow, std::uint32_t device) const;

  Sets::Id permitted(std::span<const Filter* const> filters);

  /// Whether VXLAN gets from one switch to another: on some path, and on all.
  std::pair<bool, bool> tunnel(std::uint32_t from, std::uint32_t to);

 private:
  struct Lookup {
    Nesting nesting;
    std::vector<std::span<const Route>> best;
  };

  /// One prefix of the main tables.
  struct Node {
    Prefix prefix;
    std::vector<std::pair<std::uint32_t, std::span<const Route>>> routes;
    std::vector<std::uint32_t> origins;
    std::optional<Zone> zone;
  };

  [[nodiscard]] std::size_t lookup_of(TableId table) const {
    return network_.is_main(table) ? 0 : table + 1 - network_.devices.size();
  }

  void index_main_tables();
  Sets::Id crossing(const Bgp::Session& session);

  Network& network_;
  Bgp bgp_;
  Sets sets_;
  std::vector<Lookup> lookups_;
  std::vector<Node> nodes_;
  std::map<std::pair<std::vector<const Bgp::Spread*>, std::vector<std::uint32_t>>, Flow> flows_;
  std::unordered_map<const Filter*, Sets::Id> filters_;
  std::vector<Sets::Id> crossings_;
  std::unordered_map<std::uint64_t, std::pair<bool, bool>> tunnels_;
};

}  // namespace closwright::tenancy::verify
