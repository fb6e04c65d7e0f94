#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace closwright::cluster {

using ServerId = std::uint32_t;
using GpuId = std::uint32_t;
using NodeId = std::uint32_t;  ///< A fabric's NICs come first, then its switches.
using LinkId = std::uint32_t;
using PortId = std::uint32_t;  ///< One direction of a link, numbered across the fabric, node by node.
inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// One port of a server's NIC. It has at most one link.
struct Endpoint {
  ServerId server = 0;
  std::uint32_t nic = 0;  ///< Its position among its server's endpoints.
  base::Rate speed;
  std::uint32_t address = 0;
  std::uint32_t part = 0;  ///< Where a fabric is in separate parts by design, such as planes: which one.
  NodeId mate = none;      ///< The other member of its bond.
  bool standby = false;    ///< It carries nothing while its mate works.
  std::optional<base::Rate> cap;  ///< Its tenant may send no faster than this.
};

/// Which of a fabric's switch models a switch is.
enum class Role : std::uint8_t { usual, upper, gateway };

struct Switch {
  std::string name;
  int tier = 0;             ///< 0 for a leaf.
  std::uint32_t salt = 0;   ///< Seeds its ECMP hash.
  std::uint32_t group = 0;  ///< Its pod or Dragonfly group. A detour leads through a third group.
  std::uint16_t site = 0;
  Role role = Role::usual;
  base::Time latency{};
};

struct LinkEnd {
  NodeId node = 0;
  std::uint32_t label = 0;  ///< Index into Fabric::port_labels.
};

/// As SONiC's headroom calculation takes it, for fibre and copper alike.
inline base::Time delay_of(base::Length cable) { return base::from_seconds(cable.metres / 1.98e8); }

struct Link {
  LinkEnd a;
  LinkEnd b;
  base::Rate speed;
  base::Time delay{};
  std::optional<base::Length> length;
  double loss = 0;
  bool typical_length = false;  ///< Neither its length nor its delay was given.
  std::uint8_t cost = 1;        ///< Routes have the least sum of these.
  std::uint8_t dimension = 0;   ///< Of ways that cost the same, the lowest dimension goes first.
  bool raises_lane = false;     ///< A packet that has crossed it goes on in the next virtual lane.
};

/// The virtual lane of a packet that came in by one link and leaves by another. Each dimension starts anew.
inline int lane_after(const Link& in, const Link& out, int lane) {
  return in.dimension == out.dimension ? lane + (in.raises_lane ? 1 : 0) : 0;
}

struct Port {
  LinkId link = 0;
  NodeId node = 0;
  NodeId peer = 0;
  PortId reverse = 0;  ///< The port at the link's other end.
};

/// Consecutive ids: the NICs of a server, or the ports of a node.
struct IdRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  [[nodiscard]] std::uint32_t size() const { return end - first; }
};

struct Bisection {
  double gbps = 0;
  bool exact = false;  ///< Otherwise `method` says what it is.
  std::string method;
};

/// What a topology knows about the fabric that it built, beyond the graph.
struct Design {
  std::string kind;
  std::optional<std::int64_t> max_endpoints;   ///< With these parameters.
  std::optional<std::int64_t> most_endpoints;  ///< Of this kind and switch, with the best parameters.
  std::optional<double> oversubscription;
  std::optional<Bisection> bisection;
  std::optional<int> diameter;
  int ports_per_nic = 1;
  std::uint32_t parts = 1;
  int virtual_lanes = 1;  ///< That its routes need to form no cycle of buffers.
  std::vector<std::string> assumptions;
};

/// One network: NICs, switches and the links between them. Parallel links are allowed.
class Fabric {
 public:
  std::string name;
  Design design;
  std::vector<Endpoint> endpoints;
  std::vector<IdRange> server_nics;  ///< By server; empty for one that is not on this fabric.
  std::vector<Switch> switches;
  std::vector<Link> links;
  std::vector<std::string> port_labels;

  /// By node. If given, equal-cost ports are ordered by their neighbour's number here, the highest first.
  std::vector<std::uint32_t> neighbour_order;

  /// Numbers the ports, in the order of `links`. Call it once all links are there.
  void index_ports();

  [[nodiscard]] NodeId first_switch() const { return static_cast<NodeId>(endpoints.size()); }
  [[nodiscard]] NodeId node_count() const { return static_cast<NodeId>(endpoints.size() + switches.size()); }
  [[nodiscard]] bool is_switch(NodeId node) const { return node >= first_switch(); }
  [[nodiscard]] const Switch& switch_at(NodeId node) const { return switches[node - first_switch()]; }

  [[nodiscard]] std::span<const Port> ports() const { return ports_; }
  [[nodiscard]] IdRange port_ids(NodeId node) const { return {first_port_[node], first_port_[node + 1]}; }
  [[nodiscard]] std::span<const Port> ports_of(NodeId node) const {
    return ports().subspan(first_port_[node], port_ids(node).size());
  }
  [[nodiscard]] const Link& link_of(PortId port) const { return links[ports_[port].link]; }
  [[nodiscard]] const std::string& label_of(PortId port) const;

  /// The port of a NIC, or `none` if no cable is plugged in.
  [[nodiscard]] PortId access_port(NodeId nic) const {
    return port_ids(nic).size() == 0 ? none : first_port_[nic];
  }

  /// From leaving one node's queue to joining the next one's, less the time on the wire: the cable, and
  /// half the pipeline of each switch at its ends.
  [[nodiscard]] base::Time hop_delay(PortId port) const;

 private:
  std::vector<PortId> first_port_;
  std::vector<Port> ports_;
};

}  // namespace closwright::cluster
