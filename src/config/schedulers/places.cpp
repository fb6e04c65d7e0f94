#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "config/schedulers/schedulers.hpp"

namespace closwright::config::schedulers {
namespace {

const Nic* first_nic(const Intent& intent, const Host& host, std::span<const Fabric* const> fabrics) {
  const Nic* other = nullptr;
  const Nic* unstated = nullptr;
  for (const Nic& nic : host.nics) {
    const Fabric& fabric = intent.fabrics[nic.fabric];
    if (nic.leaf == none || nic.standby || std::ranges::find(fabrics, &fabric) == fabrics.end()) continue;
    const auto& carries = fabric.spec->carries;
    if (std::ranges::find(carries, description::Traffic::compute) != carries.end()) return &nic;
    if (carries.empty() && unstated == nullptr) unstated = &nic;
    if (other == nullptr) other = &nic;
  }
  return unstated == nullptr ? other : unstated;
}

/// Joins a fabric's switches into ever larger sets, and gives the servers a group for each step.
class Nesting {
 public:
  using Members = std::vector<std::pair<Place*, std::uint32_t>>;  ///< Each with its leaf.

  Nesting(const Fabric& fabric, Members members, std::set<std::string>& names)
      : fabric_(&fabric), members_(std::move(members)), names_(&names), parent_(fabric.switches.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  void run() {
    using cluster::Switch;
    add_level(0, "");
    const int top = std::ranges::max(fabric_->graph->switches, {}, &Switch::tier).tier;
    for (int tier = 1; tier <= top; ++tier) {
      join([&](const Switch& a, const Switch& b) {
        return a.tier < b.tier && b.tier <= tier && a.site == b.site;
      });
      add_level(tier, "pod");
    }
    if (fabric_->graph->design.kind.starts_with("dragonfly")) {
      join([](const Switch& a, const Switch& b) { return a.group == b.group && a.site == b.site; });
      add_level(-1, "group");
    }
    join([](const Switch& a, const Switch& b) { return a.site == b.site; });
    add_level(-1, "site");
    join([](const Switch&, const Switch&) { return true; });
    add_level(-1, "top");
  }

 private:
  std::uint32_t set_of(std::uint32_t index) {
    while (parent_[index] != index) index = parent_[index] = parent_[parent_[index]];
    return index;
  }

  void join(const std::function<bool(const cluster::Switch&, const cluster::Switch&)>& joins) {
    const auto& nodes = fabric_->graph->switches;
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
      for (const SwitchPort& port : fabric_->switches[index].ports) {
        if (port.peer_switch == none || !joins(nodes[index], nodes[port.peer_switch])) continue;
        const std::uint32_t own = set_of(index);
        const std::uint32_t other = set_of(port.peer_switch);
        parent_[std::max(own, other)] = std::min(own, other);
      }
    }
  }

  /// A group is named after its first switch of `tier`, or else is a numbered `noun`. A step that joins no
  /// servers adds no level.
  void add_level(int tier, std::string_view noun) {
    std::map<std::uint32_t, std::string> groups;
    for (const auto& [place, leaf] : members_) groups[set_of(leaf)];
    if (groups.size() == count_) return;
    count_ = groups.size();
    for (std::uint32_t index = 0; index < parent_.size(); ++index) {
      const Switch& device = fabric_->switches[index];
      const auto group = groups.find(set_of(index));
      if (group != groups.end() && group->second.empty() && (tier == 0 || device.tier == tier))
        group->second = device.name;
    }
    int number = 0;
    for (auto& [set, name] : groups) {
      ++number;
      if (name.empty()) name = fmt::format("{}-{}-{}", fabric_->name, noun, number);
      while (!names_->insert(name).second) name.insert(0, fabric_->name + '-');
    }
    for (const auto& [place, leaf] : members_) place->groups.push_back(groups[set_of(leaf)]);
  }

  const Fabric* fabric_;
  Members members_;
  std::set<std::string>* names_;
  std::vector<std::uint32_t> parent_;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<Place> places_of(const Intent& intent, std::span<const Fabric* const> fabrics) {
  std::vector<Place> places;
  places.reserve(intent.hosts.size());
  std::map<std::uint32_t, Nesting::Members> members;
  for (const Host& host : intent.hosts) {
    const Nic* nic = first_nic(intent, host, fabrics);
    if (nic != nullptr && host.group->gpus > 0)
      members[nic->fabric].emplace_back(&places.emplace_back(Place{&host, {}}), nic->leaf);
  }
  std::set<std::string> names;
  for (auto& [fabric, own] : members) Nesting(intent.fabrics[fabric], std::move(own), names).run();
  return places;
}

std::string domain_name(const Intent& intent, const Host& host) {
  if (!host.group->nvlink || host.group->nvlink->servers < 2) return "";
  return fmt::format("nvlink-{}", intent.cluster->servers[host.server].domain + 1);
}

}  // namespace closwright::config::schedulers
