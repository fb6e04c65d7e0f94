#include <algorithm>

#include "tenancy/verify/dialects/reading.hpp"

// Arista EOS and FRR, whose command lines descend from one.
namespace closwright::tenancy::verify {
namespace {

std::size_t after_no(const Statement& statement) { return statement.is("no") ? 1 : 0; }

bool is_harmless(const Statement& statement) {
  return statement.is_any({"hostname",
                           "frr",
                           "service",
                           "log",
                           "logging",
                           "line",
                           "password",
                           "enable",
                           "username",
                           "aaa",
                           "banner",
                           "alias",
                           "boot",
                           "clock",
                           "dns",
                           "ntp",
                           "snmp-server",
                           "tacacs-server",
                           "radius-server",
                           "lldp",
                           "qos",
                           "priority-flow-control",
                           "platform trident mmu",
                           "queue-monitor",
                           "load-interval",
                           "transceiver",
                           "sflow",
                           "spanning-tree",
                           "management",
                           "daemon",
                           "errdisable",
                           "terminal",
                           "ptp",
                           "bfd",
                           "agentx",
                           "debug",
                           "mac security",
                           "mac address-table aging-time",
                           "arp aging",
                           "vrf instance",
                           "system l1",
                           "system control-plane",
                           "ip name-server",
                           "ip domain",
                           "ip domain-name",
                           "ip host",
                           "ip hardware fib",
                           "ip load-sharing",
                           "ip virtual-router mac-address",
                           "ip community-list",
                           "bgp community-list",
                           "ip nht",
                           "ip icmp",
                           "ipv6 prefix-list",
                           "ipv6 access-list",
                           "ipv6 forwarding",
                           "Building",
                           "Current",
                           "configure"},
                          after_no(statement));
}

bool is_harmless_on_port(const Statement& statement) {
  return statement.is_any({"description",
                           "speed",
                           "mtu",
                           "l2 mtu",
                           "service-profile",
                           "qos",
                           "priority-flow-control",
                           "uc-tx-queue",
                           "tx-queue",
                           "flowcontrol",
                           "error-correction",
                           "mac security",
                           "spanning-tree",
                           "lldp",
                           "load-interval",
                           "logging",
                           "sflow",
                           "snmp",
                           "ptp",
                           "bfd",
                           "link-detect",
                           "link-debounce",
                           "transceiver",
                           "bandwidth",
                           "storm-control",
                           "autostate",
                           "arp aging",
                           "ipv6 nd",
                           "queue-monitor",
                           "vxlan qos",
                           "vxlan udp-port 4789"},
                          after_no(statement));
}

void read_rule(const Statement& statement, const Reading& reading, Filter& filter, bool standard) {
  Words words(statement, 0);
  std::int64_t order = filter.rules.empty() ? 10 : filter.rules.back().order + 10;
  if (is_number(words.peek())) order = number_of(words.next());
  if (words.sees({"remark", "counters", "statistics"})) return;
  const bool permit = permits(words.next());
  Match match;
  if (!standard) match.box.protocol = protocol_of(words.next());
  match.box.source = words.addresses();
  if (!standard) {
    match.source_ports = words.ports();
    match.box.destination = words.addresses();
    match.destination_ports = words.ports();
  }
  if (words.take("established")) match.established();
  while (!words.done()) {
    if (words.take("log")) continue;
    const std::uint32_t flag = flag_of(words.next());
    for (Pattern& flags : match.flags) flags = {flags.value | flag, flags.mask | flag};
  }
  match.add_to(filter, order, permit, reading.at(statement));
}

void read_acl(const Statement& statement, const Reading& reading) {
  Words words(statement, 2);
  const bool standard = words.take("standard");
  Filter& filter = reading.filter(words.last(), statement);
  reading.each(
      statement, [&](const Statement& rule) { read_rule(rule, reading, filter, standard); }, &filter.doubts);
  filter.permits_rest = filter.rules.empty();
}

void read_tunnel(const Statement& line, const Reading& reading) {
  if (line.is("vxlan source-interface *")) {
    reading.device.tunnel_source = line.word(2);
  } else if (line.is("vxlan vrf * vni *")) {
    reading.vrf(line.word(2), line).vni = number_of(line.word(4));
  } else {
    require(line.is("vxlan vlan * vni"));
    reading.device.stretched_vlans[static_cast<int>(number_of(line.word(2), 4095))] = reading.at(line);
  }
}

void read_port_line(const Statement& line, const Reading& reading, Interface& port) {
  Words words(line, 0);
  if (words.take_any({"ip address virtual", "ip address"})) {
    port.addresses.push_back(words.prefix());
  } else if (words.take_any({"vrf forwarding", "vrf"})) {
    port.vrf = reading.mention(words.last(), line);
  } else if (line.is_any({"ip access-group * in", "ip access-group * out"})) {
    one_of(line.word(3) == "in", port.in, port.out) = {reading.mention(line.word(2), line)};
  } else if (line.is("shutdown", after_no(line))) {
    port.down = line.is("shutdown");
  } else if (words.take("switchport access vlan")) {
    const int vlan = static_cast<int>(number_of(words.last(), 4095));
    if (port.access_vlan != 0) port.access_vlan = vlan;
  } else if (words.take_any({"switchport mode access", "switchport", "no switchport"})) {
    require(words.done());
    port.access_vlan = line.is("no") ? 0 : std::max(port.access_vlan, 1);
  } else if (line.is("ip attached-host route export")) {
    port.host_routes = true;
  } else if (!is_harmless_on_port(line) && !line.is("ip virtual-router address")) {
    read_tunnel(line, reading);
  }
}

void read_interface(const Statement& statement, const Reading& reading) {
  const std::string_view name = statement.word(1);
  const bool is_new = !reading.device.interfaces.contains(name);
  Interface& port = reading.interface(name, statement);
  port.management = starts_with_any(name, {"Management", "eth0"});
  if (statement.is("vrf *", 2)) port.vrf = reading.mention(statement.word(3), statement);
  require(name.find_first_of(".,") == std::string_view::npos);
  if (name.starts_with("Vlan")) port.gateway_of = vlan_in(name);
  if (is_new && name.starts_with("Ethernet")) port.access_vlan = 1;
  Doubts aside;
  reading.each(
      statement, [&](const Statement& line) { read_port_line(line, reading, port); },
      port.management ? &aside : nullptr);
}

void read_route(const Statement& statement, const Reading& reading, std::string_view vrf) {
  Words words(statement, 2);
  if (words.take("vrf")) vrf = words.next();
  const Prefix prefix = words.prefix();
  reading.static_route(vrf, prefix, words, statement);
}

void read_vrf(const Statement& statement, const Reading& reading) {
  const std::string& name = Words(statement, 1).last();
  Vrf& vrf = reading.vrf(name, statement);
  reading.each(statement, [&](const Statement& line) {
    if (line.is("vni *")) {
      vrf.vni = number_of(line.word(1));
    } else if (line.is("ip route")) {
      read_route(line, reading, name);
    } else {
      require(line.is("ip nht"));
    }
  });
}

void read_statement(const Statement& statement, const Reading& reading, bool frr) {
  if (statement.is("interface *")) {
    read_interface(statement, reading);
  } else if (statement.is("ip access-list")) {
    read_acl(statement, reading);
  } else if (statement.is("ip route")) {
    read_route(statement, reading, main_vrf);
  } else if (statement.is("ip prefix-list *")) {
    const std::string& name = statement.words[2];
    reading.prefix_list(name, {statement, 3});
    reading.each(statement, [&](const Statement& line) { reading.prefix_list(name, {line, 0}); });
  } else if (statement.is("route-map")) {
    reading.route_map(statement);
  } else if (statement.is("router bgp *")) {
    read_eos_bgp(statement, reading, frr);
  } else if (statement.is("vlan")) {
    reading.each(statement, [](const Statement& line) { require(line.is_any({"name", "state active"})); });
  } else if (frr && statement.is("vrf")) {
    read_vrf(statement, reading);
  } else {
    require(is_harmless(statement) || statement.is_any({"ip routing", "ip forwarding"}) ||
            statement.is_any({"no ip routing vrf MGMT", "no ip routing vrf mgmt"}));
  }
}

}  // namespace

void read_frr(const Statement& root, const Reading& reading) {
  reading.device.derives_targets = true;
  if (reading.device.tunnel_source.empty()) reading.device.tunnel_source = "lo";
  reading.each(root, [&](const Statement& statement) { read_statement(statement, reading, true); });
}

void read_eos(const Statement& root, const Reading& reading) {
  reading.each(root, [&](const Statement& statement) { read_statement(statement, reading, false); });
  if (std::ranges::none_of(root.children, [](const Statement& line) {
        return line.is("ip routing") && line.words.size() == 2;
      }))
    reading.device.doubts.push_back({"A switch does not route", "no 'ip routing'", reading.device.at});
}

}  // namespace closwright::tenancy::verify
