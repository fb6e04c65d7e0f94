#include "config/drain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "config/steps.hpp"
#include "config/target.hpp"

namespace closwright::config {
namespace {

void mark(Fabric& fabric, SwitchPort& port) {
  port.drained = true;
  if (port.peer_switch != none) fabric.switches[port.peer_switch].ports[port.peer_port].drained = true;
}

bool is_called(const Identity& device, const std::string& name) {
  return device.name == name || device.planned == name;
}

[[noreturn]] void fail_port(const base::Location& where, const Identity& device, const std::string& port,
                            const std::vector<std::string>& labels) {
  throw base::InputError(
      where,
      fmt::format("{} has no port {} with a cable to a switch or from one", device.name, base::quote(port)),
      base::suggest(port, labels));
}

void drain_switch(Fabric& fabric, Switch& box, const std::optional<std::string>& port,
                  const base::Location& where) {
  const Target* dialect =
      find_target(description::dialect_names.at(static_cast<std::size_t>(fabric.dialect)));
  const std::vector<std::string> names = fabric.routed && port && dialect != nullptr
                                             ? dialect->port_names(fabric, box)
                                             : std::vector<std::string>{};
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < box.ports.size(); ++i) {
    labels.push_back(box.ports[i].label);
    if (port && *port != labels.back() && (names.empty() || *port != names[i])) continue;
    mark(fabric, box.ports[i]);
    if (port) return;
  }
  if (port) fail_port(where, box, *port, labels);
}

void drain_nic(Intent& intent, const Host& host, const std::string& port, const base::Location& where) {
  std::vector<std::string> labels;
  for (const Nic& nic : host.nics) {
    if (nic.leaf == none) continue;
    labels.push_back(nic.label);
    if (port != nic.label && port != nic.interface && port != nic.rdma_device) continue;
    intent.fabrics[nic.fabric].switches[nic.leaf].ports[nic.leaf_port].drained = true;
    return;
  }
  fail_port(where, host, port, labels);
}

bool serves_hosts(const Switch& box) {
  return std::ranges::any_of(box.ports,
                             [](const SwitchPort& port) { return port.server != none && !port.drained; });
}

/// The switches that a leaf reaches by going up alone.
std::set<std::uint32_t> ancestors_of(const Fabric& fabric, std::uint32_t leaf) {
  std::set<std::uint32_t> found;
  std::vector<std::uint32_t> waiting{leaf};
  while (!waiting.empty()) {
    const Switch& box = fabric.switches[waiting.back()];
    waiting.pop_back();
    for (const SwitchPort& port : box.ports) {
      if (port.drained || port.peer_switch == none || fabric.switches[port.peer_switch].tier <= box.tier)
        continue;
      if (found.insert(port.peer_switch).second) waiting.push_back(port.peer_switch);
    }
  }
  return found;
}

/// In a tree no route goes down and up again, so two leaves of one site need a switch above them both.
bool is_split(const Fabric& fabric) {
  const std::vector<std::uint32_t> before = components_of(fabric);
  const std::vector<std::uint32_t> after = components_of(fabric, true);
  const bool tree =
      std::ranges::any_of(fabric.switches, [&](const Switch& box) { return shares_asn(fabric, box); });
  std::map<std::uint32_t, std::uint32_t> becomes;
  std::map<std::pair<std::uint32_t, int>, std::set<std::set<std::uint32_t>>> views;
  for (std::uint32_t leaf = 0; leaf < fabric.switches.size(); ++leaf) {
    const Switch& box = fabric.switches[leaf];
    if (!serves_hosts(box)) continue;
    if (becomes.try_emplace(before[box.node], after[box.node]).first->second != after[box.node]) return true;
    if (!tree) continue;
    auto& others = views[{before[box.node], fabric.graph->switches[leaf].site}];
    const std::set<std::uint32_t> own = ancestors_of(fabric, leaf);
    if (others.contains(own)) continue;
    for (const std::set<std::uint32_t>& other : others) {
      if (std::ranges::none_of(own, [&](std::uint32_t above) { return other.contains(above); })) return true;
    }
    others.insert(own);
  }
  return false;
}

Capacity capacity_of(const Intent& intent, const Fabric& fabric) {
  Capacity capacity{fabric.name};
  std::set<cluster::ServerId> servers;
  for (const Switch& box : fabric.switches) {
    double up = 0;
    double up_left = 0;
    for (const SwitchPort& port : box.ports) {
      if (port.server != none) {
        capacity.drained_links += port.drained ? 1 : 0;
        if (port.drained) servers.insert(port.server);
        continue;
      }
      const Switch& peer = fabric.switches[port.peer_switch];
      const double left = port.drained ? 0 : port.speed.gbps();
      if (peer.tier >= box.tier) {
        up += port.speed.gbps();
        up_left += left;
      }
      if (port.id > peer.ports[port.peer_port].id) continue;
      capacity.drained_links += port.drained ? 1 : 0;
      capacity.switch_links_gbps += port.speed.gbps();
      capacity.left_gbps += left;
    }
    if (up_left >= up * capacity.tightest_share || std::ranges::all_of(box.ports, &SwitchPort::drained))
      continue;
    capacity.tightest = box.name;
    capacity.tightest_share = up_left / up;
  }
  for (const cluster::ServerId server : servers) capacity.servers.push_back(intent.hosts[server].name);
  capacity.split = capacity.drained_links > 0 && is_split(fabric);
  return capacity;
}

}  // namespace

void drain(Intent& intent, const std::string& place, const base::Location& where) {
  const std::size_t colon = place.find(':');
  const std::string name = place.substr(0, colon);
  const std::optional<std::string> port =
      colon == std::string::npos ? std::nullopt : std::optional(place.substr(colon + 1));
  std::vector<std::string> names;
  for (Fabric& fabric : intent.fabrics) {
    for (Switch& box : fabric.switches) {
      names.push_back(box.name);
      if (!is_called(box, name)) continue;
      drain_switch(fabric, box, port, where);
      return;
    }
  }
  const auto host = std::ranges::find_if(intent.hosts, [&](const Host& own) { return is_called(own, name); });
  if (host == intent.hosts.end())
    throw base::InputError(where, fmt::format("there is no device {} to drain", base::quote(name)),
                           base::suggest(name, names));
  if (!port)
    throw base::InputError(where, fmt::format("{} is a server, which its scheduler drains", host->name),
                           "Name a switch, or a link as device:port.");
  drain_nic(intent, *host, *port, where);
}

void copy_drains(const Intent& from, Intent& to) {
  for (std::size_t fabric = 0; fabric < from.fabrics.size(); ++fabric) {
    for (std::size_t box = 0; box < from.fabrics[fabric].switches.size(); ++box) {
      const std::vector<SwitchPort>& ports = from.fabrics[fabric].switches[box].ports;
      for (std::size_t port = 0; port < ports.size(); ++port)
        to.fabrics[fabric].switches[box].ports[port].drained = ports[port].drained;
    }
  }
}

std::vector<Capacity> capacity_left(const Intent& intent, base::Findings& findings) {
  std::vector<Capacity> all;
  for (const Fabric& fabric : intent.fabrics) {
    Capacity capacity = capacity_of(intent, fabric);
    if (capacity.drained_links == 0) continue;
    if (capacity.split) {
      findings.push_back(
          {"unreachable",
           base::Severity::error,
           fmt::format("With this drained, some leaves of fabric {} no longer reach each other.",
                       fabric.name),
           {fabric.name},
           "Drain less at a time, or drain those leaves too."});
    }
    if (!capacity.servers.empty()) {
      findings.push_back(
          {"drained-servers", base::Severity::warning,
           fmt::format("No route can steer round a server's own link: {} will lose a port on fabric {}.",
                       base::counted(std::ssize(capacity.servers), "server"), fabric.name),
           capacity.servers,
           fmt::format("First let their jobs end: scontrol update state=drain reason=repair nodename={}",
                       base::fold_hostlist(capacity.servers))});
    }
    all.push_back(std::move(capacity));
  }
  return all;
}

}  // namespace closwright::config
