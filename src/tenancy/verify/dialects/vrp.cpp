#include <algorithm>

#include "tenancy/verify/dialects/reading.hpp"

// Huawei's VRP and H3C's Comware, whose command lines descend from one.
namespace closwright::tenancy::verify {
namespace {

std::size_t after_undo(const Statement& statement) { return statement.is("undo") ? 1 : 0; }

bool is_harmless(const Statement& statement) {
  return statement.is_any({"sysname",
                           "version",
                           "lldp",
                           "port split",
                           "diffserv",
                           "drop-profile",
                           "dcb",
                           "qos buffer",
                           "qos map-table",
                           "qos wred",
                           "buffer",
                           "priority-flow-control",
                           "load-balance",
                           "evpn-overlay",
                           "l2vpn enable",
                           "vxlan tunnel",
                           "mac-security-profile",
                           "aaa",
                           "local-user",
                           "user-interface",
                           "user-group",
                           "line",
                           "role",
                           "domain",
                           "ssh",
                           "stelnet",
                           "sftp",
                           "telnet",
                           "snmp-agent",
                           "ntp",
                           "ntp-service",
                           "info-center",
                           "clock",
                           "dns",
                           "stp",
                           "bfd",
                           "header",
                           "device",
                           "scheduler",
                           "password-recovery",
                           "system-working-mode",
                           "netconf",
                           "grpc",
                           "telemetry",
                           "sflow",
                           "hardware-resource",
                           "radius",
                           "hwtacacs",
                           "system-view",
                           "commit",
                           "acl ipv6"},
                          after_undo(statement));
}

bool is_harmless_on_port(const Statement& statement) {
  return statement.is_any({"description",  "speed",
                           "mtu",          "jumboframe",
                           "mac-address",  "trust",
                           "qos drr",      "qos pq",
                           "qos queue",    "qos trust",
                           "qos wfq",      "qos wred",
                           "qos phb",      "qos buffer",
                           "dcb",          "priority-flow-control",
                           "flow-control", "mac-security-profile",
                           "macsec",       "mka",
                           "stp",          "lldp",
                           "using",        "fec",
                           "port fec",     "sflow",
                           "bfd",          "device transceiver",
                           "link-delay",   "port link-type access"},
                          after_undo(statement));
}

class Reader {
 public:
  Reader(const Reading& reading, bool comware) : reading_(reading), comware_(comware) {}

  void read(const Statement& root) {
    reading_.each(root, [&](const Statement& statement) { read_statement(statement); });
    // Policies may stand before what they name.
    reading_.each(root, [&](const Statement& statement) {
      if (statement.is("traffic policy *")) read_policy(statement, root);
    });
    if (root.find("packet-filter default deny") == nullptr) return;
    for (auto& [name, filter] : reading_.device.filters) filter.permits_rest = false;
  }

 private:
  void read_rule(const Statement& statement, Filter& filter) const {
    if (statement.is_any({"description", "step", "rule * description", "rule * comment"})) return;
    Words words(statement, 0);
    require(words.take("rule"));
    std::int64_t order = filter.rules.empty() ? 5 : filter.rules.back().order + 5;
    if (is_number(words.peek())) order = number_of(words.next());
    words.take("name *");
    const bool permit = permits(words.next());
    Match match;
    if (!words.done() && !words.sees({"source"})) match.box.protocol = protocol_of(words.next());
    while (!words.done()) {
      if (words.take("source")) {
        match.box.source = words.addresses();
      } else if (words.take("destination")) {
        match.box.destination = words.addresses();
      } else if (words.take("source-port")) {
        match.source_ports = words.ports();
      } else if (words.take("destination-port")) {
        match.destination_ports = words.ports();
      } else if (words.take_any({"established", "tcp-flag established"})) {
        match.established();
      } else {
        require(words.take_any({"logging", "counting"}));
      }
    }
    match.add_to(filter, order, permit, reading_.at(statement));
  }

  void read_acl(const Statement& statement) const {
    Words words(statement, 1);
    words.take_any({"advanced", "basic"});
    words.take_any({"name", "number"});
    Filter& filter = reading_.filter(words.next(), statement);
    if (statement.has("auto"))
      filter.doubts.push_back({"An ACL sorts its rules by depth", filter.name, reading_.at(statement)});
    reading_.each(statement, [&](const Statement& rule) { read_rule(rule, filter); }, &filter.doubts);
  }

  static std::string policy_name(std::string_view name) { return "policy " + std::string(name); }

  /// What an ACL denies is dropped. What it permits is treated as the behavior says.
  void add_class(const Statement& line, const Statement& root, Filter& policy) const {
    if (line.is("description")) return;
    require(line.is("classifier * behavior *"));
    const Statement* classifier = root.find("traffic classifier " + line.words[1]);
    const Statement* behavior = root.find("traffic behavior " + line.words[3]);
    require(classifier != nullptr && behavior != nullptr);
    require(!classifier->has("and") || classifier->children.size() == 1);
    for (const Statement& action : behavior->children)
      require(action.is_any({"permit", "deny", "statistics", "remark dscp", "remark 8021p", "car"}));
    const bool permit = behavior->find("deny") == nullptr;
    std::int64_t order = policy.rules.empty() ? 0 : policy.rules.back().order + 1;
    if (line.has("precedence")) order = std::int64_t{number_of(line.after("precedence"), 0xffffff)} << 32U;
    for (const Statement& match : classifier->children) {
      if (match.is("if-match any")) {
        policy.rules.push_back({order++, {}, permit, reading_.at(line)});
        continue;
      }
      const auto acl = reading_.device.filters.find(match.words.back());
      require(match.is("if-match acl") && acl != reading_.device.filters.end());
      acl->second.sort();
      policy.doubts.insert(policy.doubts.end(), acl->second.doubts.begin(), acl->second.doubts.end());
      for (const Rule& rule : acl->second.rules)
        policy.rules.push_back({order++, rule.box, rule.permit && permit, rule.at});
    }
  }

  void read_policy(const Statement& statement, const Statement& root) const {
    Filter& policy = reading_.filter(policy_name(statement.word(2)), statement);
    reading_.each(statement, [&](const Statement& line) { add_class(line, root, policy); }, &policy.doubts);
  }

  void bind(const Statement& line, Interface& port) const {
    Words words(line, 1);
    words.take_any({"inbound", "outbound"});
    words.take("acl");
    words.take("name");
    const std::string& name = words.next();
    require(line.has("inbound") || line.has("outbound"));
    std::vector<Mention>& bound = line.has("inbound") ? port.in : port.out;
    require(bound.empty());  // Which of two goes first differs by model.
    bound.push_back(reading_.mention(line.is("traffic-policy") ? policy_name(name) : name, line));
  }

  void read_port_line(const Statement& line, Interface& port) const {
    Words words(line, 0);
    if (words.take("ip address")) {
      port.addresses.push_back(words.prefix());
    } else if (words.take("ip binding vpn-instance")) {
      port.vrf = reading_.mention(words.last(), line);
    } else if (line.is_any({"traffic-policy", "traffic-filter", "packet-filter"})) {
      bind(line, port);
    } else if (line.is("shutdown", after_undo(line))) {
      port.down = line.is("shutdown");
    } else if (line.is_any({"undo portswitch", "port link-mode route"})) {
      port.access_vlan = 0;
    } else if (line.is_any({"portswitch", "port link-mode bridge"})) {
      port.access_vlan = std::max(port.access_vlan, 1);
    } else if (words.take_any({"port default vlan", "port access vlan"})) {
      port.access_vlan = static_cast<int>(number_of(words.last(), 4095));
    } else if (line.is_any({"arp direct-route enable", "arp route-direct advertise"})) {
      port.host_routes = true;
    } else if (words.take("l3-vni")) {
      reading_.vrf(port.vrf.name, line).vni = number_of(words.last());
    } else if (words.take("source")) {
      reading_.device.tunnel_source = words.last();
    } else {
      require(is_harmless_on_port(line));
    }
  }

  void read_interface(const Statement& statement) const {
    const std::string& name = Words(statement, 1).last();
    require(name.find('.') == std::string::npos && !name.starts_with("Tunnel"));
    const bool is_new = !reading_.device.interfaces.contains(name);
    Interface& port = reading_.interface(name, statement);
    port.management = starts_with_any(name, {"MEth", "M-"});
    if (name.starts_with("Vlan")) port.gateway_of = vlan_in(name);
    if (is_new && !port.management && !starts_with_any(name, {"Vlan", "Loop", "Nve", "Vsi", "NULL"}))
      port.access_vlan = 1;
    Doubts aside;
    reading_.each(
        statement, [&](const Statement& line) { read_port_line(line, port); },
        port.management ? &aside : nullptr);
  }

  /// On Comware, the route targets of the instance itself hold for every family.
  void read_instance(const Statement& parent, Vrf& vrf) const {
    reading_.each(parent, [&](const Statement& line) {
      if (line.is_any({"ipv4-family", "address-family ipv4", "address-family evpn"})) {
        read_instance(line, vrf);
      } else if (line.is("vxlan vni *")) {
        vrf.vni = number_of(line.word(2));
      } else if (line.is("vpn-target")) {
        const bool evpn = line.has("evpn") || parent.is("address-family evpn");
        const bool general = comware_ && parent.is("ip vpn-instance");
        for (const std::string& word : line.words) {
          if (word.find(':') == std::string::npos) continue;
          const auto add = [&](std::vector<Mention>& exports, std::vector<Mention>& imports) {
            if (!line.has("import-extcommunity")) exports.push_back(reading_.mention(word, line));
            if (!line.has("export-extcommunity")) imports.push_back(reading_.mention(word, line));
          };
          if (evpn || general) add(vrf.exports, vrf.imports);
          if (!evpn) add(vrf.local_exports, vrf.local_imports);
        }
      } else {
        require(line.is_any({"route-distinguisher", "description"}));
      }
    });
  }

  void read_statement(const Statement& statement) const {
    Words words(statement, 0);
    if (is_harmless(statement)) return;
    if (statement.is("interface")) {
      read_interface(statement);
    } else if (statement.is("acl")) {
      read_acl(statement);
    } else if (words.take("ip vpn-instance")) {
      read_instance(statement, reading_.vrf(words.last(), statement));
    } else if (words.take("ip route-static")) {
      const std::string vrf = words.take("vpn-instance") ? words.next() : main_vrf;
      const Prefix prefix = words.prefix();
      reading_.static_route(vrf, prefix, words, statement);
    } else if (words.take_any({"ip ip-prefix", "ip prefix-list"})) {
      const std::string& name = words.next();
      reading_.prefix_list(name, words);
    } else if (statement.is("route-policy")) {
      reading_.route_map(statement);
    } else if (statement.is("bgp")) {
      read_vrp_bgp(statement, reading_, comware_);
    } else if (statement.is("vlan")) {
      reading_.each(statement, [](const Statement& line) { require(line.is_any({"name", "description"})); });
    } else {
      require(statement.is_any(
          {"traffic classifier", "traffic behavior", "traffic policy", "packet-filter default deny"}));
    }
  }

  const Reading& reading_;
  bool comware_;
};

}  // namespace

void read_huawei(const Statement& root, const Reading& reading) { Reader(reading, false).read(root); }

void read_h3c(const Statement& root, const Reading& reading) {
  reading.device.ipv4_by_default = false;
  Reader(reading, true).read(root);
}

}  // namespace closwright::tenancy::verify
