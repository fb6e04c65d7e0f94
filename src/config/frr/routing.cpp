#include <algorithm>

#include "base/text.hpp"
#include "config/frr/frr.hpp"
#include "config/linux.hpp"

namespace closwright::config::frr {
namespace {

using base::dotted;

/// What one routing table announces, and the static routes that this rests on.
struct Origin {
  std::vector<Prefix> networks;
  std::vector<std::string> routes;
};

bool leads_to_standby(const Fabric& fabric, const SwitchPort& port) {
  return fabric.graph->endpoints[fabric.graph->ports()[port.id].peer].standby;
}

/// FRR cannot announce ARP entries, so routes to a bond follow its links, as the bond itself does. The
/// primary's /32 beats the standby's /31, even on the standby's leaf, and that beats the primary's subnet.
Origin origin_of(const Device& device, const std::vector<Prefix>& networks, std::uint32_t vrf) {
  Origin origin{networks, {}};
  for (const Prefix network : networks) {
    if (network.length < 31) origin.routes.push_back(dotted(network) + " blackhole");
  }
  for (std::size_t i = 0; i < device.ports.size(); ++i) {
    const SwitchPort& port = device.box.ports[i];
    if (!port.bonded || !port.address || port.vrf != vrf) continue;
    if (leads_to_standby(device.fabric, port)) {
      origin.networks.push_back(port.address->network());
    } else {
      std::erase(origin.networks, port.address->network());
      origin.networks.push_back({port.peer_address, 32});
      origin.routes.push_back(fmt::format("{}/32 {}", dotted(port.peer_address), device.ports[i]));
    }
  }
  std::ranges::sort(origin.networks);
  origin.networks.erase(std::ranges::unique(origin.networks).begin(), origin.networks.end());
  return origin;
}

void add_base(std::string& text, const Switch& box, const Base& base) {
  text += "! The site's own config.\n";
  constexpr std::string_view bgp = "router bgp ";
  int number = 0;
  for (const std::string_view whole : base::split(base.text, '\n')) {
    ++number;
    const std::string_view line = base::trim(whole);
    if (line.empty()) continue;
    if (line.starts_with(bgp) && line.find(' ', bgp.size()) == std::string_view::npos &&
        line.substr(bgp.size()) != std::to_string(box.asn)) {
      throw base::InputError(
          {base.file, number},
          fmt::format("it runs BGP in another AS than {}'s, which is {}", box.name, box.asn),
          "FRR has one AS outside VRFs. Write that number here, or take the block out.");
    }
    if (line == "end" || line.starts_with("hostname ") || line.starts_with("frr defaults "))
      text += "! Replaced: ";
    text += whole.substr(0, whole.find_last_not_of('\r') + 1);
    text += '\n';
  }
  text += "! The fabric's config.\n";
}

void add_interfaces(std::string& text, const Device& device) {
  add_line(text, "interface lo\n ip address {}/32\nexit\n!", dotted(device.box.loopback));
  for (std::size_t i = 0; i < device.ports.size(); ++i) {
    const SwitchPort& port = device.box.ports[i];
    add_line(text, "interface {}\n description {}", device.ports[i], port.peer);
    if (port.address) add_line(text, " ip address {}", dotted(*port.address));
    text += "exit\n!\n";
  }
}

void add_unicast(std::string& text, const Fabric& fabric, const Origin& origin) {
  text += " !\n address-family ipv4 unicast\n";
  for (const Prefix network : origin.networks) add_line(text, "  network {}", dotted(network));
  add_line(text, "  maximum-paths {}", std::min(fabric.paths, most_paths));
}

void add_router(std::string& text, const Switch& box, const std::string& suffix) {
  add_line(text, "router bgp {}{}\n bgp router-id {}\n bgp bestpath as-path multipath-relax", box.asn, suffix,
           dotted(box.loopback));
}

void add_underlay(std::string& text, const Device& device) {
  const Switch& box = device.box;
  Origin origin = origin_of(device, box.networks, none);
  origin.networks.push_back({box.loopback, 32});
  for (const std::string& route : origin.routes) add_line(text, "ip route {}", route);
  if (!origin.routes.empty()) text += "!\n";

  add_router(text, box, "");
  text += " neighbor FABRIC peer-group\n";
  for (const SwitchPort& port : box.ports) {
    if (port.peer_asn == 0) continue;
    const std::string peer = dotted(port.peer_address);
    add_line(text,
             " neighbor {0} remote-as {1}\n neighbor {0} peer-group FABRIC\n neighbor {0} description {2}",
             peer, port.peer_asn, port.peer);
    if (port.drained) add_line(text, " neighbor {} shutdown", peer);
  }
  add_unicast(text, device.fabric, origin);
  text += " exit-address-family\n";
  if (device.fabric.overlay) {
    text += " !\n address-family l2vpn evpn\n  neighbor FABRIC activate\n";
    if (!box.vrfs.empty()) text += "  advertise-all-vni\n";
    text += " exit-address-family\n";
  }
  text += "exit\n!\n";
}

/// A service's table holds the routes of all its users. FRR would leak all of them into each user's table,
/// and announce them again under the service's route target, so both pass a route map of own networks alone.
void add_vrf(std::string& text, const Device& device, std::uint32_t index) {
  const Vrf& vrf = device.box.vrfs[index];
  const Origin origin = origin_of(device, vrf.networks, index);
  add_line(text, "vrf {}\n vni {}", vrf.name, vrf.vni);
  for (const std::string& route : origin.routes) add_line(text, " ip route {}", route);
  text += "exit-vrf\n!\n";

  int sequence = 0;
  for (const Prefix network : origin.networks)
    add_line(text, "ip prefix-list {} seq {} permit {}", vrf.name, sequence += 5, dotted(network));
  add_line(text, "!\nroute-map {0}-own permit 10\n match ip address prefix-list {0}\nexit\n!", vrf.name);
  sequence = 0;
  for (const std::string& other : vrf.leaks) {
    add_line(
        text,
        "route-map {0}-leaks permit {1}\n match ip address prefix-list {2}\n match source-vrf {2}\nexit\n!",
        vrf.name, sequence += 10, other);
  }

  add_router(text, device.box, " vrf " + vrf.name);
  add_unicast(text, device.fabric, origin);
  if (!vrf.leaks.empty()) add_line(text, "  import vrf route-map {}-leaks", vrf.name);
  for (const std::string& other : vrf.leaks) add_line(text, "  import vrf {}", other);
  text += " exit-address-family\n !\n address-family l2vpn evpn\n";
  add_line(text, "  advertise ipv4 unicast route-map {}-own\n  rd {}:{}", vrf.name,
           dotted(device.box.loopback), vrf.id);
  add_line(text, "  route-target import {}", vrf.route_target);
  for (const std::string& other : vrf.imports) add_line(text, "  route-target import {}", other);
  add_line(text, "  route-target export {}\n exit-address-family\nexit\n!", vrf.route_target);
}

}  // namespace

std::string routing(const Device& device, const std::optional<Base>& base) {
  std::string text;
  // The profile sets short timers, lets eBGP run without policies, and announces a network only while it has
  // a route.
  add_line(text, "! Written by closwright for {0}.\nfrr defaults datacenter\nhostname {0}", device.box.name);
  text += "service integrated-vtysh-config\n!\n";
  if (base) add_base(text, device.box, *base);
  add_interfaces(text, device);
  add_underlay(text, device);
  for (std::uint32_t vrf = 0; vrf < device.box.vrfs.size(); ++vrf) add_vrf(text, device, vrf);
  return text;
}

}  // namespace closwright::config::frr
