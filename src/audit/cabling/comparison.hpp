#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "audit/cabling/layout.hpp"
#include "audit/work_list.hpp"

namespace closwright::audit::cabling {

/// Without the rack.
inline std::string brief(Step::Spot spot) {
  spot.rack.clear();
  return text_of(spot);
}

/// The cables that were seen against the planned ones, and the repair.
struct Comparison {
  using Id = std::uint32_t;

  Comparison(const Survey& surveyed, const Layout& planned, const std::vector<bool>& infiniband)
      : survey(surveyed),
        layout(planned),

        visible(in_view(survey, layout, infiniband)),
        cables_at(layout.devices.size()) {
    seen.reserve(survey.cables.size());
    for (const Cable& cable : survey.cables) {
      seen.push_back(wire_of(cable, survey, layout));
      for (const Tip& tip : cable.tips) {
        if (layout.is_planned(tip.socket)) held.insert(tip.socket);
        if (const Id device = device_of(tip); device != none) ++cables_at[device];
      }
    }
    repair = cabling::repair(seen, layout.wires, [&](Id link) { return visible[link]; });
  }

  [[nodiscard]] Step::Spot spot(const Tip& tip) const { return spot_of(tip, survey, layout); }
  [[nodiscard]] Id device_of(const Tip& tip) const {
    if (layout.is_planned(tip.socket)) return layout.sockets[tip.socket].device;
    return survey.box(tip).planned.planned() ? layout.id_of(survey.box(tip).planned) : none;
  }
  [[nodiscard]] Step::Spot target(const Plug& plug, Id link) const {
    if (plug.socket != none) return layout.spot(plug.socket);
    const Wire& wire = layout.wires[link];
    return layout.spot(layout.devices[layout.sockets[wire[wire[0].node == plug.node ? 0 : 1].socket].device],
                       "");
  }
  [[nodiscard]] bool is_nic(Id socket) const {
    return layout.is_planned(socket) && layout.devices[layout.sockets[socket].device].is_server();
  }

  /// Findings on links of one sort may share a price.
  [[nodiscard]] std::string sort_of(Id link) const {
    const Wire& wire = layout.wires[link];
    return std::to_string(layout.fabric_of(link)) + (is_nic(wire[0].socket) ? " access" : " trunk");
  }

  const Survey& survey;
  const Layout& layout;
  std::vector<bool> visible;   ///< By link.
  std::vector<int> cables_at;  ///< By device.
  std::vector<Wire> seen;
  std::unordered_set<Id> held;  ///< The planned sockets with a plug in them.
  Repair repair;
};

/// One finding for each chain of moves.
void report_moves(const Comparison& found, Report& report);

}  // namespace closwright::audit::cabling
