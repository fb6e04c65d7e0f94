#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "base/disjoint_sets.hpp"
#include "base/text.hpp"
#include "importer/fabric/commonest.hpp"
#include "importer/fabric/found.hpp"

namespace closwright::importer::fabric {
namespace {

using base::Rate;
using base::Severity;

/// What the vendors' names of ports say, in gigabits.
std::optional<Rate> speed_by_name(const std::string& port) {
  constexpr std::array<std::pair<std::string_view, int>, 26> starts{{{"eighthundred", 800},
                                                                     {"800ge", 800},
                                                                     {"fourhundred", 400},
                                                                     {"400ge", 400},
                                                                     {"twohundred", 200},
                                                                     {"200ge", 200},
                                                                     {"hundredgig", 100},
                                                                     {"100ge", 100},
                                                                     {"hge", 100},
                                                                     {"fiftygig", 50},
                                                                     {"50ge", 50},
                                                                     {"fortygig", 40},
                                                                     {"40ge", 40},
                                                                     {"fge", 40},
                                                                     {"twenty-five", 25},
                                                                     {"twentyfive", 25},
                                                                     {"25ge", 25},
                                                                     {"wge", 25},
                                                                     {"ten", 10},
                                                                     {"10ge", 10},
                                                                     {"xg", 10},
                                                                     {"xe-", 10},
                                                                     {"gigabit", 1},
                                                                     {"gi0", 1},
                                                                     {"gi1", 1},
                                                                     {"ge-", 1}}};
  const std::string lower = base::lower(port);
  for (const auto& [start, gigabits] : starts) {
    if (lower.starts_with(start)) return base::gbps(gigabits);
  }
  return {};
}

void give_speeds(Found& found) {
  std::map<Rate, int> known;
  std::vector<std::string> by_name;
  for (Cable& cable : found.cables) {
    const std::optional<Rate> a = speed_by_name(cable.a.port);
    const std::optional<Rate> b = speed_by_name(cable.b.port);
    if (!cable.speed && (a || b)) {
      cable.speed = a && b ? std::min(a, b) : std::max(a, b);
      by_name.push_back(found.show(cable));
    }
    if (cable.speed) ++known[*cable.speed];
  }
  const Rate usual = known.empty() ? base::gbps(400) : commonest(known);
  std::vector<std::string> assumed;
  for (Cable& cable : found.cables) {
    if (!cable.speed) assumed.push_back(found.show(cable));
    cable.speed = cable.speed.value_or(usual);
  }
  const char* remedy = "Correct 'speed' in the cable list, with 'nic_speed' and the switch's 'speed'.";
  found.report("assumed-speed", Severity::note, "cable", "The speed is taken from a port's name", by_name,
               remedy);
  found.report("assumed-speed", Severity::warning, "cable",
               "No file gives a speed, so " + base::show(usual) + " is assumed", assumed, remedy);
}

std::string plain(std::string_view text, std::string_view also) {
  constexpr std::size_t longest = 60;
  std::string word;
  for (const char c : base::printable(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (word.size() >= longest && (byte & 0xc0U) != 0x80) break;
    if (std::isalnum(byte) != 0 || byte >= 0x80 ||
        (!word.empty() && also.find(c) != std::string_view::npos)) {
      word += c;
    } else if (!word.empty() && !word.ends_with('-')) {
      word += '-';
    }
  }
  return word.substr(0, word.find_last_not_of('-') + 1);
}

/// A port with no name, or one that is taken, gets the lowest free number.
void give_ports(Found& found) {
  std::set<std::pair<int, std::string>> taken;
  std::vector<End*> open;
  for (Cable& cable : found.cables) {
    for (End* end : {&cable.a, &cable.b}) {
      std::erase(end->port, ' ');
      end->port = plain(end->port, "-_./:");
      const int owner = end->node;
      if (end->port.empty() || !taken.emplace(owner, cable.fabric + '\n' + end->port).second)
        open.push_back(end);
    }
  }
  std::vector<int> last(found.nodes.size());
  for (Cable& cable : found.cables) {
    for (End* end : {&cable.a, &cable.b}) {
      if (!std::ranges::binary_search(open, end)) continue;
      end->port = std::to_string(++last[end->node]);
      while (!taken.emplace(end->node, cable.fabric + '\n' + end->port).second)
        end->port = std::to_string(++last[end->node]);
    }
  }
}

/// Each InfiniBand subnet is a fabric. Islands of other switches are one fabric if their fastest cables to
/// servers are alike, as rails with no spines are.
void give_fabrics(Found& found) {
  base::DisjointSets<int> islands(found.nodes.size());
  const auto switch_of = [&](const Cable& cable) {
    return found.nodes[cable.a.node].is_switch() ? cable.a.node : cable.b.node;
  };
  const auto is_access = [&](const Cable& cable) {
    return found.nodes[cable.a.node].is_server() || found.nodes[cable.b.node].is_server();
  };
  for (const Cable& cable : found.cables) {
    if (!is_access(cable)) islands.join(cable.a.node, cable.b.node);
  }
  struct Island {
    std::optional<int> subnet;
    Rate fastest;
  };
  std::map<int, Island> traits;
  for (const Cable& cable : found.cables) {
    Island& island = traits[islands.find(switch_of(cable))];
    if (cable.source == Source::infiniband && !island.subnet) island.subnet = cable.origin;
    if (is_access(cable)) island.fastest = std::max(island.fastest, *cable.speed);
  }
  std::map<std::string, std::int64_t> megabits;
  for (Cable& cable : found.cables) {
    const Island& island = traits[islands.find(switch_of(cable))];
    cable.fabric = plain(cable.fabric, "-_");
    std::ranges::replace(cable.fabric, '.', '-');
    if (cable.fabric.empty())
      cable.fabric = island.subnet ? fmt::format("\n{}", *island.subnet) : "\n" + base::exact(island.fastest);
    megabits[cable.fabric] += is_access(cable) ? cable.speed->bits_per_second / 1'000'000 : 0;
  }
  const std::string largest = commonest(megabits);
  std::map<std::string, std::string> names;
  for (const auto& [key, carried] : megabits) {
    // Switches that reach no server cannot be a fabric of their own.
    const std::string& own = carried == 0 ? largest : key;
    const std::string made = own == largest && !megabits.contains("compute")
                                 ? "compute"
                                 : fmt::format("fabric-{}", names.size() + 1);
    names.emplace(key, own.starts_with('\n') ? made : own);
  }
  for (Cable& cable : found.cables)
    cable.fabric = names.at(megabits.at(cable.fabric) == 0 ? largest : cable.fabric);
}

void give_tiers(Found& found) {
  const std::vector<std::vector<int>> cables = found.cables_by_node();
  std::vector<int> queue;
  for (int i = 0; i < std::ssize(found.nodes); ++i) {
    if (found.nodes[i].is_server()) queue.push_back(i);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const int node = queue[next];
    for (const int position : cables[node]) {
      const Cable& cable = found.cables[position];
      const int peer = cable.a.node == node ? cable.b.node : cable.a.node;
      if (found.nodes[peer].is_server() || found.nodes[peer].tier > 0) continue;
      found.nodes[peer].tier = found.nodes[node].tier + 1;
      queue.push_back(peer);
    }
  }
}

}  // namespace

void complete(Found& found) {
  give_speeds(found);
  give_fabrics(found);
  give_ports(found);
  give_tiers(found);
}

void name_nodes(Found& found) {
  const std::vector<std::vector<int>> cables = found.cables_by_node();
  std::map<std::string, int> uses;
  for (std::size_t i = 0; i < cables.size(); ++i)
    uses[base::lower(plain(found.nodes[i].name, "-_."))] += cables[i].empty() ? 0 : 1;
  std::vector<std::string> by_guid;
  std::vector<std::string> respelt;
  for (std::size_t i = 0; i < cables.size(); ++i) {
    Node& node = found.nodes[i];
    if (cables[i].empty()) continue;
    std::string name = plain(node.name, "-_.");
    if (name.empty() || uses[base::lower(name)] > 1) {
      constexpr std::array<std::string_view, 4> tiers{"switch", "leaf", "spine", "core"};
      const std::string_view word = node.is_server() ? "host" : tiers[std::min(node.tier, 3)];
      name = node.guid != 0 ? fmt::format("{}-{:016x}", word, node.guid)
                            : fmt::format("{}-{}", name.empty() ? word : name, i + 1);
      while (uses[base::lower(name)]++ > 0) name += "x";
      if (node.is_switch() || !node.name.empty()) by_guid.push_back(name);
    } else if (name != node.name) {
      respelt.push_back(name);
    }
    node.name = std::move(name);
  }
  found.report("assumed-name", Severity::note, "device", "A default or repeated name is replaced", by_guid,
               "Give them real names in the inventory's column 'name'.");
  found.report("assumed-name", Severity::note, "device", "Dashes stand for spaces and signs in names",
               respelt);
}

}  // namespace closwright::importer::fabric
