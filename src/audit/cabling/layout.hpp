#pragma once

#include <vector>

#include "audit/cabling/repair.hpp"
#include "audit/cabling/survey.hpp"

namespace closwright::plan {
struct Floor;
}

namespace closwright::audit::cabling {

/// The planned cables of all fabrics, with their ports (here: sockets), nodes, links and devices each
/// numbered in one run, since a wrong cable may join two fabrics. Higher sockets are ports that the plan does
/// not use.
class Layout {
 public:
  struct Socket {
    PlannedPort port;
    std::uint32_t node = 0;
    std::uint32_t device = 0;
    std::uint32_t peer = 0;  ///< The socket at the link's other end.
    std::uint32_t link = 0;
  };

  Layout(const cluster::Cluster& built, const Names& known, const plan::Floor* floor);

  const cluster::Cluster& cluster;
  const Names& names;
  std::vector<Socket> sockets;
  std::vector<Wire> wires;
  std::vector<Device> devices;                        ///< The servers, then the switches.
  std::vector<std::vector<std::uint32_t>> at_device;  ///< Its sockets.

  [[nodiscard]] bool is_planned(std::uint32_t socket) const { return socket < sockets.size(); }
  [[nodiscard]] std::uint32_t socket_of(PlannedPort port) const {
    return port.found() ? firsts_[port.fabric].socket + port.id : none;
  }
  [[nodiscard]] std::uint32_t id_of(const Device& device) const {
    return device.is_switch() ? firsts_[device.fabric].device + device.index : device.server;
  }
  [[nodiscard]] std::uint32_t node_of_switch(const Device& device) const {
    return firsts_[device.fabric].node + cluster.fabrics[device.fabric].first_switch() + device.index;
  }
  [[nodiscard]] std::uint32_t peer_device(std::uint32_t socket) const {
    return sockets[sockets[socket].peer].device;
  }
  [[nodiscard]] std::uint32_t fabric_of(std::uint32_t link) const {
    return sockets[wires[link][0].socket].port.fabric;
  }
  [[nodiscard]] const cluster::Link& link(std::uint32_t link) const {
    return cluster.fabrics[fabric_of(link)].links[link - firsts_[fabric_of(link)].link];
  }

  /// A link between other nodes or at another speed; gone, if its fabric has no such nodes.
  [[nodiscard]] Relink relink(std::uint32_t link, const Wire& as, base::Rate speed) const;

  /// Which of its server's NICs a socket is, from 0.
  [[nodiscard]] std::uint32_t rail_of(std::uint32_t socket) const;

  [[nodiscard]] Step::Spot spot(const Device& device, std::string port) const;
  [[nodiscard]] Step::Spot spot(std::uint32_t socket) const;

 private:
  struct Firsts {
    std::uint32_t socket = 0;
    std::uint32_t node = 0;
    std::uint32_t link = 0;
    std::uint32_t device = 0;
  };

  const plan::Floor* floor_;
  std::vector<Firsts> firsts_;  ///< By fabric.
};

/// Finds the plan's devices among those that no name or GUID gave away, by their neighbours.
void identify(Survey& survey, const Layout& layout, const std::vector<bool>& infiniband, Report& report);

/// Gives every tip its socket, and merges the sources.
void place_tips(Survey& survey, const Layout& layout, Report& report);

/// `infiniband` is by fabric: LLDP says nothing of those.
void compare(const Survey& survey, const Layout& layout, const std::vector<bool>& infiniband, Report& report);

/// By planned link: whether the sources would show it if it were there.
std::vector<bool> in_view(const Survey& survey, const Layout& layout, const std::vector<bool>& infiniband);

/// Slow and narrow links. `link_of` is by cable.
void compare_speeds(const Survey& survey, const Layout& layout, const std::vector<std::uint32_t>& link_of,
                    Report& report);

/// By the plan's labels where it has them.
Step::Spot spot_of(const Tip& tip, const Survey& survey, const Layout& layout);

Wire wire_of(const Cable& cable, const Survey& survey, const Layout& layout);

/// "leaf-1" and "leaf-1:3" for each: a finding's `where`.
void add_place(Finding& finding, const Step::Spot& spot);

}  // namespace closwright::audit::cabling
