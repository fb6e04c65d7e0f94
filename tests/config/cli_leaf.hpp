#pragma once

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "config/cli/tree.hpp"
#include "support/built.hpp"

namespace closwright::testing {

inline base::Prefix net(const std::string& text) { return base::parse_prefix(text).value(); }

/// The intent of one leaf with 400G ports, made by hand. Its first port is split towards two servers, and its
/// third leads to a spine.
struct Leaf {
  explicit Leaf(const std::string& keys = "", const std::string& more = "",
                const std::filesystem::path& path = "c.yaml")
      : description(description::parse("servers: {h: {count: 2, nic_speed: 200G}}\n"
                                       "fabrics: {net: {switch: h3c-s9825, topology: fat-tree" +
                                           keys + "}}\n" + more,
                                       path, {})) {
    using Use = config::TrafficClass::Use;
    intent.description = &description;
    fabric.spec = description.fabrics.data();
    fabric.switch_mtu = 4250;
    fabric.paths = 4;
    fabric.classes = {{0, 0, Use::other, false, false, 1},
                      {3, 26, Use::data, true, false, 99},
                      {6, 48, Use::cnp, false, true, 0}};
    fabric.switches.resize(2);
    for (config::Switch& each : fabric.switches) each.model = &fabric.spec->switch_model;
    fabric.switches[1].name = "spine1";
    fabric.switches[1].loopback = net("10.255.0.2").address;
    box().name = "leaf1";
    box().management = net("192.0.2.5/24");
    box().asn = 4'200'000'001;
    box().loopback = net("10.255.0.1").address;
    box().networks = {net("10.0.0.0/24")};
    add_port(1, 2, 0, "h1", "10.0.0.0/31");
    add_port(1, 2, 1, "h2", "10.0.0.2/31");
    config::SwitchPort& up = add_port(3, 1, 0, "spine1", "10.128.0.0/31");
    up.peer_asn = 4'200'000'002;
    up.peer_switch = 1;
  }
  Leaf(const Leaf&) = delete;
  Leaf& operator=(const Leaf&) = delete;

  config::Switch& box() { return fabric.switches.front(); }

  config::SwitchPort& add_port(int number, int split, int part, const std::string& peer,
                               const std::string& address) {
    config::SwitchPort& port = box().ports.emplace_back();
    port.number = number;
    port.split = split;
    port.part = part;
    port.speed = base::gbps(400 / split);
    port.peer = peer;
    port.peer_label = "p1";
    port.address = net(address);
    port.peer_address = port.address->address + 1;
    port.headroom = 200'000 / split;
    port.alpha = 0.125;
    port.marking = {400'000 / split, 1'600'000 / split, 0.2};
    return port;
  }

  /// The leaf's file.
  config::File write(std::string_view target) {
    config::Output output(intent, target);
    const config::Fabric* const one = &fabric;
    config::find_target(target)->write(intent, {&one, 1}, output);
    findings.clear();
    for (const base::Finding& finding : output.findings())
      findings += finding.code + ": " + finding.message + '\n';
    return output.files.front();
  }

  description::Description description;
  config::Intent intent;
  config::Fabric fabric;
  std::string findings;
};

/// The names that a config uses before it defines them. The words for both are listed here, and not taken
/// from the writers.
class References {
 public:
  static std::set<std::string> undefined(const config::cli::Block& config, bool in_order) {
    References found;
    if (!in_order) {
      for (const config::cli::Block& block : config.children) found.define(block.line);
    }
    for (const config::cli::Block& block : config.children) {
      if (!found.define(block.line)) found.use(block.line);
      for (const config::cli::Block& child : block.children) found.visit(child);
    }
    return found.missing_;
  }

 private:
  using Forms = std::vector<std::pair<std::string, std::string>>;

  static std::string name_after(const std::string& line, const std::string& start) {
    return line.starts_with(start) ? line.substr(start.size(), line.find(' ', start.size()) - start.size())
                                   : "";
  }

  bool define(const std::string& line) {
    static const Forms forms{{"acl", "ip access-list "},
                             {"acl", "acl name "},
                             {"acl", "acl advanced name "},
                             {"policy", "traffic policy "},
                             {"classifier", "traffic classifier "},
                             {"vrf", "vrf instance "},
                             {"vrf", "ip vpn-instance "},
                             {"profile", "qos profile "},
                             {"profile", "drop-profile "},
                             {"profile", "qos wred queue table "},
                             {"domain", "diffserv domain "},
                             {"pfc", "dcb pfc "},
                             {"vlan", "vlan "},
                             {"routes", "route-policy "}};
    bool any = false;
    for (const auto& [kind, start] : forms) {
      if (!line.starts_with(start)) continue;
      defined_.insert(kind + ' ' + name_after(line, start));
      any = true;
    }
    return any;
  }

  void use(const std::string& line) {
    static const Forms forms{{"acl", "ip access-group "},
                             {"acl", "packet-filter name "},
                             {"acl", "if-match acl "},
                             {"policy", "traffic-policy "},
                             {"classifier", "classifier "},
                             {"vrf", "vrf "},
                             {"vrf", "vxlan vrf "},
                             {"vrf", "ip route vrf "},
                             {"vrf", "ip routing vrf "},
                             {"vrf", "ip binding vpn-instance "},
                             {"vrf", "ipv4-family vpn-instance "},
                             {"vrf", "ip vpn-instance "},
                             {"vrf", "ip route-static vpn-instance "},
                             {"profile", "service-profile "},
                             {"profile", "qos queue 3 wred "},
                             {"profile", "qos wred apply "},
                             {"domain", "trust upstream "},
                             {"pfc", "dcb pfc enable "},
                             {"vlan", "switchport access vlan "},
                             {"vlan", "port default vlan "},
                             {"routes", "import-route direct route-policy "}};
    for (const auto& [kind, start] : forms) {
      if (line.starts_with(start) && !defined_.contains(kind + ' ' + name_after(line, start)))
        missing_.insert(line);
    }
  }

  void visit(const config::cli::Block& block) {
    use(block.line);
    for (const config::cli::Block& child : block.children) visit(child);
  }

  std::set<std::string> defined_;
  std::set<std::string> missing_;
};

}  // namespace closwright::testing
