#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "audit/cabling/comparison.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;
using Action = Step::Action;
using base::Severity;

class Teller {
 public:
  Teller(const Comparison& found, Report& report) : found_(found), report_(report) {}

  void report_chain(const Chain& chain) {
    constexpr std::size_t most_told = 3;
    const std::size_t size = chain.moves.size();
    const bool swap = chain.cycle && size == 2;
    Finding finding({swap ? "swapped-cables" : "miswired", Severity::error});
    std::string told;
    for (const Move& move : chain.moves) {
      const Cable& cable = found_.survey.cables[move.cable];
      const Id link = found_.repair.link_of[move.cable];
      if (finding.steps.size() < most_told) told += (told.empty() ? "" : "; ") + mistake(move);
      const Step& step = finding.steps.emplace_back(
          Step{Action::move, found_.spot(cable.tips.at(1 - move.end)), found_.spot(cable.tips.at(move.end)),
               found_.target(move.to, link)});
      add_place(finding, step.far);
      add_place(finding, step.from);
      finding.evidence.push_back(cable.where());
      finding.effect.links.push_back(
          found_.layout.relink(link, found_.seen[move.cable], found_.layout.link(link).speed));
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
    if (const Id to = first.to.socket;
        !chain.cycle && to != none && !found_.held.contains(to) && !is_surveyed(to))
      finding.remedy += fmt::format(" If {} holds a cable, that is wrong too: no source shows it.",
                                    brief(found_.layout.spot(to)));
    finding.effect.alike =
        fmt::format("{} {} {}", finding.code, size, found_.sort_of(found_.repair.link_of[first.cable]));
    report_.add(std::move(finding));
  }

 private:
  /// Whether every planned link of a socket's device is in view.
  [[nodiscard]] bool is_surveyed(Id socket) const {
    const Id device = found_.layout.sockets[socket].device;
    return found_.cables_at[device] > 0 && std::ranges::all_of(found_.layout.at_device[device], [&](Id own) {
             return found_.layout.sockets[own].port.fabric != found_.layout.sockets[socket].port.fabric ||
                    found_.visible[found_.layout.sockets[own].link];
           });
  }

  /// The rail, from 0, of all NICs that the plan gives a switch; `none` if they differ.
  Id rail_of_switch(Id device) {
    const auto [entry, is_new] = rails_.try_emplace(device, none);
    if (!is_new || device == none) return entry->second;
    std::set<Id> rails;
    for (const Id socket : found_.layout.at_device[device]) {
      if (found_.is_nic(found_.layout.sockets[socket].peer))
        rails.insert(found_.layout.rail_of(found_.layout.sockets[socket].peer));
    }
    return entry->second = rails.size() == 1 ? *rails.begin() : none;
  }

  /// Told from the NIC's side, if the cable has one.
  std::string mistake(const Move& move) {
    const Cable& cable = found_.survey.cables[move.cable];
    for (const Id end : {0U, 1U}) {
      const Tip& nic = cable.tips.at(end);
      const Tip& far = cable.tips.at(1 - end);
      if (!found_.is_nic(nic.socket)) continue;
      std::string text = brief(found_.spot(nic));
      if (!nic.port.empty() && nic.port != found_.spot(nic).port) text += fmt::format(" ({})", nic.port);
      text += fmt::format(" goes to {}, not to {}", brief(found_.spot(far)),
                          found_.layout.devices[found_.layout.peer_device(nic.socket)].name);
      const Id rail = rail_of_switch(found_.device_of(far));
      const bool same_fabric =
          found_.survey.box(far).planned.fabric == found_.layout.sockets[nic.socket].port.fabric;
      if (rail != none && same_fabric && rail != found_.layout.rail_of(nic.socket))
        text += fmt::format(", and so is on the wrong rail: {} for {}", rail + 1,
                            found_.layout.rail_of(nic.socket) + 1);
      return text;
    }
    return fmt::format("{} goes to {}, not to {}", brief(found_.spot(cable.tips.at(1 - move.end))),
                       brief(found_.spot(cable.tips.at(move.end))),
                       brief(found_.target(move.to, found_.repair.link_of[move.cable])));
  }

  const Comparison& found_;
  Report& report_;
  std::map<Id, Id> rails_;
};

}  // namespace

void report_moves(const Comparison& found, Report& report) {
  Teller teller(found, report);
  for (const Chain& chain : found.repair.chains) teller.report_chain(chain);
}

}  // namespace closwright::audit::cabling
