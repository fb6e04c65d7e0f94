#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "audit/cabling/layout.hpp"
#include "audit/cabling/pattern.hpp"
#include "audit/work_list.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;
using base::Severity;

struct Uplink {
  const Cable* cable = nullptr;
  const Tip* nic = nullptr;
  const Tip* leaf = nullptr;
};

using Servers = std::map<Id, std::vector<Uplink>>;

/// Servers are compared only with those whose NICs have the same names, since a further card shifts them.
void check_order(const Survey& survey, const Servers& servers, Check& check, Report& report) {
  std::map<std::set<std::string>, std::vector<Id>> models;
  for (const auto& [box, uplinks] : servers) {
    std::set<std::string> names;
    for (const Uplink& uplink : uplinks) names.insert(uplink.nic->port);
    if (names.size() > 1 && names.size() == uplinks.size()) models[names].push_back(box);
  }
  for (const auto& [names, boxes] : models) {
    std::map<Id, std::map<std::string, std::size_t>> on_leaf;
    for (const Id box : boxes) {
      for (const Uplink& uplink : servers.at(box)) ++on_leaf[uplink.leaf->box][uplink.nic->port];
    }
    std::map<Id, std::string> rail_of;
    for (const auto& [leaf, tally] : on_leaf) {
      std::size_t all = 0;
      for (const auto& [name, count] : tally) all += count;
      for (const auto& [name, count] : tally) {
        if (is_rare(std::max<std::size_t>(all - count, 1), all)) rail_of[leaf] = name;
      }
    }
    for (const Id box : boxes) {
      Finding finding({"miswired", Severity::warning, "", {}, "Plug each NIC into the leaf of its rail."});
      std::vector<std::string> told;
      std::vector<const Uplink*> odd;
      bool judged = false;
      for (const Uplink& uplink : servers.at(box)) {
        const auto rail = rail_of.find(uplink.leaf->box);
        judged = judged || rail != rail_of.end();
        if (rail == rail_of.end() || rail->second == uplink.nic->port) continue;
        odd.push_back(&uplink);
        add_place(finding, survey.spot(*uplink.nic));
        finding.evidence.push_back(uplink.cable->where());
        told.push_back(fmt::format("{} is on {}, where the others have {}", uplink.nic->port,
                                   survey.box(*uplink.leaf).name, rail->second));
      }
      check.checked += judged ? 1 : 0;
      if (odd.empty()) continue;
      finding.message = fmt::format("{} has {} on the wrong rail: {}.", survey.boxes[box].name,
                                    base::counted(std::ssize(odd), "NIC"), base::join(told, "and", 4));
      if (odd.size() == 2 && rail_of[odd[0]->leaf->box] == odd[1]->nic->port &&
          rail_of[odd[1]->leaf->box] == odd[0]->nic->port) {
        const auto spot = [&](std::size_t i, bool nic) {
          return survey.spot(nic ? *odd[i]->nic : *odd[i]->leaf);
        };
        finding.code = "swapped-cables";
        finding.steps = {{Step::Action::unplug, spot(0, false), spot(0, true)},
                         {Step::Action::move, spot(1, false), spot(1, true), spot(0, true)},
                         {Step::Action::plug, spot(0, false), {}, spot(1, true)}};
        finding.remedy = text_of(finding.steps);
      }
      report.add(std::move(finding));
    }
  }
}

/// A server that has most of the leaves of a common set, but not all.
void check_gaps(const Survey& survey, const Servers& servers, const std::set<Id>& doubtful, Report& report) {
  std::map<std::multiset<Id>, std::vector<Id>> sets;
  for (const auto& [box, uplinks] : servers) {
    std::multiset<Id> leaves;
    for (const Uplink& uplink : uplinks) leaves.insert(uplink.leaf->box);
    sets[leaves].push_back(box);
  }
  std::map<Id, const decltype(sets)::value_type*> commonest;  // By leaf.
  for (const auto& entry : sets) {
    for (const Id leaf : entry.first) {
      const auto*& best = commonest[leaf];
      if (best == nullptr || best->second.size() < entry.second.size()) best = &entry;
    }
  }
  for (const auto& [leaves, boxes] : sets) {
    const auto& [usual, others] = *commonest[*leaves.begin()];
    if (!is_rare(boxes.size(), boxes.size() + others.size()) || 2 * leaves.size() <= usual.size() ||
        !std::ranges::includes(usual, leaves))
      continue;
    std::vector<Id> lacking;
    std::ranges::set_difference(usual, leaves, std::back_inserter(lacking));
    std::vector<std::string> names;
    for (const Id leaf : lacking) {
      const Box& own = survey.boxes[leaf];
      if ((own.swept || own.listed) && !doubtful.contains(leaf)) names.push_back(own.name);
    }
    for (auto box = boxes.begin(); box != boxes.end() && !names.empty(); ++box) {
      Finding finding(
          {"missing-link", Severity::warning,
           fmt::format("{} has {} where {} servers on the same leaves have {}: it lacks one to {}.",
                       survey.boxes[*box].name, base::counted(std::ssize(leaves), "link"), others.size(),
                       usual.size(), base::join(names)),
           names, "Check the NIC and its cable."},
          {servers.at(*box).front().cable->where()});
      finding.where.insert(finding.where.begin(), survey.boxes[*box].name);
      report.add(std::move(finding));
    }
  }
}

}  // namespace

void check_rails(const Survey& survey, Report& report) {
  Servers servers;
  std::set<Id> doubtful;  // Leaves with a card that may belong to any server.
  for (const Cable& cable : survey.cables) {
    for (const Id end : {0U, 1U}) {
      const Uplink uplink{&cable, &cable.tips.at(end), &cable.tips.at(1 - end)};
      if (survey.box(*uplink.leaf).kind != Box::Kind::network_switch) continue;
      const Box::Kind kind = survey.box(*uplink.nic).kind;
      if (kind == Box::Kind::card) doubtful.insert(uplink.leaf->box);
      if (kind == Box::Kind::server) servers[uplink.nic->box].push_back(uplink);
    }
  }
  Check check{.what = "servers' rails, against their like",
              .why = "They have one NIC, or their leaves do not each serve one NIC of several servers."};
  check_order(survey, servers, check, report);
  check_gaps(survey, servers, doubtful, report);
  check.not_checked = std::ssize(servers) - check.checked;
  if (!servers.empty()) report.checks.push_back(std::move(check));
}

}  // namespace closwright::audit::cabling
