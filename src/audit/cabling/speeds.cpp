#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "audit/cabling/layout.hpp"
#include "audit/cabling/pattern.hpp"
#include "audit/work_list.hpp"
#include "base/text.hpp"
#include "formats/observed/data_rate.hpp"

namespace closwright::audit::cabling {

std::string speed_of(const Cable& cable) {
  const formats::Wiring::Link& link = *cable.link;
  const std::string speed = base::show(link.speed.value_or(base::Rate{}));
  return link.width == 0 ? speed : fmt::format("{} ({}x{})", speed, link.width, link.generation);
}

Finding degraded(const Cable& cable, const Step::Spot& a, const Step::Spot& b, const std::string& expected) {
  Finding finding({"degraded-link", base::Severity::error,
                   fmt::format("The link from {} to {} runs at {}, {}.", text_of({a.device, a.port}),
                               text_of({b.device, b.port}), speed_of(cable), expected)},
                  {cable.where()});
  add_place(finding, a);
  add_place(finding, b);
  finding.steps.push_back({Step::Action::inspect, b, a});
  finding.remedy = text_of(finding.steps);
  return finding;
}

void report_inactive(const Survey& survey, Report& report) {
  Finding finding(
      {"inactive-link",
       base::Severity::warning,
       "",
       {},
       "They carry no data until a subnet manager has made them Active. Check that one runs, and its log."});
  std::vector<std::string> told;
  for (const Cable& cable : survey.cables) {
    if (cable.link->state.empty()) continue;
    for (const Tip& tip : cable.tips) add_place(finding, survey.spot(tip));
    finding.evidence.push_back(cable.where());
    told.push_back(fmt::format("{} ({})", text_of(survey.spot(cable.tips[0])), cable.link->state));
  }
  if (told.empty()) return;
  finding.message = fmt::format("Plugged in but not active: {}, at {}.",
                                base::counted(std::ssize(told), "link"), base::join(told, "and", 3));
  report.add(std::move(finding));
}

void compare_speeds(const Survey& survey, const Layout& layout, const std::vector<std::uint32_t>& link_of,
                    Report& report) {
  using Id = std::uint32_t;
  constexpr std::size_t many = 8;
  Check check{.what = "speeds of links", .why = "Their source or the plan gives no speed."};
  std::map<std::tuple<Id, base::Rate, base::Rate>, std::vector<Id>> unlike;
  std::map<std::pair<Id, base::Rate>, std::size_t> planned_at;
  for (Id index = 0; index < link_of.size(); ++index) {
    if (link_of[index] == none) continue;
    const std::optional<base::Rate> speed = data_rate(*survey.cables[index].link);
    const base::Rate planned = layout.link(link_of[index]).speed;
    const bool known = speed && planned != base::Rate{};
    ++(known ? check.checked : check.not_checked);
    if (!known) continue;
    ++planned_at[{layout.fabric_of(link_of[index]), planned}];
    // A plan may give an old InfiniBand link either rate: the one it is sold by, or the one that data gets.
    if (*speed != planned && survey.cables[index].link->speed != planned)
      unlike[{layout.fabric_of(link_of[index]), planned, *speed}].push_back(index);
  }
  for (const auto& [key, cables] : unlike) {
    const auto [fabric, planned, speed] = key;
    // Where most links differ, the cause is a setting or the description, and no cable.
    const bool general =
        speed > planned || (cables.size() > many && 2 * cables.size() > planned_at[{fabric, planned}]);
    Finding all({speed > planned ? "faster-link" : "degraded-link",
                 speed > planned ? base::Severity::note : base::Severity::error,
                 fmt::format("The plan has {} where {} has {} of {}.", base::show(planned),
                             layout.cluster.fabrics[fabric].name, base::counted(std::ssize(cables), "link"),
                             speed_of(survey.cables[cables.front()])),
                 {layout.cluster.fabrics[fabric].name},
                 "Check the ports' speed settings and the kind of cable, or correct the description."});
    all.topic = base::exact(planned) + base::exact(speed);
    for (const Id index : cables) {
      const Cable& cable = survey.cables[index];
      const Id link = link_of[index];
      const Relink slower = layout.relink(link, layout.wires[link], speed);
      if (general) {
        all.evidence.push_back(cable.where());
        if (speed < planned) all.effect.links.push_back(slower);
        continue;
      }
      // It is inspected after the moves, so an end that moves is named by its planned port.
      const Wire seen = wire_of(cable, survey, layout);
      const auto spot = [&](const Plug& plug) {
        for (const Id end : {0U, 1U}) {
          if (seen.at(end).node == plug.node) return spot_of(cable.tips.at(end), survey, layout);
        }
        return layout.spot(plug.socket);
      };
      Finding finding = degraded(cable, spot(layout.wires[link][0]), spot(layout.wires[link][1]),
                                 "not " + base::show(planned));
      finding.topic = base::exact(speed);
      finding.effect.links.push_back(slower);
      finding.effect.alike =
          fmt::format("slow {} {} {}", fabric, all.topic, layout.cluster.fabrics[fabric].is_switch(slower.a));
      report.add(std::move(finding));
    }
    if (general) report.add(std::move(all));
  }
  if (check.checked + check.not_checked > 0) report.checks.push_back(std::move(check));
}

}  // namespace closwright::audit::cabling
