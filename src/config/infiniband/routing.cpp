#include <fmt/core.h>

#include <algorithm>

#include "config/infiniband/opensm.hpp"
#include "description/topology.hpp"

namespace closwright::config::infiniband {
namespace {

using description::LoadBalancing;

std::size_t leaves_below(const Subnet& subnet, std::uint32_t root) {
  std::vector<bool> seen(subnet.fabric->switches.size());
  std::vector<std::uint32_t> found{root};
  std::size_t leaves = 0;
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Switch& device = subnet.at(found[next]);
    if (device.tier == 0) {
      ++leaves;
      continue;
    }
    for (const SwitchPort& port : device.ports) {
      const std::uint32_t peer = port.peer_switch;
      if (peer == none || seen[peer] || subnet.at(peer).tier >= device.tier) continue;
      seen[peer] = true;
      found.push_back(peer);
    }
  }
  return leaves;
}

/// The top tier, if paths that go up and then down join all servers. Otherwise nothing.
std::vector<std::uint32_t> tree_roots(const Subnet& subnet) {
  int top = 0;
  std::size_t leaves = 0;
  for (const std::uint32_t index : subnet.switches) {
    const Switch& device = subnet.at(index);
    top = std::max(top, device.tier);
    leaves += device.tier == 0 ? 1 : 0;
    for (const SwitchPort& port : device.ports) {
      const bool fits = port.peer_switch == none
                            ? device.tier == 0
                            : std::abs(subnet.at(port.peer_switch).tier - device.tier) == 1;
      if (!fits) return {};
    }
  }
  std::vector<std::uint32_t> roots;
  bool whole = false;
  for (const std::uint32_t index : subnet.switches) {
    if (subnet.at(index).tier != top) continue;
    // In a cable list, a leaf without servers counts as a top switch, but it is above one pod only.
    const std::size_t below = leaves_below(subnet, index);
    if (2 * below > leaves) roots.push_back(index);
    whole = whole || below == leaves;
  }
  if (!whole) roots.clear();
  return roots;
}

/// The switches along each axis that has links, from the first switch on.
std::vector<std::vector<std::uint32_t>> rings_of(const Subnet& subnet) {
  std::vector<std::vector<std::uint32_t>> rings;
  const auto step = [&](std::uint32_t from, int axis) {
    std::uint32_t next = none;
    for (const SwitchPort& port : subnet.at(from).ports) {
      if (port.peer_switch > from && subnet.fabric->graph->link_of(port.id).dimension == axis)
        next = std::min(next, port.peer_switch);
    }
    return next;
  };
  const auto& torus = std::get<description::Torus>(subnet.fabric->spec->topology->kind);
  for (int axis = 0; axis < std::max(3, static_cast<int>(torus.dimensions.size())); ++axis) {
    std::vector<std::uint32_t> ring;
    for (std::uint32_t at = subnet.switches.front(); at != none; at = step(at, axis)) ring.push_back(at);
    if (ring.size() > 1) rings.push_back(std::move(ring));
  }
  return rings;
}

/// torus-2QoS.conf, where that engine can route the subnet and leaves room for its classes.
std::optional<std::string> torus_file(const Subnet& subnet) {
  const Fabric& fabric = *subnet.fabric;
  if (!std::holds_alternative<description::Torus>(fabric.spec->topology->kind)) return {};
  if (subnet.intent->cluster->sites.size() > 1) return {};
  if (std::ranges::count(fabric.classes, TrafficClass::Use::data, &TrafficClass::use) > 1) return {};
  const auto rings = rings_of(subnet);
  if (rings.size() < 2 || rings.size() > 3) return {};
  std::string sizes = "torus";
  std::string seed;
  for (std::size_t axis = 0; axis < rings.size(); ++axis) {
    const std::vector<std::uint32_t>& ring = rings[axis];
    const char letter = std::string_view("xyz")[axis];
    const std::string origin = hex(subnet.guid(ring.front()));
    sizes += fmt::format(" {}{}", ring.size(), ring.size() == 2 ? "m" : "");
    seed += fmt::format("{}p_link {} {}\n", letter, origin, hex(subnet.guid(ring[1])));
    if (ring.size() > 2)
      seed += fmt::format("{}m_link {} {}\n", letter, origin, hex(subnet.guid(ring.back())));
  }
  // A switch's own management port counts among those of its servers.
  const std::size_t group = subnet.at(subnet.switches.front()).ports.size() + 1;
  return fmt::format("{}{}\n{}portgroup_max_ports {}\n", sizes, rings.size() == 2 ? " 1" : "", seed, group);
}

void attach_roots(Manager& manager, const std::vector<std::uint32_t>& roots) {
  std::string text;
  for (const std::uint32_t root : roots)
    text += fmt::format("{} # {}\n", hex(manager.subnet.guid(root)), manager.subnet.at(root).name);
  manager.attach("root_guid_file", "root-guids.conf", text);
}

void report_nvidia_only(const Manager& manager, std::string_view engine, std::string_view fallback) {
  manager.output.report(
      {"routing-engine",
       base::Severity::note,
       fmt::format(
           "Adaptive routing needs {}, which only NVIDIA's subnet manager has. Plain OpenSM goes on to "
           "{}, with one fixed path to each destination.",
           engine, fallback),
       {manager.subnet.fabric->name},
       "Run NVIDIA's OpenSM or UFM, or simulate with 'load_balancing: destination'."});
}

void route_tree(Manager& manager, const std::vector<std::uint32_t>& roots) {
  const Fabric& fabric = *manager.subnet.fabric;
  const LoadBalancing balancing = fabric.spec->load_balancing;
  const bool adaptive = !fabric.spec->single_path();
  manager.set("routing_engine", adaptive ? "ar_ftree,ar_updn,ftree,updn" : "ftree,updn");
  attach_roots(manager, roots);
  if (adaptive) report_nvidia_only(manager, "ar_ftree", "ftree");
  if (balancing == LoadBalancing::adaptive || balancing == LoadBalancing::destination) return;
  manager.output.cannot(fmt::format("'load_balancing: {}'", name_of(balancing)), fabric.name,
                        fmt::format("The nearest is written. Simulate it with 'load_balancing: {}'.",
                                    adaptive ? "adaptive" : "destination"));
}

void route_torus(Manager& manager, const std::string& file) {
  const Fabric& fabric = *manager.subnet.fabric;
  manager.set("routing_engine", "torus-2QoS,nue,updn");
  manager.attach("torus_config", "torus-2QoS.conf", file);
  manager.engine_owns_levels = true;
  manager.output.report({"routing-engine",
                         base::Severity::warning,
                         "torus-2QoS is free of deadlock only if programs ask the subnet manager for each "
                         "path's service level. NCCL uses one level for all.",
                         {fabric.name},
                         "For such programs, start OpenSM with '-R nue,updn'."});
  if (!fabric.spec->single_path())
    manager.output.cannot("adaptive routing on a torus", fabric.name,
                          "Each destination gets one fixed path.");
}

/// dfsssp and lash would keep to shortest paths, but like torus-2QoS they need a service level for each path.
void route_graph(Manager& manager) {
  const Fabric& fabric = *manager.subnet.fabric;
  const auto* dragonfly = std::get_if<description::Dragonfly>(&fabric.spec->topology->kind);
  const bool plus = dragonfly != nullptr && dragonfly->plus && !fabric.spec->single_path() &&
                    manager.subnet.intent->cluster->sites.size() <= 1;
  manager.set("routing_engine", plus ? "dfp,nue,updn" : "nue,updn");
  if (plus) {
    report_nvidia_only(manager, "dfp", "nue");
    return;
  }
  manager.output.cannot(
      "the simulated routes of a fabric that is no tree", fabric.name,
      "nue gives each destination one fixed path that cannot deadlock, and that may be longer "
      "than the shortest. Expect less than the simulated throughput.");
}

}  // namespace

void add_routing(Manager& manager) {
  const Subnet& subnet = manager.subnet;
  if (subnet.switches.size() == 1) {
    manager.set("routing_engine", "minhop");
    return;
  }
  if (const auto roots = tree_roots(subnet); !roots.empty()) {
    route_tree(manager, roots);
    return;
  }
  if (const auto file = torus_file(subnet)) {
    route_torus(manager, *file);
  } else {
    route_graph(manager);
  }
  manager.set("nue_max_num_vls", "1");
  manager.set("nue_include_switches", "TRUE");
  // updn, the last resort, routes any graph from one root. What dfp makes of such a root is not known.
  if (!manager.settings.front().second.starts_with("dfp")) attach_roots(manager, {subnet.switches.front()});
}

}  // namespace closwright::config::infiniband
