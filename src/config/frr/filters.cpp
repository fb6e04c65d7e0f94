#include "config/frr/frr.hpp"
#include "config/linux.hpp"

namespace closwright::config::frr {
namespace {

using description::IpProtocol;

void add_rule(std::string& text, const Rule& rule) {
  std::string match = "    ";
  if (rule.source.length > 0) match += "ip saddr " + base::dotted(rule.source) + ' ';
  if (rule.destination.length > 0) match += "ip daddr " + base::dotted(rule.destination) + ' ';
  const std::string_view verdict = rule.permit ? "accept" : "drop";
  const auto [protocol, first, last] = rule.ports;
  if (protocol == IpProtocol::icmp) {
    match += "ip protocol icmp ";
  } else if (protocol != IpProtocol::any) {
    match += fmt::format("{} {} {}", protocol == IpProtocol::tcp ? "tcp" : "udp",
                         rule.reply ? "sport" : "dport", first);
    match += first == last ? " " : fmt::format("-{} ", last);
  } else if (rule.reply) {
    add_line(text, "{}ip protocol != tcp {}", match, verdict);
  }
  if (rule.reply && (protocol == IpProtocol::tcp || protocol == IpProtocol::any))
    match += "tcp flags & (ack | rst) != 0 ";
  add_line(text, "{}{}", match, verdict);
}

}  // namespace

std::string filters(const Device& device) {
  std::string text;
  add_line(text, "# Written by closwright for {}. 'nft -f' replaces the table in one step.", device.box.name);
  text += "table inet closwright\ndelete table inet closwright\n\ntable inet closwright {\n";
  for (const Filter& filter : device.box.filters) {
    add_line(text, "  chain {} {{", filter.name);
    for (const Rule& rule : filter.rules) add_rule(text, rule);
    text += "  }\n\n";
  }
  text += "  chain from_servers {\n    type filter hook prerouting priority filter; policy accept;\n";
  for (std::size_t i = 0; i < device.ports.size(); ++i) {
    const std::uint32_t filter = device.box.ports[i].filter;
    if (filter != none)
      add_line(text, "    iifname \"{}\" jump {}", device.ports[i], device.box.filters[filter].name);
  }
  text += "  }\n}\n";
  return text;
}

}  // namespace closwright::config::frr
