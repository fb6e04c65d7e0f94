#include <algorithm>

#include "base/text.hpp"
#include "tenancy/verify/dialects/reading.hpp"

namespace closwright::tenancy::verify {
namespace {

/// "swp1-3,7,swp9s0-1".
std::vector<std::string> expand(std::string_view list) {
  std::vector<std::string> names;
  std::string_view stem;
  for (const std::string_view item : base::split(list, ',')) {
    const std::size_t dash = item.rfind('-');
    const bool ranged = dash != std::string_view::npos && is_number(item.substr(dash + 1));
    const std::string_view first = ranged ? item.substr(0, dash) : item;
    const std::size_t digits = first.find_last_not_of("0123456789") + 1;
    if (digits > 0) stem = first.substr(0, digits);
    if (digits == first.size()) {
      names.emplace_back(item);
      continue;
    }
    const std::uint32_t from = number_of(first.substr(digits), 4095);
    const std::uint32_t to = ranged ? number_of(item.substr(dash + 1), 4095) : from;
    for (std::uint32_t number = from; number <= to; ++number)
      names.push_back(std::string(stem) + std::to_string(number));
  }
  return names;
}

class Reader {
 public:
  explicit Reader(const Reading& reading) : reading_(reading), device_(reading.device) {}

  void read(const Statement& root) {
    reading_.each(root, [&](const Statement& statement) { read_statement(statement); });
    for (auto& [key, rule] : rules_) finish(device_.filters[key.first], key.second, rule);
    for (const auto& [name, at] : bridged_) {
      if (device_.interfaces[name].access_vlan == 0)
        device_.doubts.push_back({"A port is a trunk of VLANs", name, at});
    }
  }

 private:
  /// A rule takes several lines, in any order.
  struct Draft {
    Source at;
    Box box;
    std::vector<Range> source_ports;
    std::vector<Range> destination_ports;
    Pattern flags;
    std::optional<bool> permit;
  };

  static void finish(Filter& filter, std::int64_t order, const Draft& rule) {
    Match match{rule.box};
    if (!rule.source_ports.empty()) match.source_ports = rule.source_ports;
    if (!rule.destination_ports.empty()) match.destination_ports = rule.destination_ports;
    match.flags = {rule.flags};
    try {
      require(rule.permit && (rule.flags.value & ~rule.flags.mask) == 0);
      match.add_to(filter, order, *rule.permit, rule.at);
    } catch (const NotUnderstood&) {
      filter.doubts.push_back(
          {"A rule lacks its action, its protocol or its mask of flags", filter.name, rule.at});
    }
  }

  static void read_match(Words& words, Draft& rule) {
    const auto addresses = [&] {
      return words.take("ANY") ? Pattern{} : Pattern::of(prefix_of(words.next()));
    };
    const auto add_ports = [&](std::vector<Range>& ports) {
      ports.push_back(words.take("ANY") ? Range{} : ports_of(words.next()));
    };
    if (words.take("source-ip")) {
      rule.box.source = addresses();
    } else if (words.take("dest-ip")) {
      rule.box.destination = addresses();
    } else if (words.take("protocol")) {
      rule.box.protocol = protocol_of(words.next());
    } else if (words.take_any({"source-port", "tcp source-port", "udp source-port"})) {
      add_ports(rule.source_ports);
    } else if (words.take_any({"dest-port", "tcp dest-port", "udp dest-port"})) {
      add_ports(rule.destination_ports);
    } else if (words.take("tcp flags")) {
      rule.flags.value |= flag_of(words.next());
    } else {
      require(words.take("tcp mask"));
      rule.flags.mask |= flag_of(words.next());
    }
  }

  void read_acl(const Statement& statement) {
    Filter& filter = reading_.filter(statement.word(1), statement);
    Words words(statement, 2);
    try {
      if (words.sees({"type ipv4", "rule * remark", "rule * action log"})) return;
      require(words.take("rule"));
      Draft& rule = rules_[{filter.name, number_of(words.next())}];
      if (rule.at.file == 0) rule.at = reading_.at(statement);
      if (words.take("action")) {
        rule.permit = permits(words.last());
        return;
      }
      require(words.take("match ip"));
      while (!words.done()) read_match(words, rule);
    } catch (const NotUnderstood&) {
      reading_.each({0, {}, {statement}}, [](const Statement&) { require(false); }, &filter.doubts);
    }
  }

  void read_interface(const Statement& statement, const std::string& name) {
    Interface& port = reading_.interface(name, statement);
    port.management = name == "eth0";
    if (name.starts_with("vlan") && port.gateway_of == 0) port.gateway_of = vlan_in(name);
    Words words(statement, 2);
    require(name.find('.') == std::string::npos);
    if (words.take_any({"ip vrf", "vrf"})) {
      port.vrf = reading_.mention(words.last(), statement);
    } else if (port.management) {
      return;
    } else if (words.take_any({"ip address", "ipv4 address"})) {
      port.addresses.push_back(prefix_of(words.last()));
    } else if (words.take("link state")) {
      port.down = words.last() == "down";
    } else if (words.take("vlan")) {
      port.gateway_of = static_cast<int>(number_of(words.last(), 4095));
    } else if (words.take("bridge domain *")) {
      bridged_.emplace(name, reading_.at(statement));
      if (words.take("access")) port.access_vlan = static_cast<int>(number_of(words.next(), 4095));
      require(words.done() || words.sees({"stp"}));
    } else if (words.sees({"acl * inbound", "acl * outbound"})) {
      if (statement.has("control-plane")) return;
      std::vector<Mention>& bound = statement.word(4) == "inbound" ? port.in : port.out;
      require(bound.empty() || bound.front().name == statement.word(3));
      bound = {reading_.mention(statement.word(3), statement)};
    } else {
      require(words.done() ||
              words.sees({"type swp", "type loopback", "type svi", "description", "link", "qos", "lldp",
                          "ptp", "telemetry", "router adaptive-routing", "ip vrr"}));
    }
  }

  void read_prefix_list(Words words) {
    auto& entries = device_.prefix_lists[words.next()].entries;
    if (words.sees({"type ipv4"})) return;
    require(words.take("rule"));
    PrefixList::Entry& entry = entries[number_of(words.next())];
    if (words.take("action")) {
      entry.permit = permits(words.last());
      return;
    }
    require(words.take("match"));
    const Prefix prefix = prefix_of(words.next());
    require(entry.longest == 0 || entry.prefix == prefix);
    if (entry.longest == 0) entry = {entry.permit, prefix, prefix.length, prefix.length};
    while (!words.done()) {
      const bool least = words.take("min-prefix-len");
      require(least || words.take("max-prefix-len"));
      one_of(least, entry.shortest, entry.longest) = static_cast<int>(number_of(words.next(), 32));
      if (entry.longest < entry.shortest) entry.longest = 32;
    }
  }

  void read_route_map(Words words) {
    auto& entries = device_.route_maps[words.next()].entries;
    require(words.take("rule"));
    RouteMap::Entry& entry = entries[number_of(words.next())];
    if (words.take("action")) {
      entry.permit = permits(words.last());
    } else if (words.take("match ip-prefix-list")) {
      entry.prefix_list = words.last();
    } else if (words.take("match source-vrf")) {
      entry.source_vrf = words.last();
    } else {
      require(words.sees({"match type ipv4", "description", "set community"}));
    }
  }

  void read_statement(const Statement& statement) {
    Words words(statement, 0);
    if (statement.is("acl *")) {
      read_acl(statement);
    } else if (words.take("interface")) {
      for (const std::string& name : expand(words.next())) read_interface(statement, name);
    } else if (statement.is("vrf *")) {
      read_cumulus_vrf(statement, reading_);
    } else if (words.take("router policy prefix-list")) {
      read_prefix_list(words);
    } else if (words.take("router policy route-map")) {
      read_route_map(words);
    } else if (words.take("router bgp autonomous-system")) {
      device_.asn = asn_of(words.last());
    } else if (words.take("nve vxlan source address")) {
      device_.tunnel_source = words.last();
    } else if (words.take("bridge domain * vlan")) {
      const std::string& vlan = words.next();
      if (!words.done())
        device_.stretched_vlans[static_cast<int>(number_of(vlan, 4095))] = reading_.at(statement);
    } else {
      require(words.sees({"system",
                          "qos",
                          "service",
                          "platform",
                          "nv config",
                          "set -e",
                          "evpn enable on",
                          "evpn state enabled",
                          "router bgp enable on",
                          "router bgp state enabled",
                          "router bgp router-id",
                          "router bgp graceful-restart",
                          "router bgp wait-for-install",
                          "router adaptive-routing",
                          "router vrr",
                          "nve vxlan enable on",
                          "nve vxlan state enabled",
                          "nve vxlan encapsulation",
                          "nve vxlan decapsulation",
                          "nve vxlan arp-nd-suppress",
                          "bridge domain * stp",
                          "bridge domain * type vlan-aware"}));
    }
  }

  const Reading& reading_;
  Device& device_;
  std::map<std::pair<std::string, std::int64_t>, Draft> rules_;
  Named<Source> bridged_;
};

}  // namespace

void read_cumulus(const Statement& root, const Reading& reading) {
  reading.device.derives_targets = true;
  reading.device.tunnel_source = "lo";
  Reader(reading).read(root);
}

}  // namespace closwright::tenancy::verify
