#include "config/cli/huawei/huawei.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace closwright::config::cli::huawei {
namespace {

constexpr auto commands = std::to_array<Command>({
    {"", "sysname"},
    {"", "port split dimension interface *", Role::definition},
    {"", "acl name *", Role::filter},
    {"", "traffic classifier *", Role::filter},
    {"", "traffic behavior *", Role::filter},
    {"", "traffic policy *", Role::filter},
    {"", "evpn-overlay enable", Role::definition},
    {"", "ip vpn-instance *", Role::definition},
    {"", "vlan batch", Role::definition, "undo $0"},
    {"", "vlan *", Role::definition},
    {"", "diffserv domain *", Role::definition},
    {"", "drop-profile *", Role::definition},
    {"", "dcb pfc deadlock-detect interval", Role::definition},
    {"", "dcb pfc ROCE", Role::definition},
    {"", "qos buffer headroom-pool", Role::definition, "undo $0"},
    {"", "ip ip-prefix * index *", Role::definition},
    {"", "route-policy * * node *", Role::definition, "undo route-policy $1 node $3"},
    {"", "load-balance ecmp", Role::permanent},
    {"", "interface Vlanif*"},
    {"", "interface Nve*"},
    {"", "interface LoopBack*"},
    {"", "interface *", Role::permanent},
    {"", "bgp", Role::fixed},
    {"acl", "rule *"},
    {"vlan", "description"},
    {"diffserv", "ip-dscp-inbound *"},
    {"drop-profile", "ecn"},
    {"dcb pfc", "priority * deadlock-detect"},
    {"dcb pfc", "priority * deadlock-recovery"},
    {"load-balance", "ecmp mode", Role::setting, "undo $0"},
    {"interface", "description"},
    {"interface", "mtu"},
    {"interface", "mac-address"},
    {"interface", "port default vlan"},
    {"interface", "stp disable", Role::setting, "stp enable"},
    {"interface", "trust upstream"},
    {"interface", "qos drr *", Role::setting, "qos pq $1"},
    {"interface", "qos queue * drr weight"},
    {"interface", "qos queue * wred", Role::fixed},
    {"interface", "dcb pfc enable", Role::fixed},
    {"interface", "dcb pfc buffer * *"},
    {"interface", "mac-security-profile"},
    {"interface", "traffic-policy * inbound", Role::binding},
    {"interface", "ip binding vpn-instance", Role::fixed, "undo $0", "ip address"},
    {"interface", "ip address * * sub"},
    {"interface", "ip address", Role::fixed},
    {"interface", "source", Role::fixed, "undo $0"},
    {"ip vpn-instance", "vxlan vni", Role::fixed, "undo $0"},
    {"bgp", "router-id"},
    {"bgp", "peer * as-number", Role::fixed, "undo peer $1", "peer $1"},
    {"bgp", "peer * description"},
    {"ipv4-family", "route-distinguisher", Role::fixed, "undo $0", "vpn-target"},
    {"ipv4-family", "maximum load-balancing"},
    {"ipv4-family", "import-route direct"},
});

constexpr std::string_view split_command = "port split dimension interface ";

std::string cage_of(const Switch& self, const SwitchPort& port) {
  if (!port.given.empty()) return port.given.substr(0, port.given.find(':'));
  const std::int64_t speed = whole_gbps(self.model->speed);
  return speed == 1 ? fmt::format("GE1/0/{}", port.number) : fmt::format("{}GE1/0/{}", speed, port.number);
}

std::vector<std::string> port_names(const Fabric& /*fabric*/, const Switch& self) {
  std::vector<std::string> names;
  names.reserve(self.ports.size());
  for (const SwitchPort& port : self.ports) {
    if (!port.given.empty())
      names.push_back(port.given);
    else
      names.push_back(cage_of(self, port) + (port.split > 1 ? fmt::format(":{}", port.part + 1) : ""));
  }
  return names;
}

void add_breakouts(Device& device) {
  const base::Rate whole = device.self.model->speed;
  const bool splits = whole == base::gbps(100) || whole == base::gbps(200) || whole == base::gbps(400);
  int last = 0;
  for (const SwitchPort& port : device.self.ports) {
    const bool fills = port.speed.bits_per_second * port.split == whole.bits_per_second;
    if (!fills || (port.split > 1 && (!splits || (port.split != 2 && port.split != 4)))) {
      device.cannot(
          fmt::format("{} x {} on a port of {}", port.split, base::show(port.speed), base::show(whole)),
          "The command differs by model. Put it in the base config.");
    } else if (port.split > 1 && port.number != last) {
      device.config.add(fmt::format("{}{} split-type {}*{}GE", split_command, cage_of(device.self, port),
                                    port.split, whole_gbps(port.speed)));
    }
    last = port.number;
  }
}

void add_filter(Block& config, const Filter& filter) {
  const std::string& name = filter.name;
  add_rules(config.add(fmt::format("acl name {} advance", name)), filter, "tcp-flag established");
  config.add(fmt::format("traffic classifier {} type or", name)).add("if-match acl " + name);
  // What a rule denies is dropped whatever the behavior.
  config.add("traffic behavior " + name).add("permit");
  config.add("traffic policy " + name).add(fmt::format("classifier {0} behavior {0} precedence 5", name));
}

void add_address(const Device& device, const SwitchPort& port, Block& interface) {
  interface.add(fmt::format("mtu {}", device.fit("an MTU", device.fabric.switch_mtu, 46, 9198)));
  if (port.vrf != none) interface.add("ip binding vpn-instance " + device.self.vrfs[port.vrf].name);
  if (!port.address) return;
  interface.add("ip address " + with_mask(*port.address));
  if (!port.bonded) return;
  interface.add("mac-address " + grouped_mac(shared_gateway_mac, '-'));
  interface.add("arp direct-route enable");
}

void add_port(Device& device, std::size_t index) {
  const SwitchPort& port = device.self.ports[index];
  // Host routes from ARP need a VLAN interface, and MACsec a switched port.
  const bool switched = port.address && (port.bonded || port.macsec);
  const int vlan = device.vlan_of(port);
  if (switched) device.config.add(fmt::format("vlan {}", vlan)).add("description " + device.names[index]);
  Block& interface = device.config.add("interface " + device.names[index]);
  interface.add(switched ? "portswitch" : "undo portswitch");
  interface.add(fmt::format("description to {} {}", port.peer, port.peer_label));
  add_port_qos(device, index, interface);
  if (port.macsec) interface.add("mac-security-profile closwright");
  if (port.filter != none)
    interface.add(fmt::format("traffic-policy {} inbound", device.self.filters[port.filter].name));
  if (switched) {
    interface.add(fmt::format("port default vlan {}", vlan));
    interface.add("stp disable");
  } else {
    add_address(device, port, interface);
  }
  interface.add("undo shutdown");
  if (switched) add_address(device, port, device.config.add(fmt::format("interface Vlanif{}", vlan)));
}

void build(Device& device) {
  Block& config = device.config;
  const Switch& self = device.self;
  config.add("sysname " + self.name);
  config.add("lldp enable");
  add_breakouts(device);
  add_qos(device);
  add_vrfs(device);
  for (const Filter& filter : self.filters) add_filter(config, filter);
  if (self.management) config.add("interface MEth0/0/0").add("ip address " + with_mask(*self.management));
  config.add("interface LoopBack0").add("ip address " + with_mask({self.loopback, 32}));
  for (std::size_t index = 0; index < self.ports.size(); ++index) add_port(device, index);
  add_routing(device);
}

bool has_keys(const Block& config, const std::string& /*port*/) {
  return find(config, "mac-security-profile name closwright") != nullptr;
}

/// Whether `one` splits a port that `other` uses in another way. That wipes the port's config.
bool splits_anew(const Block& one, const Block& other) {
  return std::ranges::any_of(one.children, [&](const Block& split) {
    if (!split.line.starts_with(split_command) || find(other, split.line) != nullptr) return false;
    const std::size_t start = split_command.size();
    const std::string cage = split.line.substr(start, split.line.find(' ', start) - start);
    return find(other, "interface " + cage) != nullptr ||
           find(other, std::string(split_command) + cage) != nullptr;
  });
}

std::optional<File> change_file(const File& from, const File& to) {
  const Block before = parse(from.content, syntax());
  const Block after = parse(to.content, syntax());
  if (splits_anew(before, after) || splits_anew(after, before)) return {};
  return change(from, to, syntax());
}

}  // namespace

const Syntax& syntax() {
  static constexpr Syntax vrp{'#', 1, "undo", "quit", false, "system-view", "commit", "return", commands};
  return vrp;
}

Target target() {
  return {
      "huawei",
      "",
      is_routed,
      [](const Intent& /*intent*/, std::span<const Fabric* const> fabrics, Output& output) {
        write_switches(
            {&syntax(), "Huawei CloudEngine V300, as on the CE8855 and CE6885", port_names, build, has_keys,
             "Define `mac-security-profile name closwright` there, and the ports' keys."},
            fabrics, output);
      },
      change_file,
      "Load a whole file with `startup saved-configuration FILE` and a restart; enter a change in order, and "
      "stop at the first error.",
      port_names};
}

}  // namespace closwright::config::cli::huawei
