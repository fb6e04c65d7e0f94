#include "config/cli/eos/eos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace closwright::config::cli::eos {
namespace {

constexpr auto commands = std::to_array<Command>({
    {"", "hostname"},
    {"", "service routing protocols model"},
    {"", "ip access-list standard *", Role::definition},
    {"", "ip access-list *", Role::filter},
    {"", "vrf instance *", Role::definition},
    {"", "vlan internal"},
    {"", "vlan *", Role::definition},
    {"", "qos profile *", Role::definition},
    {"", "qos map dscp *"},
    {"", "platform trident mmu queue profile * apply"},
    {"", "platform trident mmu queue profile *", Role::definition},
    {"", "platform trident mmu headroom-pool limit"},
    {"", "priority-flow-control pause watchdog default *"},
    {"", "priority-flow-control pause watchdog action"},
    {"", "ip virtual-router mac-address"},
    {"", "interface Ethernet*", Role::permanent},
    {"", "interface Management*", Role::permanent},
    {"", "router bgp", Role::fixed, "no $0"},
    {"platform", "ingress *"},
    {"platform", "egress * queue * *"},
    {"qos profile", "qos trust"},
    {"qos profile", "uc-tx-queue *", Role::permanent},
    {"uc-tx-queue", "priority"},
    {"uc-tx-queue", "bandwidth percent"},
    {"uc-tx-queue", "random-detect ecn minimum-threshold", Role::setting, "no random-detect ecn"},
    {"interface", "description"},
    {"interface", "speed"},
    {"interface", "mtu"},
    {"interface", "switchport access vlan"},
    {"interface", "service-profile", Role::setting, "no $0"},
    {"interface", "mac security profile"},
    {"interface", "ip access-group * out"},
    {"interface", "ip access-group", Role::binding, "no $0"},
    {"interface", "vrf", Role::fixed, "", "ip address"},
    {"interface", "ip address * secondary"},
    {"interface", "ip address virtual", Role::fixed},
    {"interface", "ip address", Role::fixed},
    {"interface", "vxlan source-interface"},
    {"interface", "vxlan udp-port"},
    {"interface", "vxlan vrf * vni", Role::fixed, "no $0"},
    {"router bgp", "router-id"},
    {"router bgp", "maximum-paths"},
    {"router bgp", "neighbor * remote-as", Role::fixed, "no neighbor $1", "neighbor $1"},
    {"router bgp", "neighbor * description"},
    {"router bgp", "neighbor * maximum-routes"},
    {"router bgp", "neighbor * send-community"},
    {"vrf", "rd", Role::fixed},
    {"vrf", "maximum-paths"},
    {"vrf", "description"},
    {"vlan", "name"},
});

/// OSFP and QSFP-DD have eight lanes, QSFP four and SFP one.
int lanes_of(const Switch& self) {
  const std::int64_t speed = whole_gbps(self.model->speed);
  if (speed >= 400) return 8;
  return speed >= 100 || speed == 40 ? 4 : 1;
}

std::vector<std::string> port_names(const Fabric& /*fabric*/, const Switch& self) {
  std::vector<std::string> names;
  names.reserve(self.ports.size());
  for (const SwitchPort& port : self.ports) {
    const int lanes = std::max(lanes_of(self), port.split);
    if (!port.given.empty())
      names.push_back(port.given);
    else if (lanes == 1)
      names.push_back(fmt::format("Ethernet{}", port.number));
    else
      names.push_back(fmt::format("Ethernet{}/{}", port.number, (port.part * (lanes / port.split)) + 1));
  }
  return names;
}

/// The speed of a port's first lane is also what breaks the port out.
void add_speed(const Device& device, const SwitchPort& port, Block& interface) {
  const std::int64_t speed = whole_gbps(port.speed);
  const std::int64_t lane =
      std::max<std::int64_t>(whole_gbps(device.self.model->speed) / lanes_of(device.self), 1);
  const bool exact = base::gbps(speed) == port.speed && port.split <= lanes_of(device.self);
  if (exact && (speed == 1 || speed == 10 || speed == 25 || speed == 40)) {
    interface.add(fmt::format("speed {}g", speed));
  } else if (exact && lane <= 100 &&
             (speed == 50 || speed == 100 || speed == 200 || speed == 400 || speed == 800)) {
    interface.add(fmt::format("speed {}g-{}", speed, std::max<std::int64_t>(speed / lane, 1)));
  } else {
    device.cannot(fmt::format("a link of {} on a port of {}", base::show(port.speed),
                              base::show(device.self.model->speed)),
                  "No speed is written. Set it in the base config.");
  }
}

std::string address_of(Prefix prefix) {
  if (prefix.length == 0) return "any";
  return prefix.length == 32 ? "host " + base::dotted(prefix.address) : base::dotted(prefix.network());
}

void add_filter(Block& config, const Filter& filter) {
  Block& acl = config.add("ip access-list " + filter.name);
  for (const Rule& rule : filter.rules) {
    std::string ports = ports_of(rule);
    if (!ports.empty()) ports.insert(0, " ");
    const bool established = rule.reply && rule.ports.protocol == description::IpProtocol::tcp;
    acl.add(fmt::format("{} {} {} {}{} {}{}{}", acl.children.size() + 1, rule.permit ? "permit" : "deny",
                        protocol_of(rule), address_of(rule.source), rule.reply ? ports : "",
                        address_of(rule.destination), rule.reply ? "" : ports,
                        established ? " established" : ""));
  }
}

void add_address(const Device& device, const SwitchPort& port, Block& interface) {
  interface.add(fmt::format("mtu {}", device.fit("an MTU", device.fabric.switch_mtu, 68, 9214)));
  if (port.vrf != none) interface.add("vrf " + device.self.vrfs[port.vrf].name);
  if (!port.address) return;
  interface.add((port.bonded ? "ip address virtual " : "ip address ") + base::dotted(*port.address));
  if (port.bonded) interface.add("ip attached-host route export");
}

void add_port(Device& device, std::size_t index) {
  const SwitchPort& port = device.self.ports[index];
  const bool switched = port.bonded && port.address;
  const int vlan = device.vlan_of(port);
  if (switched) device.config.add(fmt::format("vlan {}", vlan)).add(fmt::format("name BOND{}", vlan));
  Block& interface = device.config.add("interface " + device.names[index]);
  interface.add(fmt::format("description to {} {}", port.peer, port.peer_label));
  add_speed(device, port, interface);
  interface.add(switched ? "switchport" : "no switchport");
  interface.add("service-profile " + device.profiles[device.profile_of[index]].name);
  if (port.macsec) interface.add("mac security profile closwright");
  if (port.filter != none)
    interface.add(fmt::format("ip access-group {} in", device.self.filters[port.filter].name));
  if (switched) {
    interface.add(fmt::format("switchport access vlan {}", vlan));
    interface.add("spanning-tree portfast");
  } else {
    add_address(device, port, interface);
  }
  interface.add("no shutdown");
  if (switched) add_address(device, port, device.config.add(fmt::format("interface Vlan{}", vlan)));
}

void build(Device& device) {
  Block& config = device.config;
  const Switch& self = device.self;
  config.add("hostname " + self.name);
  config.add("service routing protocols model multi-agent");
  config.add("ip routing");
  config.add("lldp run");
  if (std::ranges::any_of(self.ports, &SwitchPort::bonded))
    config.add("ip virtual-router mac-address " + std::string(shared_gateway_mac));
  add_qos(device);
  add_vrfs(device);
  for (const Filter& filter : self.filters) add_filter(config, filter);
  if (self.management)
    config.add("interface Management1").add("ip address " + base::dotted(*self.management));
  config.add("interface Loopback0").add("ip address " + base::dotted(Prefix{self.loopback, 32}));
  for (std::size_t index = 0; index < self.ports.size(); ++index) add_port(device, index);
  add_routing(device);
}

bool has_keys(const Block& config, const std::string& /*port*/) {
  const Block* security = find(config, "mac security");
  return security != nullptr && find(*security, "profile closwright") != nullptr;
}

}  // namespace

const Syntax& syntax() {
  static constexpr Syntax eos{'!', 3, "no", "exit", false, "configure", "", "end", commands};
  return eos;
}

Target target() {
  return {"eos",
          "",
          is_routed,
          [](const Intent& /*intent*/, std::span<const Fabric* const> fabrics, Output& output) {
            write_switches(
                {&syntax(), "Arista EOS 4.30 and later on the 7060X series", port_names, build, has_keys,
                 "Define `profile closwright` under `mac security` there, with its keys."},
                fabrics, output);
          },
          [](const File& from, const File& to) { return std::optional(change(from, to, syntax())); },
          "Load a whole file with `copy FILE running-config`; enter a change in order, and stop at the first "
          "error.",
          port_names};
}

}  // namespace closwright::config::cli::eos
