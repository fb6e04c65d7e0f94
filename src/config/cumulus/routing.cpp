#include <algorithm>

#include "config/cumulus/commands.hpp"

namespace closwright::config::cumulus {
namespace {

using base::dotted;

constexpr int most_paths = 128;

/// A route map, with its prefix list, that lets through only what lies in `networks`.
void write_map(const std::string& name, const std::vector<Prefix>& networks, Commands& out) {
  int rule = 0;
  for (const Prefix network : networks) {
    out.set("router policy prefix-list {} rule {} action permit", name, ++rule);
    out.set("router policy prefix-list {} rule {} match {} max-prefix-len 32", name, rule, dotted(network));
  }
  if (networks.empty()) {
    out.set("router policy route-map {} rule 10 action deny", name);
    return;
  }
  out.set("router policy route-map {} rule 10 action permit", name);
  out.set("router policy route-map {} rule 10 match type ipv4", name);
  out.set("router policy route-map {} rule 10 match ip-prefix-list {}", name, name);
}

void write_router(const Fitting& fit, const std::string& vrf, const std::vector<Prefix>& networks,
                  bool summarised, Commands& out) {
  const std::string family = fmt::format("vrf {} router bgp address-family ipv4-unicast", vrf);
  out.set("vrf {} router bgp enable on", vrf);
  out.set("vrf {} router bgp path-selection multipath aspath-ignore on", vrf);
  out.set("{} enable on", family);
  out.set("{} multipaths ebgp {}", family, fit.paths(most_paths));
  if (networks.empty() && vrf == "default") return;
  write_map("OWN_" + vrf, networks, out);
  out.set("{} redistribute connected enable on", family);
  out.set("{} redistribute connected route-map OWN_{}", family, vrf);
  for (const Prefix network : networks) {
    if (summarised && network.length < 31)
      out.set("{} aggregate-route {} summary-only on", family, dotted(network));
  }
}

void write_sessions(const Fitting& fit, Commands& out) {
  out.set("vrf default router bgp address-family ipv4-unicast network {}/32", dotted(fit.device.loopback));
  out.set("vrf default router bgp peer-group FABRIC address-family ipv4-unicast enable on");
  if (fit.fabric.overlay) {
    out.set("evpn enable on");
    out.set("vrf default router bgp address-family l2vpn-evpn enable on");
    out.set("vrf default router bgp peer-group FABRIC address-family l2vpn-evpn enable on");
  }
  for (const SwitchPort& port : fit.device.ports) {
    if (port.peer_asn == 0) continue;
    const std::string neighbour = "vrf default router bgp neighbor " + dotted(port.peer_address);
    out.set("{} type numbered", neighbour);
    out.set("{} remote-as {}", neighbour, port.peer_asn);
    out.set("{} peer-group FABRIC", neighbour);
    if (port.drained) out.set("{} shutdown on", neighbour);
  }
}

void write_vrf(const Fitting& fit, const Vrf& vrf, Commands& out) {
  const Switch& device = fit.device;
  const std::string router = fmt::format("vrf {} router bgp", vrf.name);
  const std::string family = router + " address-family ipv4-unicast";
  out.set("vrf {} evpn enable on", vrf.name);
  out.set("vrf {} evpn vni {}", vrf.name, vrf.vni);
  // A summary hides the ports' own routes, which are the ones that another VRF can forward by.
  write_router(fit, vrf.name, vrf.networks, vrf.leaks.empty(), out);
  out.set("{} autonomous-system {}", router, device.asn);
  out.set("{} router-id {}", router, dotted(device.loopback));
  out.set("{} rd {}:{}", router, dotted(device.loopback), vrf.id);
  out.set("{} route-export to-evpn route-target {}", router, vrf.route_target);
  out.set("{} route-import from-evpn route-target {}", router, vrf.route_target);
  for (const std::string& target : vrf.imports)
    out.set("{} route-import from-evpn route-target {}", router, target);
  // Without the two maps, a service's VRF would pass each tenant's routes on to its other users.
  out.set("{} route-export to-evpn enable on", family);
  out.set("{} route-export to-evpn route-map OWN_{}", family, vrf.name);
  if (vrf.leaks.empty()) return;
  std::vector<Prefix> partners;
  out.set("{} route-import from-vrf enable on", family);
  for (const Vrf& other : device.vrfs) {
    if (std::ranges::count(vrf.leaks, other.name) == 0) continue;
    out.set("{} route-import from-vrf list {}", family, other.name);
    partners.insert(partners.end(), other.networks.begin(), other.networks.end());
  }
  write_map("INTO_" + vrf.name, partners, out);
  out.set("{} route-import from-vrf route-map INTO_{}", family, vrf.name);
}

void write_rule(const std::string& at, const Rule& rule, const char* flag, Commands& out) {
  using description::IpProtocol;
  const auto address = [](Prefix prefix) { return prefix.length == 0 ? "ANY" : dotted(prefix); };
  out.set("{} match ip source-ip {}", at, address(rule.source));
  out.set("{} match ip dest-ip {}", at, address(rule.destination));
  const auto [protocol, first, last] = rule.ports;
  if (protocol == IpProtocol::icmp) {
    out.set("{} match ip protocol icmp", at);
  } else if (protocol != IpProtocol::any) {
    const char* const name = protocol == IpProtocol::tcp ? "tcp" : "udp";
    out.set("{} match ip protocol {}", at, name);
    if (first > 0 || last < description::PortRange{}.last) {
      out.set("{} match ip {} {}-port {}", at, name, rule.reply ? "source" : "dest",
              first == last ? std::to_string(first) : fmt::format("{}:{}", first, last));
    }
  }
  if (flag != nullptr) {
    out.set("{} match ip tcp flags {}", at, flag);
    out.set("{} match ip tcp mask {}", at, flag);
  }
  out.set("{} action {}", at, rule.permit ? "permit" : "deny");
}

}  // namespace

void write_routing(const Fitting& fit, const Names& /*names*/, Commands& out) {
  const Switch& device = fit.device;
  out.set("router bgp enable on");
  out.set("router bgp autonomous-system {}", device.asn);
  out.set("router bgp router-id {}", dotted(device.loopback));
  write_router(fit, "default", device.networks, true, out);
  write_sessions(fit, out);
  if (device.vrfs.empty()) return;
  out.set("nve vxlan enable on");
  out.set("nve vxlan source address {}", dotted(device.loopback));
  out.set("nve vxlan encapsulation dscp action copy");
  out.set("nve vxlan decapsulation dscp action preserve");
  for (const Vrf& vrf : device.vrfs) write_vrf(fit, vrf, out);
}

void write_filters(const Fitting& fit, const Names& names, Commands& out) {
  for (const Filter& filter : fit.device.filters) {
    out.set("acl {} type ipv4", filter.name);
    int number = 0;
    const auto next = [&] { return fmt::format("acl {} rule {}", filter.name, ++number); };
    for (const Rule& rule : filter.rules) {
      write_rule(next(), rule, matches_flags(rule) ? "ack" : nullptr, out);
      if (matches_flags(rule)) write_rule(next(), rule, "rst", out);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::uint32_t filter = fit.device.ports[i].filter;
    if (filter != none) out.set("interface {} acl {} inbound", names[i], fit.device.filters[filter].name);
  }
}

}  // namespace closwright::config::cumulus
