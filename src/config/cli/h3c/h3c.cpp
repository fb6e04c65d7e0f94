#include "config/cli/h3c/h3c.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace closwright::config::cli::h3c {
namespace {

constexpr auto commands = std::to_array<Command>({
    {"", "sysname"},
    {"", "acl advanced name *", Role::filter},
    {"", "l2vpn enable", Role::definition},
    {"", "ip vpn-instance *", Role::definition},
    {"", "qos wred queue table *", Role::definition},
    {"", "qos map-table *", Role::permanent},
    {"", "priority-flow-control poolid * headroom", Role::definition},
    {"", "priority-flow-control deadlock precision"},
    {"", "priority-flow-control deadlock cos *"},
    {"", "priority-flow-control deadlock auto-recover cos *"},
    {"", "priority-flow-control deadlock auto-recover action"},
    {"", "buffer egress cell queue * shared", Role::setting, "", "buffer apply"},
    {"", "ip prefix-list * index *", Role::definition},
    {"", "route-policy * * node *", Role::definition},
    {"", "interface Vsi-interface*"},
    {"", "interface Vlan-interface*"},
    {"", "interface LoopBack*"},
    {"", "interface *", Role::permanent},
    {"", "bgp", Role::fixed, "undo $0"},
    {"acl", "rule *"},
    {"qos map-table", "import *"},
    {"qos wred", "queue * drop-level *", Role::setting, "undo queue $1"},
    {"qos wred", "queue * weighting-constant"},
    {"interface", "port link-mode", Role::setting, "port link-mode bridge"},
    {"interface", "description"},
    {"interface", "speed"},
    {"interface", "mtu"},
    {"interface", "mac-address"},
    {"interface", "qos trust"},
    {"interface", "qos wfq byte-count", Role::setting, "undo qos wfq"},
    {"interface", "qos wfq *"},
    {"interface", "qos wred apply", Role::fixed},
    {"interface", "priority-flow-control enable", Role::setting, "undo priority-flow-control"},
    {"interface", "priority-flow-control no-drop dot1p"},
    {"interface", "priority-flow-control dot1p * *"},
    {"interface", "packet-filter name * inbound", Role::binding},
    {"interface", "ip binding vpn-instance", Role::fixed, "", "ip address"},
    {"interface", "ip address * * sub"},
    {"interface", "ip address", Role::fixed},
    {"interface", "l3-vni", Role::fixed},
    {"ip vpn-instance", "route-distinguisher", Role::fixed},
    {"bgp", "router-id"},
    {"bgp", "peer * as-number", Role::fixed, "undo peer $1", "peer $1"},
    {"bgp", "peer * description"},
    {"bgp", "peer * connect-interface"},
    {"bgp", "peer * ebgp-max-hop"},
    {"address-family", "balance as-path-relax"},
    {"address-family", "balance as-path-neglect"},
    {"address-family", "balance"},
    {"address-family", "import-route direct"},
});

/// Empty for a speed that has no kind of interface.
std::string_view kind_of(std::int64_t bits_per_second) {
  static constexpr auto kinds = std::to_array<std::pair<int, std::string_view>>({{1, "GigabitEthernet"},
                                                                                 {10, "Ten-GigabitEthernet"},
                                                                                 {25, "Twenty-FiveGigE"},
                                                                                 {40, "FortyGigE"},
                                                                                 {50, "FiftyGigE"},
                                                                                 {100, "HundredGigE"},
                                                                                 {200, "TwoHundredGigE"},
                                                                                 {400, "FourHundredGigE"},
                                                                                 {800, "EightHundredGigE"}});
  for (const auto& [speed, name] : kinds) {
    if (base::gbps(speed).bits_per_second == bits_per_second) return name;
  }
  return {};
}

std::int64_t share_of(const Switch& self, const SwitchPort& port) {
  return self.model->speed.bits_per_second / port.split;
}

std::vector<std::string> port_names(const Fabric& /*fabric*/, const Switch& self) {
  std::vector<std::string> names;
  names.reserve(self.ports.size());
  for (const SwitchPort& port : self.ports) {
    const std::string_view kind = kind_of(share_of(self, port));
    names.push_back(!port.given.empty()
                        ? port.given
                        : fmt::format("{}1/0/{}{}", kind.empty() ? "Ethernet" : kind, port.number,
                                      port.split > 1 ? fmt::format(":{}", port.part + 1) : ""));
  }
  return names;
}

void add_breakouts(Device& device) {
  const Switch& self = device.self;
  const std::string_view whole = kind_of(self.model->speed.bits_per_second);
  int last = 0;
  for (const SwitchPort& port : self.ports) {
    const std::string_view part = kind_of(share_of(self, port));
    if (whole.empty() || part.empty()) {
      device.cannot(fmt::format("{} x {} on a port of {}", port.split, base::show(port.speed),
                                base::show(self.model->speed)),
                    "Give the ports' names in a cable list, and any breakout in the base config.");
    } else if (port.split > 1 && port.number != last) {
      device.config.add(fmt::format("interface {}1/0/{}", whole, port.number))
          .add("using " + (part.starts_with("Ten-") ? "tengige" : base::lower(part)));
    }
    last = port.number;
  }
}

void add_port(Device& device, std::size_t index) {
  const SwitchPort& port = device.self.ports[index];
  Block& interface = device.config.add("interface " + device.names[index]);
  interface.add("port link-mode route");
  interface.add(fmt::format("description to {} {}", port.peer, port.peer_label));
  if (port.speed.bits_per_second != share_of(device.self, port))
    interface.add(fmt::format("speed {}", port.speed.bits_per_second / 1'000'000));
  interface.add(fmt::format("mtu {}", device.fit("an MTU", device.fabric.switch_mtu, 46, 9198)));
  add_port_qos(device, index, interface);
  if (port.macsec) {
    interface.add("macsec desire");
    interface.add("mka enable");
  }
  if (port.filter != none)
    interface.add(fmt::format("packet-filter name {} inbound", device.self.filters[port.filter].name));
  if (port.vrf != none) interface.add("ip binding vpn-instance " + device.self.vrfs[port.vrf].name);
  if (port.address) interface.add("ip address " + with_mask(*port.address));
  if (port.address && port.bonded) {
    interface.add("mac-address " + grouped_mac(shared_gateway_mac, '-'));
    interface.add("arp route-direct advertise");
  }
  interface.add("undo shutdown");
}

void build(Device& device) {
  Block& config = device.config;
  const Switch& self = device.self;
  config.add("sysname " + self.name);
  config.add("lldp global enable");
  add_breakouts(device);
  add_qos(device);
  add_vrfs(device);
  for (const Filter& filter : self.filters)
    add_rules(config.add("acl advanced name " + filter.name), filter, "established");
  if (self.management)
    config.add("interface M-GigabitEthernet0/0/0").add("ip address " + with_mask(*self.management));
  config.add("interface LoopBack0").add("ip address " + with_mask({self.loopback, 32}));
  for (std::size_t index = 0; index < self.ports.size(); ++index) add_port(device, index);
  add_routing(device);
}

bool has_keys(const Block& config, const std::string& port) {
  const Block* interface = find(config, "interface " + port);
  return interface != nullptr && find(*interface, "mka psk") != nullptr;
}

std::vector<Block> breakouts_of(const File& file) {
  std::vector<Block> blocks = parse(file.content, syntax()).children;
  std::erase_if(blocks, [](const Block& block) { return find(block, "using") == nullptr; });
  return blocks;
}

/// Splitting or joining a port deletes the interface whose view the command is given in.
std::optional<File> change_file(const File& from, const File& to) {
  if (breakouts_of(from) != breakouts_of(to)) return {};
  return change(from, to, syntax());
}

}  // namespace

const Syntax& syntax() {
  static constexpr Syntax comware{'#', 1, "undo", "quit", false, "system-view", "", "return", commands};
  return comware;
}

Target target() {
  return {
      "h3c",
      "",
      is_routed,
      [](const Intent& /*intent*/, std::span<const Fabric* const> fabrics, Output& output) {
        write_switches({&syntax(), "H3C Comware 7 and 9, as on the S9825 and S9827", port_names, build,
                        has_keys, "Comware has no keys by name: put `mka psk` under each such port there."},
                       fabrics, output);
      },
      change_file,
      "Load a whole file with `startup saved-configuration FILE` and a restart; enter a change in order, and "
      "stop at the first error.",
      port_names};
}

}  // namespace closwright::config::cli::h3c
