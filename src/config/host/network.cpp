#include <chrono>

#include "config/host/host.hpp"
#include "config/linux.hpp"

namespace closwright::config::host {
namespace {

using base::dotted;

/// In the main table a rail's own NIC goes before the others, which take over in turn as links fail.
constexpr int own_rail_metric = 100;
constexpr int other_rail_metric = 1000;

/// Before the main table's rule, and after those of VRFs.
constexpr int rule_priority = 10000;

bool has_routes(const Nic& nic) { return nic.address && !nic.standby; }

const std::string& device_of(const Nic& nic) { return nic.bond.empty() ? nic.interface : nic.bond; }

void add_addressing(std::string& text, const Nic& nic, int position) {
  const std::string gateway = dotted(nic.gateway);
  add_line(text, "      addresses: [{}]\n      routes:", dotted(*nic.address));
  const auto add_route = [&](Prefix to, std::string_view key, int value) {
    add_line(text, "        - {{to: {}, via: {}, {}: {}}}", dotted(to), gateway, key, value);
  };
  for (const Prefix network : nic.reaches) add_route(network, "table", nic.table);
  add_route(nic.rail_network, "metric", own_rail_metric + position);
  for (const Prefix network : nic.reaches) {
    if (network != nic.rail_network) add_route(network, "metric", other_rail_metric + position);
  }
  add_line(text, "      routing-policy:\n        - {{from: {}/32, table: {}, priority: {}}}",
           dotted(nic.address->address), nic.table, rule_priority + position);
}

void add_link(std::string& text, const Fabric& fabric) {
  add_line(
      text,
      "      mtu: {}\n      dhcp4: false\n      link-local: []\n      accept-ra: false\n      optional: true",
      fabric.host_mtu);
}

/// As often as the simulated failover needs, and no less often than the kernel's manual suggests.
std::int64_t monitor_ms(const description::Failover& failover) {
  const auto whole = std::chrono::duration_cast<std::chrono::milliseconds>(failover.detection).count() +
                     std::chrono::duration_cast<std::chrono::milliseconds>(failover.reroute).count();
  return std::clamp<std::int64_t>(whole, 1, 100);
}

void add_bond(std::string& text, const Attachment& attachment, const Nic& primary) {
  text += fmt::format("    \"{}\":\n      interfaces: [\"{}\"", primary.bond, primary.interface);
  for (const Nic* nic : attachment.nics) {
    if (nic->standby && nic->bond == primary.bond) text += fmt::format(", \"{}\"", nic->interface);
  }
  add_line(text,
           "]\n      parameters:\n        mode: active-backup\n        primary: \"{}\"\n"
           "        primary-reselect-policy: always\n        mii-monitor-interval: {}",
           primary.interface, monitor_ms(attachment.fabric->spec->failover));
  add_link(text, *attachment.fabric);
}

}  // namespace

std::string netplan(const Host& host, const Attachments& attachments) {
  std::string ethernets;
  std::string bonds;
  int position = 0;
  for (const Attachment& attachment : attachments) {
    if (attachment.fabric->infiniband) continue;
    for (const Nic* nic : attachment.nics) {
      add_line(ethernets, "    \"{}\":", nic->interface);
      if (!nic->mac.empty())
        add_line(ethernets, "      match: {{macaddress: \"{}\"}}\n      set-name: \"{}\"", nic->mac,
                 nic->interface);
      add_link(ethernets, *attachment.fabric);
      if (!has_routes(*nic)) continue;
      if (!nic->bond.empty()) add_bond(bonds, attachment, *nic);
      add_addressing(nic->bond.empty() ? ethernets : bonds, *nic, position++);
    }
  }
  if (ethernets.empty()) return {};
  return fmt::format(
      "# Written by closwright for {}. It names the fabrics' NICs, and no others.\n"
      "network:\n  version: 2\n  ethernets:\n{}{}{}",
      host.name, ethernets, bonds.empty() ? "" : "  bonds:\n", bonds);
}

std::string sysctl(const Host& host, const Attachments& attachments) {
  std::string text;
  bool dctcp = false;
  for (const Attachment& attachment : attachments) {
    const description::Fabric& spec = *attachment.fabric->spec;
    dctcp = dctcp || (spec.transport == description::Transport::tcp &&
                      std::holds_alternative<description::Dctcp>(spec.congestion_control));
    for (const Nic* nic : attachment.nics) {
      if (!has_routes(*nic)) continue;
      std::string name = device_of(*nic);
      std::ranges::replace(name, '.', '/');  // As sysctl spells a dot in a name.
      add_line(text,
               "net.ipv4.conf.{0}.arp_ignore = 1\nnet.ipv4.conf.{0}.arp_announce = "
               "2\nnet.ipv4.conf.{0}.rp_filter = 2",
               name);
    }
  }
  if (text.empty()) return {};
  if (dctcp) text += "net.ipv4.tcp_congestion_control = dctcp\n";
  return fmt::format(
      "# Written by closwright for {}.\n"
      "# Each NIC answers and asks ARP for its own address alone, and takes packets from any rail.\n{}",
      host.name, text);
}

}  // namespace closwright::config::host
