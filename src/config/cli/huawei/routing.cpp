#include <fmt/core.h>

#include "config/cli/huawei/huawei.hpp"

namespace closwright::config::cli::huawei {
namespace {

void add_networks(const Device& device, std::uint32_t vrf, const std::vector<Prefix>& networks,
                  Block& family) {
  for (const Prefix network : networks) family.add("network " + with_mask(network));
  if (device.has_bonds(vrf)) family.add("import-route direct route-policy BONDS");
  family.add(fmt::format("maximum load-balancing {}",
                         device.fit("a number of equal paths", device.fabric.paths, 1, 128)));
  family.add("load-balancing as-path-relax");
}

void add_bgp(Device& device) {
  const Switch& self = device.self;
  Block& bgp = device.config.add(fmt::format("bgp {}", self.asn));
  Block unicast{"ipv4-family unicast", {}};
  Block evpn{"l2vpn-family evpn", {}};
  bgp.add("router-id " + base::dotted(self.loopback));
  unicast.add("network " + with_mask({self.loopback, 32}));
  add_networks(device, none, self.networks, unicast);
  evpn.add("undo policy vpn-target");
  for (const SwitchPort& port : self.ports) {
    if (port.peer_asn == 0) continue;
    const std::string peer = "peer " + base::dotted(port.peer_address);
    bgp.add(fmt::format("{} as-number {}", peer, port.peer_asn));
    if (port.drained) bgp.add(peer + " ignore");
    bgp.add(fmt::format("{} description {}", peer, port.peer));
    unicast.add(peer + " enable");
    evpn.add(peer + " enable");
    evpn.add(peer + " next-hop-invariable");
  }
  bgp.children.push_back(std::move(unicast));
  for (std::uint32_t index = 0; index < self.vrfs.size(); ++index) {
    Block& family = bgp.add("ipv4-family vpn-instance " + self.vrfs[index].name);
    add_networks(device, index, device.announced(index), family);
    family.add("advertise l2vpn evpn");
  }
  if (device.fabric.overlay) bgp.children.push_back(std::move(evpn));
}

}  // namespace

void add_vrfs(Device& device) {
  if (device.fabric.overlay) device.config.add("evpn-overlay enable");
  for (std::uint32_t index = 0; index < device.self.vrfs.size(); ++index) {
    const Vrf& vrf = device.self.vrfs[index];
    Block& instance = device.config.add("ip vpn-instance " + vrf.name);
    Block& family = instance.add("ipv4-family");
    family.add(fmt::format("route-distinguisher {}:{}", base::dotted(device.self.loopback), vrf.id));
    family.add(fmt::format("vpn-target {} export-extcommunity evpn", vrf.route_target));
    family.add(fmt::format("vpn-target {} import-extcommunity evpn", vrf.route_target));
    for (const std::string& target : vrf.imports)
      family.add(fmt::format("vpn-target {} import-extcommunity evpn", target));
    if (device.leaked(index)) family.add(fmt::format("vpn-target {} export-extcommunity", vrf.route_target));
    for (const std::string& target : device.local_imports(vrf))
      family.add(fmt::format("vpn-target {} import-extcommunity", target));
    instance.add(fmt::format("vxlan vni {}", vrf.vni));
  }
}

void add_routing(Device& device) {
  const Switch& self = device.self;
  if (!self.vrfs.empty()) {
    Block& tunnel = device.config.add("interface Nve1");
    tunnel.add("source " + base::dotted(self.loopback));
    // This is what copies the inner DSCP to the outer header.
    tunnel.add("qos phb marking dscp disable");
    if (device.fabric.spec->ecn.enabled) {
      device.cannot(
          "how ECN marks cross a VXLAN tunnel",
          "Check that marks made by spines reach the servers, and put the model's ECN overlay command in "
          "the base config if they do not.");
    }
  }
  for (const Prefix network : self.networks)
    device.config.add(fmt::format("ip route-static {} NULL0", with_mask(network)));
  for (const Vrf& vrf : self.vrfs) {
    for (const Prefix network : vrf.networks)
      device.config.add(
          fmt::format("ip route-static vpn-instance {} {} NULL0", vrf.name, with_mask(network)));
  }
  add_bond_policy(device, "ip ip-prefix", "ip-prefix");
  add_bgp(device);
}

}  // namespace closwright::config::cli::huawei
