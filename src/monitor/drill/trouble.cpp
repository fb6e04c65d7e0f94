#include <fmt/core.h>

#include <cmath>
#include <set>

#include "monitor/drill/maker.hpp"
#include "workload/faults.hpp"

namespace closwright::monitor::drill {

using description::Fault;

Trouble Maker::make() && {
  if (trouble_.kind == Kind::described) take_described();
  switch (trouble_.kind) {
    case Kind::pfc_storm:
      storm();
      break;
    case Kind::pfc_deadlock:
      deadlock();
      break;
    case Kind::link_flap:
    case Kind::link_down:
      cut();
      break;
    case Kind::degraded_link:
    case Kind::slow_nic:
      slow_link();
      break;
    case Kind::bad_optics:
    case Kind::silent_drops:
      loss();
      break;
    case Kind::hash_imbalance:
      imbalance();
      break;
    case Kind::incast:
      incast();
      break;
    case Kind::host_not_network:
    case Kind::unknown:
      slow_job();
      break;
    default:
      return {.truth = {.story = "Nothing was wrong."}};
  }
  trouble_.truth.code = name_of(trouble_.kind);
  return std::move(trouble_);
}

void Maker::refuse(const std::string& why) const {
  throw base::InputError({stage_.description.where.file},
                         fmt::format("the fault {} cannot be drilled here: {}", name_of(trouble_.kind), why),
                         "Choose another with --fault, or another place with --at.");
}

bool Maker::busy(PortId port) const {
  const Rates& rates = healthy_.ports[port];
  double lasting = 0;
  for (const auto& [job, share] : rates.shares) lasting += stage_.jobs[job].passing ? 0 : share;
  return lasting * rates.bytes > 0.05 * stage_.fabric.link_of(port).speed.bytes_per_second();
}

std::string Maker::link_name() const {
  const PortId port = trouble_.ports.front();
  return fmt::format("the link from {} to {}{}", name(port), name(stage_.reverse(port)),
                     trouble_.ports.size() > 2 ? ", and others with it," : "");
}

void Maker::blame_links() {
  std::set<Place> places;
  for (const PortId port : trouble_.ports)
    places.insert({field_.planned(port), field_.planned(stage_.reverse(port))});
  trouble_.truth.places.assign(places.begin(), places.end());
}

void Maker::run(std::optional<Fault> fault) {
  setting_.fault = std::move(fault);
  setting_.ports = trouble_.ports;
  trouble_.regime = measure(stage_, setting_, &healthy_);
}

void Maker::take_described() {
  const auto& faults = stage_.description.faults;
  if (faults.empty()) refuse("the description has no 'faults'");
  if (!options_.at.empty()) refuse("its place is in the description, and --at gives another");
  const Fault& fault = faults[(options_.seed - 1) % faults.size()];
  constexpr std::array kinds{Kind::degraded_link, Kind::host_not_network, Kind::link_down, Kind::bad_optics,
                             Kind::link_flap,     Kind::link_down,        Kind::pfc_storm};
  trouble_.kind = kinds.at(static_cast<std::size_t>(fault.kind));
  const auto placed = workload::place_faults(stage_.description, stage_.cluster);
  for (const workload::PlacedFault& one : placed[stage_.index]) {
    if (one.fault == &fault) trouble_.ports = one.ports;
  }
  trouble_.speed = fault.speed;
  trouble_.factor = fault.factor;
  trouble_.loss =
      fault.rate + (1 - std::pow(1 - fault.bit_error_rate, 8 * static_cast<double>(stage_.spec.mtu)));
  trouble_.flap_period_s = base::to_seconds(fault.period);
  trouble_.flap_down_s = base::to_seconds(fault.down);
  if (fault.kind == Fault::Kind::slow_gpu) {
    const auto gpu = static_cast<cluster::GpuId>(fault.gpu.value_or(0));
    trouble_.server = stage_.cluster.server_of_gpu[gpu];
    trouble_.gpu = gpu - stage_.cluster.servers[trouble_.server].first_gpu;
  } else if (trouble_.ports.empty()) {
    refuse("it is not on fabric " + stage_.fabric.name + ", where the jobs run");
  }
}

Trouble make_trouble(const Stage& stage, const Field& field, const Regime& healthy, const Options& options) {
  return Maker(stage, field, healthy, options).make();
}

}  // namespace closwright::monitor::drill
