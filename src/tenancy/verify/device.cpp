#include "tenancy/verify/device.hpp"

#include <algorithm>

namespace closwright::tenancy::verify {
namespace {

bool lists(const PrefixList& list, Prefix prefix) {
  for (const auto& [order, entry] : list.entries) {
    if (entry.prefix.contains(prefix.address) && entry.shortest <= prefix.length &&
        prefix.length <= entry.longest)
      return entry.permit;
  }
  return false;
}

}  // namespace

void Filter::sort() {
  std::ranges::stable_sort(rules, {}, &Rule::order);
  for (std::size_t i = 1; i < rules.size(); ++i) {
    if (rules[i].order == rules[i - 1].order && rules[i].permit != rules[i - 1].permit)
      doubts.push_back({"A rule that permits and one that denies have the same rank", name, rules[i].at});
  }
}

std::vector<Rule> Filter::permitted() const {
  std::vector<Rule> result;
  Boxes denied;
  const auto add = [&](const Box& box, Source source) {
    for (const Box& piece : without({box}, denied)) result.push_back({0, piece, true, source});
  };
  for (const Rule& rule : rules) {
    if (rule.permit) {
      add(rule.box, rule.at);
    } else {
      denied.push_back(rule.box);
    }
    if (rule.box == Box{}) return result;
  }
  if (permits_rest) add({}, at);
  return result;
}

Rule Filter::decide(const Box& packet) const {
  const auto first = std::ranges::find_if(rules, [&](const Rule& rule) { return rule.box.meets(packet); });
  return first != rules.end() ? *first : Rule{0, {}, permits_rest, at};
}

bool Device::passes(const Mention& map, Prefix prefix, std::string_view vrf) const {
  const auto found = route_maps.find(map.name);
  if (found == route_maps.end()) return true;
  for (const auto& [order, entry] : found->second.entries) {
    if (!entry.source_vrf.empty() && entry.source_vrf != vrf) continue;
    const auto list = prefix_lists.find(entry.prefix_list);
    if (list == prefix_lists.end() || lists(list->second, prefix)) return entry.permit;
  }
  return false;
}

bool Device::check_map(const Mention& map, Doubts& found) const {
  if (map.name.empty()) return false;
  constexpr const char* undefined = "A route map or prefix list is used, and not defined";
  const auto known = route_maps.find(map.name);
  if (known == route_maps.end()) {
    found.push_back({undefined, map.name, map.at});
    return false;
  }
  const auto& [entries, own] = known->second;
  found.insert(found.end(), own.begin(), own.end());
  for (const auto& [order, entry] : entries) {
    if (!entry.prefix_list.empty() && !prefix_lists.contains(entry.prefix_list))
      found.push_back({undefined, entry.prefix_list, map.at});
  }
  if (entries.empty()) return true;
  const RouteMap::Entry& first = entries.begin()->second;
  return !first.permit || !first.prefix_list.empty() || !first.source_vrf.empty();
}

}  // namespace closwright::tenancy::verify
