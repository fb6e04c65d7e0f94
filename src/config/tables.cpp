#include "config/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "config/fitting.hpp"

namespace closwright::config {
namespace {

using base::Severity;
using description::Tables;
using Count = std::int64_t;

struct Use {
  Count rules = 0;
  Count rules_by_port = 0;
  Count vrfs = 0;
  Count routes = 0;
};

struct Table {
  const char* key;
  const char* noun;
  std::optional<int> Tables::* size;
  Count Use::* used;
  const char* remedy;
};

constexpr const char* fewer_rules = "Keep each tenant's servers together, allow less, or use isolation: vrf.";
constexpr std::array all_tables{
    Table{"acl_rules", "ACL rule", &Tables::acl_rules, &Use::rules, fewer_rules},
    Table{"vrfs", "VRF", &Tables::vrfs, &Use::vrfs, "Put fewer tenants on one leaf, or use isolation: acl."},
    Table{"routes", "route", &Tables::routes, &Use::routes, "Give the switch a profile with more routes."}};

std::vector<Use> uses_of(const Fabric& fabric) {
  Count announced = 0;
  std::map<std::string_view, Count> by_target;
  for (const Switch& device : fabric.switches) {
    announced +=
        1 + std::ssize(device.networks) + std::ranges::count(device.ports, true, &SwitchPort::bonded);
    for (const Vrf& vrf : device.vrfs) by_target[vrf.route_target] += std::ssize(vrf.networks);
  }
  std::vector<Use> uses;
  uses.reserve(fabric.switches.size());
  for (const Switch& device : fabric.switches) {
    Use use{.vrfs = std::ssize(device.vrfs), .routes = announced};
    std::vector<Count> entries;
    entries.reserve(device.filters.size());
    for (const Filter& filter : device.filters) {
      entries.push_back(std::ssize(filter.rules) + std::ranges::count_if(filter.rules, matches_flags));
      use.rules += entries.back();
    }
    for (const SwitchPort& port : device.ports) {
      if (port.address) ++use.routes;
      if (port.filter != none) use.rules_by_port += entries[port.filter];
    }
    for (const Vrf& vrf : device.vrfs) {
      use.routes += by_target[vrf.route_target];
      for (const std::string& target : vrf.imports) use.routes += by_target[target];
    }
    uses.push_back(use);
  }
  return uses;
}

std::optional<int> size_of(const Fabric& fabric, const Switch& device, const Table& table) {
  const std::optional<int> stated = fabric.settings->tables.*table.size;
  return stated ? stated : platform_of(*device.model).tables.*table.size;
}

/// The switches that share a fault, and the one that needs most.
struct Worst {
  std::vector<std::string> names;
  Count used = 0;
  int size = 0;

  void add(const Switch& device, Count count, int holds = 0) {
    names.push_back(device.name);
    if (count <= used) return;
    used = count;
    size = holds;
  }
};

void check(const Fabric& fabric, const std::vector<Use>& uses, const Table& table, base::Findings& findings) {
  Worst over;
  Worst over_by_port;
  Worst unknown;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Switch& device = fabric.switches[i];
    const Count used = uses[i].*table.used;
    const std::optional<int> size = size_of(fabric, device, table);
    if (!size) {
      if (fabric.isolated && used > 0) unknown.add(device, used);
    } else if (used > *size) {
      over.add(device, used, *size);
    } else if (table.used == &Use::rules && uses[i].rules_by_port > *size) {
      over_by_port.add(device, uses[i].rules_by_port, *size);
    }
  }
  const auto report = [&](const Worst& worst, Severity severity, const std::string& rest,
                          const std::string& remedy) {
    if (worst.names.empty()) return;
    findings.push_back({"table-size", severity,
                        fmt::format("A switch of fabric {} needs up to {}{}.", base::quote(fabric.name),
                                    base::counted(worst.used, table.noun), rest),
                        worst.names, remedy});
  };
  const std::string key = fmt::format("config.fabrics.{}.tables.{}", fabric.name, table.key);
  report(over, Severity::error, ", and holds " + base::grouped(over.size),
         fmt::format("{} If it holds more, set {}.", table.remedy, key));
  report(over_by_port, Severity::warning,
         " if it keeps a copy for each port, as Cumulus Linux does, and holds " +
             base::grouped(over_by_port.size),
         table.remedy);
  report(unknown, Severity::note, "; how many it holds is not known",
         fmt::format("Set {} from its data sheet.", key));
}

}  // namespace

base::Findings check_tables(const Intent& intent) {
  base::Findings findings;
  for (const Fabric& fabric : intent.fabrics) {
    if (!fabric.routed) continue;
    const std::vector<Use> uses = uses_of(fabric);
    for (const Table& table : all_tables) check(fabric, uses, table, findings);
  }
  return findings;
}

}  // namespace closwright::config
