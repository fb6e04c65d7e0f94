#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "config/steps.hpp"
#include "tenancy/seats.hpp"
#include "topology/buffers.hpp"

namespace closwright::config {
namespace {

using base::Severity;
using description::Transport;

class Doubts {
 public:
  Doubts(Intent& intent, const Fabric& fabric) : intent_(intent), fabric_(fabric), spec_(*fabric.spec) {}

  void about_design() const {
    if (!intent_.policy.members.empty() && !fabric_.isolated)
      add("fabric-left-open", Severity::warning,
          "does not keep tenants apart: all its servers reach each other.",
          "Keep them apart there by other means, or take out 'isolation: none'.");
    if (!fabric_.routed && !fabric_.infiniband) {
      add("not-expressible", fabric_.isolated ? Severity::error : Severity::warning,
          fmt::format(
              "is a scheduled fabric, which its vendor's controller sets up. No switch config is written{}.",
              fabric_.isolated ? ", so nothing keeps its tenants apart" : ""),
          "Give each server's port the even address of the server's /31 in addresses.csv.");
    }
    if (!fabric_.routed) return;
    if (spec_.routing != description::Routing::minimal)
      add("not-expressible", Severity::warning,
          "is simulated with detours, and BGP takes the shortest paths.",
          "Simulate it with 'routing: minimal' to see what these configs do.");
    if (topology::virtual_lanes(spec_, *fabric_.graph) > 1) {
      add("not-expressible", Severity::warning,
          "avoids deadlock by moving packets to other lanes on their way, and these configs keep each in its "
          "priority.",
          "Turn on 'pfc.watchdog', or simulate it with 'virtual_lanes: 1' to see what they do.");
    }
    if (spec_.bond == description::Bond::active_active)
      add("separate-ports", Severity::note,
          "has two active ports on each NIC. Each gets an address of its own, and NCCL uses both.",
          "For one address that survives a port, set 'bond: active-backup'.");
    const bool has_long_link = any_port([](const SwitchPort& port) { return port.macsec; });
    if (fabric_.settings->macsec && !has_long_link)
      add("unused-setting", Severity::warning, "has no link between sites for MACsec to protect.",
          "Remove 'macsec'.");
    if (any_port([](const SwitchPort& port) { return port.bonded && !port.address; }))
      add("not-expressible", Severity::warning,
          "has bonds with both members on one leaf. The standby's port gets no address.",
          "Cable the members to two leaves.");
  }

  void about_packets() const {
    if (spec_.transport == Transport::tcp) return;
    // The InfiniBand specification's MTUs. Ethernet's least, 1,500, already makes a NIC choose 1,024.
    const base::Bytes least = fabric_.infiniband ? 256 : 1024;
    if (!std::has_single_bit(static_cast<std::uint64_t>(spec_.mtu)) || spec_.mtu < least || spec_.mtu > 4096)
      add("not-expressible", Severity::warning,
          fmt::format("is simulated with an MTU of {}, and its NICs will use 1,024, 2,048 or 4,096.",
                      spec_.mtu),
          "Set 'mtu' to one of those.");
    if (!fabric_.routed) return;
    if (spec_.pfc.enabled && !spec_.pfc.watchdog.enabled)
      add("watchdog", Severity::note, "has no PFC watchdog, as simulated, so one stuck NIC can pause it all.",
          fmt::format("Set fabrics.{}.pfc.watchdog to true.", fabric_.name));
    const bool has_cnps = std::ranges::count(fabric_.classes, TrafficClass::Use::cnp, &TrafficClass::use) > 0;
    if (std::holds_alternative<description::Dcqcn>(spec_.congestion_control) && !has_cnps)
      add("not-expressible", Severity::warning, "has no priority left for congestion notifications.",
          "Leave priority 6 free.");
  }

  void about_hosts() const {
    std::vector<std::string> direct;
    for (const Host& host : intent_.hosts) {
      const auto is_direct = [&](const Nic& nic) {
        return &intent_.fabrics[nic.fabric] == &fabric_ && nic.leaf == none;
      };
      if (std::ranges::any_of(host.nics, is_direct)) direct.push_back(host.name);
    }
    if (!direct.empty() && !fabric_.infiniband) {
      add("not-expressible", Severity::warning,
          "has cables from server to server, which get no addresses and no filters.",
          "Set those ports up by hand.");
      intent_.findings.back().where = direct;
    }
  }

 private:
  template <class Test>
  [[nodiscard]] bool any_port(const Test& test) const {
    return std::ranges::any_of(fabric_.switches,
                               [&](const Switch& box) { return std::ranges::any_of(box.ports, test); });
  }

  void add(const char* code, Severity severity, const std::string& message, const std::string& remedy) const {
    intent_.findings.push_back(
        {code, severity, fmt::format("Fabric {} {}", fabric_.name, message), {fabric_.name}, remedy});
  }

  Intent& intent_;
  const Fabric& fabric_;
  const description::Fabric& spec_;
};

void doubt_subnets(Intent& intent) {
  if (std::ranges::any_of(intent.fabrics, &Fabric::overlay)) return;
  std::vector<std::string> names;
  for (const tenancy::Member& member : intent.policy.members) {
    if (member.spec->subnet) names.push_back(member.spec->name);
  }
  if (names.empty()) return;
  intent.findings.push_back(
      {"unused-setting", Severity::warning,
       "A tenant's own 'subnet' needs VRFs, and no fabric has them. Its servers keep the fabric's addresses.",
       names, "Set config.fabrics.NAME.isolation to vrf, or remove 'subnet'."});
}

}  // namespace

void add_doubts(Intent& intent) {
  for (const Fabric& fabric : intent.fabrics) {
    const Doubts doubts(intent, fabric);
    doubts.about_design();
    doubts.about_packets();
    doubts.about_hosts();
  }
  doubt_subnets(intent);
  if (!intent.policy.members.empty())
    tenancy::doubt_split_domains(*intent.cluster, intent.policy, intent.findings);
}

}  // namespace closwright::config
