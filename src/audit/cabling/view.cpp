#include <algorithm>
#include <map>

#include "audit/cabling/layout.hpp"

namespace closwright::audit::cabling {

std::vector<bool> in_view(const Survey& survey, const Layout& layout, const std::vector<bool>& infiniband) {
  using Id = std::uint32_t;
  struct View {
    bool swept = false;
    bool listed = false;
    std::map<Id, std::size_t> rows;   ///< Its cables in sheets, by fabric.
    std::map<Id, std::size_t> heard;  ///< The same by LLDP.
  };
  std::vector<View> views(layout.devices.size());
  for (const Box& box : survey.boxes) {
    if (!box.planned.planned()) continue;
    View& view = views[layout.id_of(box.planned)];
    view.swept = view.swept || box.swept;
    view.listed = view.listed || box.listed;
  }
  std::vector<bool> empty(layout.sockets.size());
  std::vector<bool> held(layout.sockets.size());
  std::vector<bool> servers_speak(infiniband.size());
  for (const Tip& tip : survey.idle) {
    if (layout.is_planned(tip.socket)) empty[tip.socket] = true;
  }
  for (const Cable& cable : survey.cables) {
    for (const Tip& tip : cable.tips) {
      const Device& device = survey.box(tip).planned;
      if (layout.is_planned(tip.socket)) held[tip.socket] = true;
      const Id fabric =
          layout.is_planned(tip.socket) ? layout.sockets[tip.socket].port.fabric : device.fabric;
      if (!device.planned() || fabric == none) continue;
      View& view = views[layout.id_of(device)];
      if (cable.source == Source::intended) ++view.rows[fabric];
      if (cable.source == Source::lldp) ++view.heard[fabric];
      if (cable.source == Source::lldp && device.is_server()) servers_speak[fabric] = true;
    }
  }
  const auto shows = [&](Id socket) {
    const Layout::Socket& here = layout.sockets[socket];
    const Id fabric = here.port.fabric;
    const View& near = views[here.device];
    const View& far = views[layout.peer_device(socket)];
    const bool at_server = layout.devices[here.device].is_server();
    const bool to_server = layout.devices[layout.peer_device(socket)].is_server();
    if (near.swept) return true;
    // A server that runs no LLDP agent, or whose NICs keep the frames to themselves, looks unplugged.
    const bool audible = infiniband[fabric] || !to_server || servers_speak[fabric];
    if (empty[socket] && !held[socket] && audible && !(at_server && near.listed)) return true;
    if (near.listed && !infiniband[fabric] && audible &&
        (!at_server || (near.heard.contains(fabric) && !held[socket])))
      return true;
    // A sheet may cover one rack or one pod.
    const auto rows = near.rows.find(fabric);
    if (rows == near.rows.end()) return false;
    return far.rows.contains(fabric) ||
           (to_server && 2 * rows->second > layout.at_device[here.device].size());
  };
  std::vector<bool> links;
  links.reserve(layout.wires.size());
  for (const Wire& wire : layout.wires) links.push_back(shows(wire[0].socket) || shows(wire[1].socket));
  return links;
}

}  // namespace closwright::audit::cabling
