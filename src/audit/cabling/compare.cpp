#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/cabling/layout.hpp"
#include "audit/work_list.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;
using Action = Step::Action;
using base::Severity;

std::string brief(Step::Spot spot) {
  spot.rack.clear();
  return text_of(spot);
}

class Comparer {
 public:
  Comparer(const Survey& survey, const Layout& layout, const std::vector<bool>& infiniband, Report& report)
      : survey_(survey),
        layout_(layout),
        report_(report),
        visible_(in_view(survey, layout, infiniband)),
        cables_at_(layout.devices.size()) {
    seen_.reserve(survey.cables.size());
    for (const Cable& cable : survey.cables) {
      seen_.push_back(wire_of(cable, survey, layout));
      for (const Tip& tip : cable.tips) {
        if (layout.is_planned(tip.socket)) held_.insert(tip.socket);
        if (const Id device = device_of(tip); device != none) ++cables_at_[device];
      }
    }
    repair_ = repair(seen_, layout.wires, [&](Id link) { return visible_[link]; });
  }

  void run() {
    for (const Chain& chain : repair_.chains) report_chain(chain);
    report_missing();
    report_extra();
    report_elsewhere();
    count();
    compare_speeds(survey_, layout_, repair_.link_of, report_);
  }

 private:
  [[nodiscard]] Step::Spot spot(const Tip& tip) const { return spot_of(tip, survey_, layout_); }
  [[nodiscard]] Id device_of(const Tip& tip) const {
    if (layout_.is_planned(tip.socket)) return layout_.sockets[tip.socket].device;
    return survey_.box(tip).planned.planned() ? layout_.id_of(survey_.box(tip).planned) : none;
  }
  [[nodiscard]] Step::Spot target(const Plug& plug, Id link) const {
    if (plug.socket != none) return layout_.spot(plug.socket);
    const Wire& wire = layout_.wires[link];
    return layout_.spot(
        layout_.devices[layout_.sockets[wire[wire[0].node == plug.node ? 0 : 1].socket].device], "");
  }
  [[nodiscard]] bool is_nic(Id socket) const {
    return layout_.is_planned(socket) && layout_.devices[layout_.sockets[socket].device].is_server();
  }
  [[nodiscard]] std::string between(Id cable) const {
    const auto& [a, b] = survey_.cables[cable].tips;
    return fmt::format("{} to {}", brief(spot(a)), brief(spot(b)));
  }

  /// The rail, from 0, of all NICs that the plan gives a switch; `none` if they differ.
  Id rail_of_switch(Id device) {
    const auto [entry, is_new] = rails_.try_emplace(device, none);
    if (!is_new || device == none) return entry->second;
    std::set<Id> rails;
    for (const Id socket : layout_.at_device[device]) {
      if (is_nic(layout_.sockets[socket].peer)) rails.insert(layout_.rail_of(layout_.sockets[socket].peer));
    }
    return entry->second = rails.size() == 1 ? *rails.begin() : none;
  }

  /// Told from the NIC's side, if the cable has one.
  std::string mistake(const Move& move) {
    const Cable& cable = survey_.cables[move.cable];
    for (const Id end : {0U, 1U}) {
      const Tip& nic = cable.tips.at(end);
      const Tip& far = cable.tips.at(1 - end);
      if (!is_nic(nic.socket)) continue;
      std::string text = brief(spot(nic));
      if (!nic.port.empty() && nic.port != spot(nic).port) text += fmt::format(" ({})", nic.port);
      text += fmt::format(" goes to {}, not to {}", brief(spot(far)),
                          layout_.devices[layout_.peer_device(nic.socket)].name);
      const Id rail = rail_of_switch(device_of(far));
      const bool same_fabric = survey_.box(far).planned.fabric == layout_.sockets[nic.socket].port.fabric;
      if (rail != none && same_fabric && rail != layout_.rail_of(nic.socket))
        text += fmt::format(", and so is on the wrong rail: {} for {}", rail + 1,
                            layout_.rail_of(nic.socket) + 1);
      return text;
    }
    return fmt::format("{} goes to {}, not to {}", brief(spot(cable.tips.at(1 - move.end))),
                       brief(spot(cable.tips.at(move.end))),
                       brief(target(move.to, repair_.link_of[move.cable])));
  }

  [[nodiscard]] std::string sort_of(Id link) const {
    const Wire& wire = layout_.wires[link];
    return fmt::format("{} {}", layout_.fabric_of(link), is_nic(wire[0].socket) ? "access" : "trunk");
  }

  void report_chain(const Chain& chain) {
    constexpr std::size_t most_told = 3;
    const std::size_t size = chain.moves.size();
    const bool swap = chain.cycle && size == 2;
    Finding finding({swap ? "swapped-cables" : "miswired", Severity::error});
    std::string told;
    for (const Move& move : chain.moves) {
      const Cable& cable = survey_.cables[move.cable];
      const Id link = repair_.link_of[move.cable];
      if (finding.steps.size() < most_told) told += (told.empty() ? "" : "; ") + mistake(move);
      const Step& step =
          finding.steps.emplace_back(Step{Action::move, spot(cable.tips.at(1 - move.end)),
                                          spot(cable.tips.at(move.end)), target(move.to, link)});
      add_place(finding, step.far);
      add_place(finding, step.from);
      finding.evidence.push_back(cable.where());
      finding.effect.links.push_back(layout_.relink(link, seen_[move.cable], layout_.link(link).speed));
    }
    if (chain.cycle) {
      Step last = finding.steps.front();
      last.action = Action::plug;
      last.from = {};
      finding.steps.front().action = Action::unplug;
      finding.steps.front().to = {};
      finding.steps.push_back(std::move(last));
    }
    finding.message =
        fmt::format("{}: {}{}.",
                    swap ? "Two cables are crossed"
                         : base::counted(static_cast<std::int64_t>(size), "cable") + " must move",
                    told, size > most_told ? "; and so on" : "");
    finding.remedy = text_of(finding.steps);
    const Move& first = chain.moves.front();
    if (const Id to = first.to.socket; !chain.cycle && to != none && !held_.contains(to) && !is_surveyed(to))
      finding.remedy += fmt::format(" If {} holds a cable, that is wrong too: no source shows it.",
                                    brief(layout_.spot(to)));
    finding.effect.alike = fmt::format("{} {} {}", finding.code, size, sort_of(repair_.link_of[first.cable]));
    report_.add(std::move(finding));
  }

  /// Whether every planned link of a socket's device is in view.
  [[nodiscard]] bool is_surveyed(Id socket) const {
    const Id device = layout_.sockets[socket].device;
    return cables_at_[device] > 0 && std::ranges::all_of(layout_.at_device[device], [&](Id own) {
             return layout_.sockets[own].port.fabric != layout_.sockets[socket].port.fabric ||
                    visible_[layout_.sockets[own].link];
           });
  }

  /// The links of a device that is not there at all are one finding, and so are parallel links.
  void report_missing() {
    std::map<std::pair<Id, Id>, std::vector<std::pair<Id, Wire>>> groups;
    for (const auto& [link, wire] : repair_.missing) {
      const Id a = layout_.sockets[layout_.wires[link][0].socket].device;
      const Id b = layout_.sockets[layout_.wires[link][1].socket].device;
      std::pair key(a, b);
      if (cables_at_[a] == 0) key = {a, none};
      if (cables_at_[b] == 0) key = {b, none};
      groups[key].emplace_back(link, wire);
    }
    for (const auto& [devices, links] : groups) {
      Finding finding({"missing-link", Severity::error});
      for (const auto& [link, wire] : links) {
        const Step& step =
            finding.steps.emplace_back(Step{Action::add, target(wire[1], link), {}, target(wire[0], link)});
        add_place(finding, step.to);
        add_place(finding, step.far);
        finding.effect.links.push_back(layout_.relink(link, wire, {}));
      }
      const std::string& name = layout_.devices[devices.first].name;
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
        finding.message =
            fmt::format("{} from {} to {} are not there.", count, name, layout_.devices[devices.second].name);
      }
      if (devices.second != none && layout_.devices[devices.first].is_switch())
        finding.message +=
            fmt::format(" Traffic between the two is then spread unevenly over {}'s uplinks.", name);
      finding.effect.alike = fmt::format("missing {} {}", links.size(), sort_of(links[0].first));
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
    std::vector<std::string> told;
    for (const Id index : repair_.extra) {
      const Cable& cable = survey_.cables[index];
      const auto& [a, b] = cable.tips;
      const bool in_the_way = layout_.is_planned(a.socket) || layout_.is_planned(b.socket);
      const bool known = device_of(a) != none && device_of(b) != none;
      if (!in_the_way && seen_[index][0].node == none && seen_[index][1].node == none) {
        ++outside_;
        continue;
      }
      Finding finding(
          {"extra-link", Severity::error, fmt::format("The plan has no cable from {}.", between(index))});
      Finding& own = known || in_the_way ? finding : strangers;
      add_place(own, spot(a));
      add_place(own, spot(b));
      own.evidence.push_back(cable.where());
      if (&own == &strangers) {
        told.push_back(between(index));
        continue;
      }
      finding.steps.push_back({Action::remove, spot(b), spot(a)});
      finding.remedy = text_of(finding.steps);
      report_.add(std::move(finding));
    }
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
    for (const Id index : repair_.elsewhere) {
      const Wire& wire = layout_.wires[repair_.link_of[index]];
      for (const Tip& tip : survey_.cables[index].tips) add_place(finding, spot(tip));
      finding.evidence.push_back(survey_.cables[index].where());
      const std::size_t first = wire[0].node == seen_[index][0].node ? 0 : 1;
      told.push_back(fmt::format("{} (planned: ports {} and {})", between(index),
                                 layout_.spot(wire.at(first).socket).port,
                                 layout_.spot(wire.at(1 - first).socket).port));
    }
    if (told.empty()) return;
    finding.message = fmt::format("The right devices are joined by other ports in {}: {}.",
                                  base::counted(std::ssize(told), "case"), base::join(told, "and", 3));
    report_.add(std::move(finding));
  }

  void count() {
    std::vector<Check> checks(layout_.cluster.fabrics.size());
    std::vector<std::set<Id>> unseen(checks.size());
    for (const Id link : repair_.unseen) {
      ++checks[layout_.fabric_of(link)].not_checked;
      for (const Plug& plug : layout_.wires[link])
        unseen[layout_.fabric_of(link)].insert(layout_.sockets[plug.socket].device);
    }
    for (std::size_t i = 0; i < checks.size(); ++i) {
      const cluster::Fabric& fabric = layout_.cluster.fabrics[i];
      checks[i].what = "links of " + fabric.name;
      checks[i].checked = std::ssize(fabric.links) - checks[i].not_checked;
      checks[i].why = "No source shows either end. Add a sweep, or the LLDP tables of their switches.";
      for (const Id device : unseen[i]) checks[i].where.push_back(layout_.devices[device].name);
      report_.checks.push_back(std::move(checks[i]));
    }
    if (outside_ > 0) {
      report_.checks.push_back(
          {"links outside the plan", 0, outside_, "Neither end is a planned switch or NIC."});
    }
    if (outside_ > 0 && std::cmp_equal(outside_, survey_.cables.size())) {
      report_.add(
          {"no-match",
           Severity::error,
           "None of the cables seen touches a planned switch or NIC.",
           {},
           "Check that these files are from this cluster, and give its real names in 'config.inventory'."},
          {survey_.cables.front().where()});
    }
    std::int64_t moves = 0;
    for (const Chain& chain : repair_.chains) moves += std::ssize(chain.moves);
    if (moves + std::ssize(repair_.missing) > 0) {
      report_.summary += fmt::format("Cabling: {} to move, and {} missing.\n", base::counted(moves, "plug"),
                                     base::counted(std::ssize(repair_.missing), "link"));
    }
  }

  const Survey& survey_;
  const Layout& layout_;
  Report& report_;
  std::vector<bool> visible_;
  std::vector<int> cables_at_;  ///< By device.
  std::vector<Wire> seen_;
  std::set<Id> held_;
  Repair repair_;
  std::map<Id, Id> rails_;
  std::int64_t outside_ = 0;
};

}  // namespace

void compare(const Survey& survey, const Layout& layout, const std::vector<bool>& infiniband,
             Report& report) {
  Comparer(survey, layout, infiniband, report).run();
}

}  // namespace closwright::audit::cabling
