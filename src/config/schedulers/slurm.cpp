#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/hostlist.hpp"
#include "config/schedulers/schedulers.hpp"

namespace closwright::config::schedulers {
namespace {

/// Parents with their children, both in the order in which they first came.
class Families {
 public:
  void add(const std::string& parent, const std::string& child) {
    const auto [entry, is_new] = index_.try_emplace(parent, all_.size());
    if (is_new) all_.emplace_back(parent, std::vector<std::string>());
    all_[entry->second].second.push_back(child);
  }

  [[nodiscard]] bool contains(const std::string& parent) const { return index_.contains(parent); }

  [[nodiscard]] std::size_t smallest() const {
    return std::ranges::min(all_, {}, [](const auto& family) { return family.second.size(); }).second.size();
  }

  [[nodiscard]] std::string lines(std::string_view parent_key, std::string_view child_key) const {
    std::string text;
    for (const auto& [parent, children] : all_)
      text += fmt::format("{}={} {}={}\n", parent_key, parent, child_key, base::fold_hostlist(children));
    return text;
  }

 private:
  std::map<std::string, std::size_t> index_;
  std::vector<std::pair<std::string, std::vector<std::string>>> all_;
};

std::string tree_of(const std::vector<Place>& places) {
  std::vector<Families> levels;
  for (const Place& place : places) {
    levels.resize(std::max(levels.size(), place.groups.size()));
    for (std::size_t level = 0; level < place.groups.size(); ++level) {
      const bool known = levels[level].contains(place.groups[level]);
      levels[level].add(place.groups[level], level == 0 ? place.host->name : place.groups[level - 1]);
      if (known) break;
    }
  }
  std::string text =
      "# Written by closwright, for TopologyPlugin=topology/tree.\n"
      "# A server stands under its first NIC's leaf, and one switch stands for all that join the same "
      "leaves.\n";
  for (std::size_t level = 0; level < levels.size(); ++level)
    text += levels[level].lines("SwitchName", level == 0 ? "Nodes" : "Switches");
  return text;
}

std::string blocks_of(const Intent& intent, const std::vector<Place>& places) {
  Families blocks;
  for (const Place& place : places) {
    const std::string domain = domain_name(intent, *place.host);
    blocks.add(domain.empty() ? place.groups.front() : domain, place.host->name);
  }
  return fmt::format(
      "# Written by closwright, for TopologyPlugin=topology/block. No real parser has checked this form.\n"
      "{}BlockSizes={}\n",
      blocks.lines("BlockName", "Nodes"), blocks.smallest());
}

void write_slurm(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  const std::vector<Place> places = places_of(intent, fabrics);
  if (places.empty()) return;
  output.files.push_back({"topology.conf", "", tree_of(places)});
  output.files.push_back({"block/topology.conf", "", blocks_of(intent, places)});
}

}  // namespace

Target slurm_target() {
  return {.name = "slurm",
          .checked_by = "slurmctld 22.05 (the tree)",
          .suits = is_any,
          .write = write_slurm,
          .apply =
              "Put one topology.conf beside slurm.conf, set the TopologyPlugin that it names, and run "
              "'scontrol reconfigure'."};
}

}  // namespace closwright::config::schedulers
