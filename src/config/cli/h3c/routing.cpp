#include <fmt/core.h>

#include <set>

#include "config/cli/h3c/h3c.hpp"

namespace closwright::config::cli::h3c {
namespace {

void add_networks(const Device& device, std::uint32_t vrf, const std::vector<Prefix>& networks,
                  Block& family) {
  for (const Prefix network : networks) family.add("network " + with_mask(network));
  if (device.has_bonds(vrf)) family.add("import-route direct route-policy BONDS");
  family.add(fmt::format("balance {}", device.fit("a number of equal paths", device.fabric.paths, 1, 128)));
  family.add("balance as-path-relax");
}

/// Comware ends a tunnel at the address that its EVPN session runs from, so these join loopbacks.
void add_evpn_peers(const Device& device, Block& bgp) {
  Block evpn{"address-family l2vpn evpn", {}};
  evpn.add("undo policy vpn-target");
  std::set<std::uint32_t> seen;
  for (const SwitchPort& port : device.self.ports) {
    if (port.peer_asn == 0 || port.drained || !seen.insert(port.peer_switch).second) continue;
    const std::string peer = "peer " + base::dotted(device.fabric.switches.at(port.peer_switch).loopback);
    bgp.add(fmt::format("{} as-number {}", peer, port.peer_asn));
    bgp.add(peer + " connect-interface LoopBack0");
    bgp.add(peer + " ebgp-max-hop 2");
    evpn.add(peer + " enable");
    evpn.add(peer + " next-hop-invariable");
  }
  bgp.children.push_back(std::move(evpn));
}

void add_bgp(Device& device) {
  const Switch& self = device.self;
  Block& bgp = device.config.add(fmt::format("bgp {}", self.asn));
  Block unicast{"address-family ipv4 unicast", {}};
  bgp.add("router-id " + base::dotted(self.loopback));
  unicast.add("network " + with_mask({self.loopback, 32}));
  add_networks(device, none, self.networks, unicast);
  for (const SwitchPort& port : self.ports) {
    if (port.peer_asn == 0) continue;
    const std::string peer = "peer " + base::dotted(port.peer_address);
    bgp.add(fmt::format("{} as-number {}", peer, port.peer_asn));
    if (port.drained) bgp.add(peer + " ignore");
    bgp.add(fmt::format("{} description {}", peer, port.peer));
    unicast.add(peer + " enable");
  }
  if (device.fabric.overlay) add_evpn_peers(device, bgp);
  bgp.children.push_back(std::move(unicast));
  for (std::uint32_t index = 0; index < self.vrfs.size(); ++index) {
    add_networks(device, index, device.announced(index),
                 bgp.add("ip vpn-instance " + self.vrfs[index].name).add("address-family ipv4 unicast"));
  }
}

}  // namespace

void add_vrfs(Device& device) {
  if (device.self.vrfs.empty()) return;
  device.config.add("l2vpn enable");
  device.config.add("vxlan tunnel arp-learning disable");
  device.cannot(
      "how DSCP and ECN cross a VXLAN tunnel",
      "Check both on the spines' links and at the servers, and put the model's commands for them, and its "
      "`hardware-resource vxlan` mode, in the base config.");
  for (std::uint32_t index = 0; index < device.self.vrfs.size(); ++index) {
    const Vrf& vrf = device.self.vrfs[index];
    Block& instance = device.config.add("ip vpn-instance " + vrf.name);
    instance.add(fmt::format("route-distinguisher {}:{}", base::dotted(device.self.loopback), vrf.id));
    Block local{"address-family ipv4", {}};
    if (device.leaked(index)) local.add(fmt::format("vpn-target {} export-extcommunity", vrf.route_target));
    for (const std::string& target : device.local_imports(vrf))
      local.add(fmt::format("vpn-target {} import-extcommunity", target));
    if (!local.children.empty()) instance.children.push_back(std::move(local));
    Block& evpn = instance.add("address-family evpn");
    evpn.add(fmt::format("vpn-target {} export-extcommunity", vrf.route_target));
    evpn.add(fmt::format("vpn-target {} import-extcommunity", vrf.route_target));
    for (const std::string& target : vrf.imports)
      evpn.add(fmt::format("vpn-target {} import-extcommunity", target));
  }
}

void add_routing(Device& device) {
  const Switch& self = device.self;
  for (const Vrf& vrf : self.vrfs) {
    Block& tunnel = device.config.add(fmt::format("interface Vsi-interface{}", vrf.id));
    tunnel.add("ip binding vpn-instance " + vrf.name);
    tunnel.add(fmt::format("l3-vni {}", vrf.vni));
  }
  for (const Prefix network : self.networks)
    device.config.add(
        fmt::format("ip route-static {} {} NULL0", base::dotted(network.address), network.length));
  for (const Vrf& vrf : self.vrfs) {
    for (const Prefix network : vrf.networks) {
      device.config.add(fmt::format("ip route-static vpn-instance {} {} {} NULL0", vrf.name,
                                    base::dotted(network.address), network.length));
    }
  }
  add_bond_policy(device, "ip prefix-list", "ip address prefix-list");
  add_bgp(device);
}

}  // namespace closwright::config::cli::h3c
