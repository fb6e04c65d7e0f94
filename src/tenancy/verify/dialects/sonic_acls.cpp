#include "base/text.hpp"
#include "tenancy/verify/dialects/reading.hpp"

namespace closwright::tenancy::verify {
namespace {

struct Fields {
  Match match;
  std::optional<bool> permit;
  std::optional<std::int64_t> priority;
  bool ipv4 = true;
  bool has_ports = false;
};

void read_field(const Statement& field, Fields& rule) {
  const std::string name = base::lower(field.word(0));
  const std::string value = base::lower(field.word(1));
  Match& match = rule.match;
  if (name == "priority") {
    rule.priority = number_of(value);
  } else if (name == "packet_action") {
    require(value == "forward" || value == "drop");
    rule.permit = value == "forward";
  } else if (name == "ether_type") {
    rule.ipv4 = rule.ipv4 && number_of(value) == 0x0800;
  } else if (name == "src_ip" || name == "dst_ip") {
    one_of(name == "src_ip", match.box.source, match.box.destination) = Pattern::of(prefix_of(value));
  } else if (name == "ip_protocol") {
    match.box.protocol = protocol_of(value);
  } else if (starts_with_any(name, {"l4_src_port", "l4_dst_port"})) {
    one_of(name.starts_with("l4_src"), match.source_ports, match.destination_ports) = {ports_of(value)};
    rule.has_ports = true;
  } else if (name == "tcp_flags") {
    const std::size_t slash = value.find('/');
    const std::uint32_t mask = slash == std::string::npos ? 0x3f : number_of(value.substr(slash + 1), 255);
    match.flags = {{number_of(value.substr(0, slash), 255) & mask, mask}};
  } else {
    require(name == "ip_type");
    const bool other = value == "arp" || value == "non_ip" || value.starts_with("ipv6");
    require(other || value == "any" || value == "ip" || value == "ipv4" || value == "ipv4any");
    rule.ipv4 = rule.ipv4 && !other;
  }
}

void read_rule(const Statement& entry, Filter& filter, const Reading& reading) {
  Fields rule;
  const std::size_t before = filter.doubts.size();
  reading.each(entry, [&](const Statement& field) { read_field(field, rule); }, &filter.doubts);
  if (!rule.ipv4 || filter.doubts.size() > before) return;
  require(rule.permit && rule.priority);
  std::vector<Range> protocols{rule.match.box.protocol};
  if (rule.has_ports && protocols.front() == Box{}.protocol) protocols = {{tcp, tcp}, {udp, udp}};
  for (const Range protocol : protocols) {
    rule.match.box.protocol = protocol;
    rule.match.add_to(filter, -*rule.priority, *rule.permit, reading.at(entry));
  }
}

void read_table(const Statement& entry, const Reading& reading) {
  const std::string type = base::lower(entry.field("type"));
  const Statement* ports = entry.find("ports");
  if (type == "ctrlplane" || type == "l3v6" || ports == nullptr) return;
  // A mirror without rules copies nothing. One with rules has an action that is not understood.
  const Filter& filter = reading.filter(entry.word(0), entry);
  const bool egress = base::lower(entry.field("stage")) == "egress";
  for (std::size_t i = 1; i < ports->words.size(); ++i) {
    for (const std::string_view name : base::split(ports->words[i], ',')) {
      Interface& port = reading.interface(name, entry);
      (egress ? port.out : port.in).push_back(reading.mention(filter.name, *ports));
    }
  }
}

}  // namespace

void read_sonic_acls(const Statement& root, const Reading& reading) {
  if (const Statement* tables = root.find("ACL_TABLE"))
    reading.each(*tables, [&](const Statement& entry) { read_table(entry, reading); });
  const Statement* rules = root.find("ACL_RULE");
  if (rules == nullptr) return;
  reading.each(*rules, [&](const Statement& entry) {
    const auto filter = reading.device.filters.find(entry.word(0).substr(0, entry.word(0).find('|')));
    if (filter != reading.device.filters.end()) read_rule(entry, filter->second, reading);
  });
}

}  // namespace closwright::tenancy::verify
