#include "audit/cabling/pattern.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "audit/cabling/layout.hpp"
#include "audit/work_list.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;
using Tally = std::map<Id, std::size_t>;
using base::Severity;

bool is_switch(const Box& box) { return box.kind == Box::Kind::network_switch; }

/// A link's like are those of its switch that lead to the same model of switch or adapter. If the switch has
/// few of them, they are those of the whole fabric.
void check_speeds(const Survey& survey, Report& report) {
  using Sort = std::tuple<Id, bool, int>;
  using Speeds = std::map<base::Rate, std::vector<Id>>;
  std::map<Sort, Speeds> sorts;
  const auto sort_of = [&](const Cable& cable, Id end, bool local) {
    const Tip& far = cable.tips.at(1 - end);
    return Sort(local ? cable.tips.at(end).box : none, is_switch(survey.box(far)), far.model);
  };
  const auto faces = [&](const Cable& cable, Id end) {
    return is_switch(survey.box(cable.tips.at(end))) || !is_switch(survey.box(cable.tips.at(1 - end)));
  };
  Check check{.what = "speeds of links, against their like",
              .why = "They have no speed, or too few like them."};
  for (Id index = 0; index < survey.cables.size(); ++index) {
    const Cable& cable = survey.cables[index];
    for (const Id end : {0U, 1U}) {
      if (!cable.link->speed || !faces(cable, end)) continue;
      for (const bool local : {true, false}) {
        std::vector<Id>& cables = sorts[sort_of(cable, end, local)][*cable.link->speed];
        if (cables.empty() || cables.back() != index) cables.push_back(index);
      }
    }
  }
  const auto size = [](const Speeds& speeds) {
    std::size_t count = 0;
    for (const auto& [speed, cables] : speeds) count += cables.size();
    return count;
  };
  for (const Cable& cable : survey.cables) {
    const std::vector<Id>* usual = nullptr;
    bool judged = false;
    bool normal = false;
    for (const Id end : {0U, 1U}) {
      if (!cable.link->speed || !faces(cable, end)) continue;
      const Speeds* like = &sorts[sort_of(cable, end, true)];
      if (!is_rare(1, size(*like))) like = &sorts[sort_of(cable, end, false)];
      if (!is_rare(1, size(*like))) continue;
      judged = true;
      const auto most =
          std::ranges::max_element(*like, {}, [](const auto& entry) { return entry.second.size(); });
      normal = normal || most->first <= *cable.link->speed ||
               !is_rare(like->at(*cable.link->speed).size(), size(*like));
      usual = &most->second;
    }
    const bool one_lane = cable.link->width == 1 && cable.link->speed;
    ++(judged || one_lane ? check.checked : check.not_checked);
    if (judged ? normal : !one_lane) continue;
    const std::string expected = judged ? fmt::format("where {} like it run at {}", usual->size(),
                                                      speed_of(survey.cables[usual->front()]))
                                        : "on a single lane";
    Finding finding = degraded(cable, survey.spot(cable.tips[0]), survey.spot(cable.tips[1]), expected);
    finding.severity = Severity::warning;
    finding.topic = base::exact(*cable.link->speed);
    report.add(std::move(finding));
  }
  report.checks.push_back(std::move(check));
}

void check_loops(const Survey& survey, Report& report) {
  std::map<Id, Finding> loops;
  for (const Cable& cable : survey.cables) {
    const auto& [a, b] = cable.tips;
    if (a.box != b.box || !is_switch(survey.box(a))) continue;
    Finding& finding = loops[a.box];
    for (const Tip& tip : cable.tips) add_place(finding, survey.spot(tip));
    finding.evidence.push_back(cable.where());
    finding.steps.push_back({Step::Action::remove, survey.spot(b), survey.spot(a)});
  }
  for (auto& [box, finding] : loops) {
    finding.code = "extra-link";
    finding.severity = Severity::warning;
    finding.message = fmt::format("{} is joined to itself by {}.", survey.boxes[box].name,
                                  base::counted(std::ssize(finding.steps), "cable"));
    finding.remedy = text_of(finding.steps);
    report.add(std::move(finding));
  }
}

/// Switches that have most of their neighbouring switches in common, such as the leaves of a pod.
std::vector<std::vector<Id>> families_of(const Survey& survey, const std::vector<Tally>& trunks) {
  std::vector<std::vector<Id>> families;
  std::vector<bool> placed(trunks.size());
  std::vector<Id> order;
  std::map<std::vector<Id>, std::size_t> twins;
  const auto neighbours = [&](Id box) {
    std::vector<Id> ids;
    ids.reserve(trunks[box].size());
    for (const auto& [other, count] : trunks[box]) ids.push_back(other);
    return ids;
  };
  std::vector<const std::size_t*> twins_of(trunks.size());
  for (Id box = 0; box < trunks.size(); ++box) {
    if (trunks[box].empty() || (!survey.boxes[box].swept && !survey.boxes[box].listed)) continue;
    order.push_back(box);
    twins_of[box] = &++twins[neighbours(box)];
  }
  std::ranges::stable_sort(order, std::greater(), [&](Id box) { return *twins_of[box]; });
  for (const Id seed : order) {
    if (placed[seed]) continue;
    Tally shared;
    for (const auto& [neighbour, links] : trunks[seed]) {
      for (const auto& [other, count] : trunks[neighbour]) ++shared[other];
    }
    std::vector<Id>& family = families.emplace_back();
    for (const auto& [other, count] : shared) {
      if (placed[other] || twins_of[other] == nullptr ||
          2 * count <= trunks[seed].size() + trunks[other].size() - count)
        continue;
      placed[other] = true;
      family.push_back(other);
    }
  }
  return families;
}

/// For each member that differs from the others: their number of links to each neighbour where it does.
std::map<Id, Tally> oddities(const std::vector<Id>& family, const std::vector<Tally>& trunks) {
  std::map<Id, std::map<std::size_t, std::size_t>> counts;
  for (const Id box : family) {
    for (const auto& [neighbour, links] : trunks[box]) {
      ++counts[neighbour][links];
      --counts[neighbour].try_emplace(0, family.size()).first->second;
    }
  }
  std::map<Id, Tally> odd;
  std::set<Id> with_strangers;
  for (const auto& [neighbour, tally] : counts) {
    const auto [usual, members] =
        *std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; });
    if (members == family.size() || !is_rare(family.size() - members, family.size())) continue;
    for (const Id box : family) {
      const auto own = trunks[box].find(neighbour);
      if (box == neighbour || (own == trunks[box].end() ? 0 : own->second) == usual) continue;
      odd[box][neighbour] = usual;
      if (usual == 0) with_strangers.insert(box);
    }
  }
  // The spines of a pod share their leaves, but each has cores of its own.
  if (!is_rare(with_strangers.size(), family.size())) {
    for (auto& [box, usuals] : odd)
      std::erase_if(usuals, [](const auto& entry) { return entry.second == 0; });
    std::erase_if(odd, [](const auto& entry) { return entry.second.empty(); });
  }
  // Where links do not divide evenly, each member may have its short bundle elsewhere.
  const auto total = [&](Id box) {
    std::size_t links = 0;
    for (const auto& [neighbour, count] : trunks[box]) links += count;
    return links;
  };
  std::map<std::size_t, std::size_t> totals;
  for (const auto& [box, usuals] : odd) ++totals[total(box)];
  std::erase_if(odd, [&](const auto& entry) { return 2 * totals[total(entry.first)] > family.size(); });
  return odd;
}

void check_uplinks(const Survey& survey, Report& report) {
  std::vector<Tally> trunks(survey.boxes.size());
  std::vector<std::size_t> others(survey.boxes.size());
  for (const Cable& cable : survey.cables) {
    const auto& [a, b] = cable.tips;
    if (!is_switch(survey.box(a)) || !is_switch(survey.box(b))) {
      ++others[a.box];
      ++others[b.box];
    } else if (a.box != b.box) {
      ++trunks[a.box][b.box];
      ++trunks[b.box][a.box];
    }
  }
  Check check{.what = "switches, against their like",
              .not_checked = std::ranges::count_if(survey.boxes, is_switch),
              .why = "Not all of their ports were seen, or too few others are cabled alike."};
  std::map<Id, Tally> usual_of;  // For each odd switch and neighbour.
  for (const std::vector<Id>& family : families_of(survey, trunks)) {
    // It takes switches that are cabled alike to make a pattern. A Dragonfly's routers all differ by design.
    std::map<Tally, std::size_t> alike;
    std::size_t most = 0;
    for (const Id box : family) most = std::max(most, ++alike[trunks[box]]);
    if (!is_rare(1, family.size()) || is_rare(most, family.size())) continue;
    check.checked += std::ssize(family);
    usual_of.merge(oddities(family, trunks));
  }
  check.not_checked -= check.checked;
  report.checks.push_back(std::move(check));
  // Both ends may stand out. The one with more oddities tells, or else the one with more servers.
  const auto weight = [&](Id box) { return std::tuple(usual_of[box].size(), others[box], box); };
  for (const auto& [box, usuals] : usual_of) {
    Finding finding(
        {"uneven-uplinks",
         Severity::warning,
         "",
         {survey.boxes[box].name},
         "Look for cables that are loose or in the wrong switch. With uneven links, some flows share "
         "one while others idle."});
    std::vector<std::string> told;
    for (const auto& [neighbour, usual] : usuals) {
      if (usual_of.contains(neighbour) && usual_of[neighbour].contains(box) &&
          weight(neighbour) > weight(box))
        continue;
      const std::size_t links = trunks[box][neighbour];
      finding.where.push_back(survey.boxes[neighbour].name);
      finding.topic += fmt::format("{:+}", static_cast<std::int64_t>(links - usual));
      told.push_back(fmt::format("{} to {} where they have {}",
                                 base::counted(static_cast<std::int64_t>(links), "link"),
                                 survey.boxes[neighbour].name, usual));
    }
    if (told.empty()) continue;
    finding.message = fmt::format("{} differs from the switches like it: it has {}.", survey.boxes[box].name,
                                  base::join(told, "and", 4));
    report.add(std::move(finding));
  }
}

}  // namespace

void check_pattern(const Survey& survey, Report& report) {
  check_speeds(survey, report);
  check_loops(survey, report);
  check_uplinks(survey, report);
  check_rails(survey, report);
}

}  // namespace closwright::audit::cabling
