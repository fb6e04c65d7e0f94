#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/cabling/comparison.hpp"
#include "audit/work_list.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;
using Action = Step::Action;
using base::Severity;

class Comparer {
 public:
  Comparer(const Comparison& found, Report& report) : found_(found), report_(report) {}

  void run() {
    report_moves(found_, report_);
    report_missing();
    report_extra();
    report_elsewhere();
    count();
    compare_speeds(found_.survey, found_.layout, found_.repair.link_of, report_);
  }

 private:
  [[nodiscard]] std::string between(Id cable) const {
    const auto& [a, b] = found_.survey.cables[cable].tips;
    return fmt::format("{} to {}", brief(found_.spot(a)), brief(found_.spot(b)));
  }

  /// The links of a device that is not there at all are one finding, and so are parallel links.
  void report_missing() {
    std::map<std::pair<Id, Id>, std::vector<std::pair<Id, Wire>>> groups;
    for (const auto& [link, wire] : found_.repair.missing) {
      const Id a = found_.layout.sockets[found_.layout.wires[link][0].socket].device;
      const Id b = found_.layout.sockets[found_.layout.wires[link][1].socket].device;
      std::pair key(a, b);
      if (found_.cables_at[a] == 0) key = {a, none};
      if (found_.cables_at[b] == 0) key = {b, none};
      groups[key].emplace_back(link, wire);
    }
    for (const auto& [devices, links] : groups) {
      Finding finding({"missing-link", Severity::error});
      for (const auto& [link, wire] : links) {
        const Step& step = finding.steps.emplace_back(
            Step{Action::add, found_.target(wire[1], link), {}, found_.target(wire[0], link)});
        add_place(finding, step.to);
        add_place(finding, step.far);
        finding.effect.links.push_back(found_.layout.relink(link, wire, {}));
      }
      const std::string& name = found_.layout.devices[devices.first].name;
      const std::string count = base::counted(std::ssize(links), "link");
      finding.remedy = text_of(finding.steps);
      if (links.size() == 1) {
        finding.message = fmt::format("The link from {} to {} is not there.", brief(finding.steps[0].to),
                                      brief(finding.steps[0].far));
      } else if (devices.second == none) {
        finding.message = fmt::format("{} is not there: {} missing.", name, count + " to it are");
        finding.remedy =
            "Check that it is on, and that the plan has it under its real name. " + finding.remedy;
      } else {
        finding.message = fmt::format("{} from {} to {} are not there.", count, name,
                                      found_.layout.devices[devices.second].name);
      }
      if (devices.second != none && found_.layout.devices[devices.first].is_switch() &&
          found_.layout.devices[devices.second].is_switch())
        finding.message += " That leaves the links between switches uneven.";
      finding.effect.alike = fmt::format("missing {} {}", links.size(), found_.sort_of(links[0].first));
      report_.add(std::move(finding));
    }
  }

  void report_extra() {
    Finding strangers(
        {"extra-link",
         Severity::warning,
         "",
         {},
         "Describe those devices, give their names in 'config.inventory', or accept this finding."});
    Finding loops({"loopback-cable",
                   Severity::warning,
                   "",
                   {},
                   "They carry no traffic. Remove them, or accept this finding if they serve a test."});
    std::vector<std::string> looped;
    std::vector<std::string> told;
    for (const Id index : found_.repair.extra) {
      const Cable& cable = found_.survey.cables[index];
      const auto& [a, b] = cable.tips;
      const bool in_the_way = found_.layout.is_planned(a.socket) || found_.layout.is_planned(b.socket);
      const bool known = found_.device_of(a) != none && found_.device_of(b) != none;
      if (!in_the_way && found_.seen[index][0].node == none && found_.seen[index][1].node == none) {
        ++outside_;
        continue;
      }
      Finding finding(
          {"extra-link", Severity::error, fmt::format("The plan has no cable from {}.", between(index))});
      Finding& harmless = a.box == b.box ? loops : strangers;
      Finding& own = (known && a.box != b.box) || in_the_way ? finding : harmless;
      add_place(own, found_.spot(a));
      add_place(own, found_.spot(b));
      own.evidence.push_back(cable.where());
      if (&own != &finding) {
        (&own == &loops ? looped : told).push_back(between(index));
        continue;
      }
      finding.steps.push_back({Action::remove, found_.spot(b), found_.spot(a)});
      finding.remedy = text_of(finding.steps);
      report_.add(std::move(finding));
    }
    loops.message = fmt::format("Spare ports of one device are joined by {}: {}.",
                                base::counted(std::ssize(looped), "cable"), base::join(looped, "and", 3));
    if (!looped.empty()) report_.add(std::move(loops));
    if (told.empty()) return;
    strangers.message =
        fmt::format("Devices that the plan does not have are on {}: {}.",
                    base::counted(std::ssize(told), "spare port"), base::join(told, "and", 3));
    report_.add(std::move(strangers));
  }

  void report_elsewhere() {
    Finding finding(
        {"other-port",
         Severity::note,
         "",
         {},
         "The topology is the same, so nothing needs to move. But labels, and configs that give each "
         "port its address or its tenant, expect the planned ports."});
    std::vector<std::string> told;
    for (const Id index : found_.repair.elsewhere) {
      const Wire& wire = found_.layout.wires[found_.repair.link_of[index]];
      for (const Tip& tip : found_.survey.cables[index].tips) add_place(finding, found_.spot(tip));
      finding.evidence.push_back(found_.survey.cables[index].where());
      const std::size_t first = wire[0].node == found_.seen[index][0].node ? 0 : 1;
      told.push_back(fmt::format("{} (planned: ports {} and {})", between(index),
                                 found_.layout.spot(wire.at(first).socket).port,
                                 found_.layout.spot(wire.at(1 - first).socket).port));
    }
    if (told.empty()) return;
    finding.message = fmt::format("The right devices are joined by other ports in {}: {}.",
                                  base::counted(std::ssize(told), "case"), base::join(told, "and", 3));
    report_.add(std::move(finding));
  }

  void count() {
    std::vector<Check> checks(found_.layout.cluster.fabrics.size());
    std::vector<std::set<Id>> unseen(checks.size());
    for (const Id link : found_.repair.unseen) {
      ++checks[found_.layout.fabric_of(link)].not_checked;
      for (const Plug& plug : found_.layout.wires[link])
        unseen[found_.layout.fabric_of(link)].insert(found_.layout.sockets[plug.socket].device);
    }
    for (std::size_t i = 0; i < checks.size(); ++i) {
      const cluster::Fabric& fabric = found_.layout.cluster.fabrics[i];
      checks[i].what = "links of " + fabric.name;
      checks[i].checked = std::ssize(fabric.links) - checks[i].not_checked;
      checks[i].why = "No source would show them. Add a sweep, or the LLDP tables of their switches.";
      for (const Id device : unseen[i]) checks[i].where.push_back(found_.layout.devices[device].name);
      report_.checks.push_back(std::move(checks[i]));
    }
    if (outside_ > 0) {
      report_.checks.push_back(
          {"links outside the plan", 0, outside_, "Neither end is a planned switch or NIC."});
    }
    const bool any_known =
        std::ranges::any_of(found_.survey.boxes, [](const Box& box) { return box.planned.planned(); });
    if (outside_ > 0 && !any_known) {
      report_.add(
          {"no-match",
           Severity::error,
           "The plan has none of the devices in these files.",
           {},
           "Check that these files are from this cluster, and give its real names in 'config.inventory'."},
          {found_.survey.cables.front().where()});
    }
  }

  const Comparison& found_;
  Report& report_;
  std::int64_t outside_ = 0;
};

}  // namespace

void compare(const Survey& survey, const Layout& layout, const std::vector<bool>& infiniband,
             Report& report) {
  const Comparison found(survey, layout, infiniband);
  Comparer(found, report).run();
}

}  // namespace closwright::audit::cabling
