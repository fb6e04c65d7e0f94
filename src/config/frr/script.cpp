#include <algorithm>

#include "config/frr/frr.hpp"
#include "config/linux.hpp"

namespace closwright::config::frr {
namespace {

constexpr std::string_view helpers = R"(
exists() {
  ip link show dev "$1" &>/dev/null
}

set_ipv4() {
  echo "$2" >"/proc/sys/net/ipv4/$1"
}

need ip iproute2
for port in "${ports[@]}"; do
  exists "$port" || fail "there is no port $port. Break its cage out, or give the real name in the inventory."
done
)";

constexpr std::string_view load_filters = R"sh(
need nft nftables
nft -f "$(dirname "$0")/tenants.nft"
)sh";

constexpr std::string_view drop_filters = R"(
if command -v nft >/dev/null; then
  nft 'add table inet closwright; delete table inet closwright'
fi
)";

constexpr std::string_view drop_devices = R"(
# What an earlier run made, and this one does not want. A bridge takes its VLANs with it.
while IFS=' :@' read -r _ device rest; do
  if [[ $rest == *'alias closwright' && " $devices " != *" $device "* ]] && exists "$device"; then
    ip link delete dev "$device"
  fi
done < <(ip -oneline link show)
)";

constexpr std::string_view overlay = R"(
need bridge iproute2

create() {
  local device=$1
  shift
  exists "$device" || ip link add name "$device" "$@"
  ip link set dev "$device" alias closwright
}

# vrf NAME ID VNI
vrf() {
  create "$1" type vrf table $((1000 + $2))
  ip link set dev "$1" up
  # Without it, what the VRF has no route for would be looked up in the main table.
  ip route replace vrf "$1" unreachable default metric 4278198272
  bridge vlan add dev br-fabric vid "$2" self
  bridge vlan add dev vxlan-fabric vid "$2"
  # A mapping cannot be added twice.
  if ! message=$(LC_ALL=C bridge vlan add dev vxlan-fabric vid "$2" tunnel_info id "$3" 2>&1); then
    [[ $message == *'File exists'* ]] || fail "VLAN $2 cannot be mapped to VNI $3: $message"
  fi
  create "vlan$2" link br-fabric type vlan id "$2"
  ip link set dev "vlan$2" master "$1" mtu "$inner_mtu" addrgenmode none up
}

# Linux copies ECN to the outer header and back by itself, and DSCP because of 'tos inherit'.
if exists vxlan-fabric && [[ $(ip -details link show dev vxlan-fabric) != *" local $loopback "* ]]; then
  ip link delete dev vxlan-fabric
fi
create br-fabric type bridge vlan_filtering 1 vlan_default_pvid 0
create vxlan-fabric type vxlan external local "$loopback" dstport 4789 tos inherit nolearning
ip link set dev vxlan-fabric master br-fabric mtu "$inner_mtu" addrgenmode none up
ip link set dev vxlan-fabric type bridge_slave vlan_tunnel on neigh_suppress on learning off
ip link set dev br-fabric address "$router_mac" mtu "$inner_mtu" addrgenmode none up
)";

constexpr std::string_view forwarding = R"(
for port in "${ports[@]}"; do
  ip link set dev "$port" mtu "$mtu" up
  # Loose: the way back may be by another port.
  set_ipv4 "conf/$port/rp_filter" 2
  set_ipv4 "conf/$port/ignore_routes_with_linkdown" 1
done

# Hash UDP and TCP ports too, or all queue pairs of two NICs take one path.
set_ipv4 fib_multipath_hash_policy 1
# So that a trace tells parallel links apart.
set_ipv4 icmp_errors_use_inbound_ifaddr 1
set_ipv4 ip_forward 1
)";

/// A route into another VRF names its VNI itself, and Linux then ignores the device's `tos inherit`.
void add_outer_dscp(std::string& text, const Fabric& fabric) {
  constexpr int inner_dscp_bit = (8 + 8 + 14 + 1) * 8;  // After UDP, VXLAN, Ethernet and IP's first byte.
  text += R"(
# 'tos inherit' does not hold for routes into another VRF.
need nft nftables
nft -f - <<END
table ip closwright_dscp
delete table ip closwright_dscp
table ip closwright_dscp {
  chain outer {
    type filter hook postrouting priority mangle;
)";
  for (const TrafficClass& traffic : fabric.classes) {
    if (traffic.dscp == 0) continue;
    add_line(text, "    ip saddr $loopback udp dport 4789 @th,{0},6 {1} ip dscp set {1}", inner_dscp_bit,
             traffic.dscp);
  }
  text += "  }\n}\nEND\n";
}

void add_overlay(std::string& text, const Device& device) {
  const Switch& box = device.box;
  const auto byte = [&](unsigned shift) { return (box.loopback >> shift) & 0xffU; };
  add_line(text, "\nloopback={}\nrouter_mac=02:00:{:02x}:{:02x}:{:02x}:{:02x}\ninner_mtu={}",
           base::dotted(box.loopback), byte(24), byte(16), byte(8), byte(0), device.fabric.host_mtu);
  text += overlay;
  if (std::ranges::any_of(box.vrfs, [](const Vrf& vrf) { return !vrf.imports.empty(); }))
    add_outer_dscp(text, device.fabric);
  text += '\n';
  for (const Vrf& vrf : box.vrfs) add_line(text, "vrf {} {} {}", vrf.name, vrf.id, vrf.vni);
  for (std::size_t i = 0; i < box.ports.size(); ++i) {
    const std::uint32_t vrf = box.ports[i].vrf;
    if (vrf != none) add_line(text, "ip link set dev {} master {}", device.ports[i], box.vrfs[vrf].name);
  }
}

}  // namespace

std::string script(const Device& device) {
  const Switch& box = device.box;
  std::string text;
  add_line(text, "#!/usr/bin/env bash\n# Written by closwright for {}. It can be run again at any time.",
           box.name);
  text += script_preamble;
  text += "\nports=(";
  constexpr std::size_t per_line = 12;
  for (std::size_t i = 0; i < device.ports.size(); ++i)
    text += (i % per_line == 0 ? "\n  " : " ") + device.ports[i];
  add_line(text, "\n)\nmtu={}", device.fabric.switch_mtu);
  text += box.vrfs.empty() ? "devices='" : "devices='br-fabric vxlan-fabric";
  for (const Vrf& vrf : box.vrfs) text += fmt::format(" {} vlan{}", vrf.name, vrf.id);
  text += "'\n";

  text += helpers;
  // In this order a run that fails leaves no server unchecked: filters rely on VRFs, and a port that leaves
  // its VRF relies on filters.
  if (!box.vrfs.empty()) add_overlay(text, device);
  text += box.filters.empty() ? drop_filters : load_filters;
  for (std::size_t i = 0; i < box.ports.size(); ++i) {
    const SwitchPort& port = box.ports[i];
    if (!box.vrfs.empty() && port.server != none && port.vrf == none)
      add_line(text, "ip link set dev {} nomaster", device.ports[i]);
    if (port.bonded) add_line(text, "ip link set dev {} address {}", device.ports[i], shared_gateway_mac);
  }
  text += drop_devices;
  text += forwarding;
  return text;
}

}  // namespace closwright::config::frr
