#include "audit/acceptance/site.hpp"

#include <fmt/core.h>

#include <utility>

#include "audit/cabling/comparison.hpp"
#include "audit/spelling.hpp"
#include "plan/plan.hpp"

namespace closwright::audit::acceptance {
namespace {

using formats::Wiring;

template <class Map>
void enter(Map& map, typename Map::key_type key, Id end) {
  const auto [entry, added] = map.emplace(std::move(key), end);
  if (!added && entry->second != end) entry->second = none;
}

template <class Map>
Id look_up(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? none : found->second;
}

/// A cable sheet is no evidence.
std::vector<Seen<Wiring>> seen_wirings(const Subject& subject) {
  std::vector<Seen<Wiring>> sources;
  for (const formats::Observation& observation : subject.observations.all) {
    const auto* wiring = observation.as<Wiring>();
    if (wiring == nullptr) continue;
    if (wiring->source == Wiring::Source::infiniband) sources.push_back({&observation, wiring, {}});
    if (wiring->source == Wiring::Source::lldp)
      sources.push_back({&observation, wiring, subject.device_of(observation)});
  }
  return sources;
}

Mark speed_of(const cabling::Cable& cable, base::Rate planned) {
  const std::optional<base::Rate> sold = cable.link->speed;
  if (!sold) return unchecked("No file shows its speed.");
  return judged(*sold >= planned, fmt::format("{}, planned {}", base::show(*sold), base::show(planned)),
                {cable.where()});
}

Mark cabling_of(const cabling::Survey& survey, const cabling::Cable& cable, const Mark& speed) {
  if (speed.result == Result::failed) return speed;
  if (!cable.link->state.empty()) return judged(false, "in state " + cable.link->state, {cable.where()});
  for (const cabling::Tip& tip : cable.tips) {
    if (!survey.box(tip).planned.planned())
      return unchecked("No name or GUID tells whose adapter is plugged in.", {cable.where()});
  }
  return judged(true, "as planned", {cable.where()});
}

}  // namespace

Site::Site(const Subject& subject)
    : layout(*subject.cluster, subject.names(),
             subject.plan != nullptr && subject.plan->floor ? &*subject.plan->floor : nullptr),
      cabled(links(), unchecked("No sweep or LLDP table shows it.")),
      speeds(links(), unchecked("No file shows its speed.")),
      ends_(layout.sockets.size()) {
  for (const description::Fabric& fabric : subject.description->fabrics)
    infiniband.push_back(fabric.transport == description::Transport::infiniband);
  for (Id end = 0; end < 2 * links(); ++end) ends_[socket(end)] = end;

  Report told_already;
  cabling::Survey survey = cabling::gather(seen_wirings(subject), layout.names);
  identify(survey, layout, infiniband, told_already);
  place_tips(survey, layout, told_already);
  const cabling::Comparison found(survey, layout, infiniband);
  for (Id index = 0; index < survey.cables.size(); ++index) {
    const Id link = found.repair.link_of[index];
    if (link == none) continue;
    speeds[link] = speed_of(survey.cables[index], layout.link(link).speed);
    cabled[link] = cabling_of(survey, survey.cables[index], speeds[link]);
    learn(survey, survey.cables[index], link);
  }
  for (const cabling::Chain& chain : found.repair.chains) {
    for (const cabling::Move& move : chain.moves) {
      const cabling::Cable& cable = survey.cables[move.cable];
      const std::string detail = fmt::format("miswired: {} to {}", cabling::brief(found.spot(cable.tips[0])),
                                             cabling::brief(found.spot(cable.tips[1])));
      if (const Id link = found.repair.link_of[move.cable]; link != none)
        cabled[link] = judged(false, detail, {cable.where()});
    }
  }
  for (const auto& [link, wire] : found.repair.missing) cabled[link] = judged(false, "not there", {});
  as_planned = found.repair.chains.empty() && found.repair.extra.empty();
}

void Site::learn(const cabling::Survey& survey, const cabling::Cable& cable, Id link) {
  const cabling::Wire seen = wire_of(cable, survey, layout);
  for (const Id side : {0U, 1U}) {
    const cabling::Tip& tip = cable.tips.at(side);
    Id end = none;
    for (const Id planned : {0U, 1U}) {
      if (layout.wires[link].at(planned).node == seen.at(side).node) end = (2 * link) + planned;
    }
    if (layout.is_planned(tip.socket)) ends_[tip.socket] = end;
    if (end == none) continue;
    if (tip.socket != socket(end)) elsewhere_[end] = spot_of(tip, survey, layout);
    if (!tip.port.empty()) learn_name(survey.box(tip).planned, tip.port, end);
    if (cable.source == Wiring::Source::infiniband)
      learn(cable.observation->as<Wiring>()->devices[tip.end->device], *tip.end, end, false);
  }
}

void Site::learn(const Wiring::Device& node, const Wiring::End& at, Id end, bool lids_only) {
  constexpr int most_whole_ports = 41;
  for (const std::uint64_t guid : {node.guid, at.guid}) {
    if (guid != 0 && !lids_only) enter(guids_, {guid, at.number}, end);
  }
  learn_lid(at.lid, at.number, end);
  if (at.lid == 0 || !device(end).is_switch()) return;
  // Where a cage holds two ports, only a label tells which: "1/17/1" is 17/1.
  if (at.label.starts_with("1/")) {
    enter(cages_, {at.lid, at.label.substr(2)}, end);
  } else if (node.ports > 0 && node.ports <= most_whole_ports) {
    enter(cages_, {at.lid, std::to_string(at.number)}, end);
  }
}

void Site::take_lids_from(const Subject& other) {
  bool swept = false;
  for (const Seen<Wiring>& source : seen_wirings(other)) {
    if (source.content->source != Wiring::Source::infiniband) continue;
    if (!std::exchange(swept, true)) {
      lids_.clear();
      cages_.clear();
    }
    for (const Wiring::Link& link : source.content->links) {
      for (const Wiring::End* at : {&link.a, &link.b}) {
        const Wiring::Device& node = source.content->devices[at->device];
        if (const Id end = by_guid(node.guid, at->number); end != none) learn(node, *at, end, true);
      }
    }
  }
}

void Site::learn_name(const Device& device, const std::string& port, Id end) {
  if (device.planned()) enter(names_, {layout.id_of(device), port_key(port)}, end);
}

void Site::learn_lid(int lid, int number, Id end) {
  if (lid <= 0) return;
  enter(lids_, {lid, number}, end);
  if (device(end).is_server()) enter(lids_, {lid, -1}, end);
}

Step::Spot Site::spot(Id end) const {
  const auto moved = elsewhere_.find(end);
  return moved == elsewhere_.end() ? layout.spot(socket(end)) : moved->second;
}

std::string Site::name(Id end) const { return cabling::brief(spot(end)); }

Id Site::by_port(PlannedPort port) const { return port.found() ? ends_[layout.socket_of(port)] : none; }

Id Site::by_guid(std::uint64_t guid, int number) const {
  if (guid == 0) return none;
  const Id end = look_up(guids_, {guid, number});
  return end != none || number != 1 ? end : by_port(layout.names.port(guid));
}

Id Site::by_lid(int lid, int number) const { return look_up(lids_, {lid, number}); }
Id Site::nic_by_lid(int lid) const { return by_lid(lid, -1); }
Id Site::by_cage(int lid, const std::string& cage) const { return look_up(cages_, {lid, cage}); }

Id Site::by_name(const Device& device, const std::string& port) const {
  if (!device.planned() || port.empty()) return none;
  if (const auto found = names_.find({layout.id_of(device), port_key(port)}); found != names_.end())
    return found->second;
  for (const Names::Reading& reading : layout.names.readings(device, {&port, 1})) {
    if (reading.stated) return by_port(reading.ports.front());
  }
  return none;
}

}  // namespace closwright::audit::acceptance
