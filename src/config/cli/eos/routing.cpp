#include <fmt/core.h>

#include "config/cli/eos/eos.hpp"

namespace closwright::config::cli::eos {
namespace {

void add_tunnels(Device& device) {
  Block& tunnel = device.config.add("interface Vxlan1");
  tunnel.add("vxlan source-interface Loopback0");
  tunnel.add("vxlan udp-port 4789");
  for (const Vrf& vrf : device.self.vrfs) tunnel.add(fmt::format("vxlan vrf {} vni {}", vrf.name, vrf.vni));
  tunnel.add("vxlan qos ecn propagation");
  tunnel.add("vxlan qos dscp propagation encapsulation");
  tunnel.add("vxlan qos map dscp to traffic-class decapsulation");
}

void add_vrf_routes(const Device& device, std::uint32_t index, Block& bgp) {
  const Vrf& vrf = device.self.vrfs[index];
  Block& block = bgp.add("vrf " + vrf.name);
  block.add(fmt::format("rd {}:{}", base::dotted(device.self.loopback), vrf.id));
  block.add("route-target export evpn " + vrf.route_target);
  block.add("route-target import evpn " + vrf.route_target);
  for (const std::string& target : vrf.imports) block.add("route-target import evpn " + target);
  if (device.leaked(index)) block.add("route-target export vpn-ipv4 " + vrf.route_target);
  for (const std::string& target : device.local_imports(vrf))
    block.add("route-target import vpn-ipv4 " + target);
  for (const Prefix network : device.announced(index)) block.add("network " + base::dotted(network));
  if (device.has_bonds(index)) block.add("redistribute attached-host");
}

}  // namespace

void add_vrfs(Device& device) {
  for (const Vrf& vrf : device.self.vrfs) {
    device.config.add("vrf instance " + vrf.name).add(fmt::format("description VNI {}", vrf.vni));
    device.config.add("ip routing vrf " + vrf.name);
  }
}

void add_routing(Device& device) {
  const Switch& self = device.self;
  if (!self.vrfs.empty()) add_tunnels(device);
  for (const Prefix network : self.networks)
    device.config.add(fmt::format("ip route {} Null0", base::dotted(network)));
  for (const Vrf& vrf : self.vrfs) {
    for (const Prefix network : vrf.networks)
      device.config.add(fmt::format("ip route vrf {} {} Null0", vrf.name, base::dotted(network)));
  }

  Block& bgp = device.config.add(fmt::format("router bgp {}", self.asn));
  Block evpn{"address-family evpn", {}};
  bgp.add("router-id " + base::dotted(self.loopback));
  bgp.add(fmt::format("maximum-paths {}", device.fabric.paths));
  bgp.add("bgp bestpath as-path multipath-relax");
  for (const SwitchPort& port : self.ports) {
    if (port.peer_asn == 0) continue;
    const std::string neighbor = "neighbor " + base::dotted(port.peer_address);
    bgp.add(fmt::format("{} remote-as {}", neighbor, port.peer_asn));
    if (port.drained) bgp.add(neighbor + " shutdown");
    bgp.add(fmt::format("{} description {}", neighbor, port.peer));
    bgp.add(neighbor + " maximum-routes 0");
    if (!device.fabric.overlay) continue;
    bgp.add(neighbor + " send-community extended");
    evpn.add(neighbor + " activate");
    evpn.add(neighbor + " next-hop-unchanged");
  }
  bgp.add("network " + base::dotted(Prefix{self.loopback, 32}));
  for (const Prefix network : self.networks) bgp.add("network " + base::dotted(network));
  if (device.has_bonds(none)) bgp.add("redistribute attached-host");
  if (!evpn.children.empty()) bgp.children.push_back(std::move(evpn));
  for (std::uint32_t index = 0; index < self.vrfs.size(); ++index) add_vrf_routes(device, index, bgp);
}

}  // namespace closwright::config::cli::eos
