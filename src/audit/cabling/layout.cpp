#include "audit/cabling/layout.hpp"

#include <algorithm>

#include "plan/floor.hpp"

namespace closwright::audit::cabling {

Layout::Layout(const cluster::Cluster& built, const Names& known, const plan::Floor* floor)
    : cluster(built), names(known), floor_(floor) {
  for (cluster::ServerId server = 0; server < cluster.servers.size(); ++server)
    devices.push_back(names.server(server));
  std::uint32_t nodes = 0;
  for (std::uint32_t index = 0; index < cluster.fabrics.size(); ++index) {
    const cluster::Fabric& fabric = cluster.fabrics[index];
    const Firsts first = firsts_.emplace_back(Firsts{static_cast<std::uint32_t>(sockets.size()), nodes,
                                                     static_cast<std::uint32_t>(wires.size()),
                                                     static_cast<std::uint32_t>(devices.size())});
    for (cluster::NodeId node = fabric.first_switch(); node < fabric.node_count(); ++node)
      devices.push_back(names.owner(index, node));
    at_device.resize(devices.size());
    wires.resize(wires.size() + fabric.links.size());
    for (cluster::PortId id = 0; id < fabric.ports().size(); ++id) {
      const cluster::Port& port = fabric.ports()[id];
      const std::uint32_t device = fabric.is_switch(port.node)
                                       ? first.device + port.node - fabric.first_switch()
                                       : fabric.endpoints[port.node].server;
      sockets.push_back(
          {{index, id}, first.node + port.node, device, first.socket + port.reverse, first.link + port.link});
      at_device[device].push_back(first.socket + id);
      wires[first.link + port.link][id < port.reverse ? 0 : 1] = {first.node + port.node, first.socket + id};
    }
    nodes += fabric.node_count();
  }
}

Relink Layout::relink(std::uint32_t link, const Wire& as, base::Rate speed) const {
  const std::uint32_t index = fabric_of(link);
  const cluster::Fabric& fabric = cluster.fabrics[index];
  const cluster::NodeId a = as[0].node - firsts_[index].node;
  const cluster::NodeId b = as[1].node - firsts_[index].node;
  const bool joins = a != b && std::max(a, b) < fabric.node_count() && fabric.is_switch(std::max(a, b));
  return {index, link - firsts_[index].link, std::min(a, b), std::max(a, b), joins ? speed : base::Rate{}};
}

std::uint32_t Layout::rail_of(std::uint32_t socket) const {
  const PlannedPort port = sockets[socket].port;
  const cluster::Fabric& fabric = cluster.fabrics[port.fabric];
  return fabric.endpoints[fabric.ports()[port.id].node].nic;
}

Step::Spot Layout::spot(const Device& device, std::string port) const {
  Step::Spot spot{device.name, std::move(port)};
  if (floor_ == nullptr) return spot;
  const plan::Place place =
      device.is_server() ? floor_->servers[device.server] : floor_->switches[device.fabric][device.index];
  if (place.rack == none) return spot;
  spot.rack = floor_->racks[place.rack].name;
  spot.unit = floor_->slot_at(place).unit;
  return spot;
}

Step::Spot Layout::spot(std::uint32_t socket) const {
  const Socket& own = sockets[socket];
  return spot(devices[own.device], cluster.fabrics[own.port.fabric].label_of(own.port.id));
}

Step::Spot spot_of(const Tip& tip, const Survey& survey, const Layout& layout) {
  if (layout.is_planned(tip.socket)) return layout.spot(tip.socket);
  const Device& device = survey.box(tip).planned;
  return device.planned() ? layout.spot(device, tip.port) : survey.spot(tip);
}

Wire wire_of(const Cable& cable, const Survey& survey, const Layout& layout) {
  const auto plug = [&](const Tip& tip) -> Plug {
    if (layout.is_planned(tip.socket)) return {layout.sockets[tip.socket].node, tip.socket};
    const Device& device = survey.box(tip).planned;
    return {device.is_switch() ? layout.node_of_switch(device) : none, tip.socket};
  };
  return {plug(cable.tips[0]), plug(cable.tips[1])};
}

void add_place(Finding& finding, const Step::Spot& spot) {
  constexpr std::ptrdiff_t recent = 16;
  const auto add = [&](const std::string& place) {
    const auto from = finding.where.end() - std::min(recent, std::ssize(finding.where));
    if (std::find(from, finding.where.end(), place) == finding.where.end()) finding.where.push_back(place);
  };
  add(spot.device);
  if (!spot.port.empty()) add(spot.device + ":" + spot.port);
}

}  // namespace closwright::audit::cabling
