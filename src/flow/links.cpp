#include "flow/links.hpp"

#include <utility>

#include "topology/buffers.hpp"

namespace closwright::flow {

using base::never;
using base::Time;
using cluster::PortId;
using description::Transport;

Links::Links(const workload::Scenario& scenario)
    : scenario_(scenario),
      priorities_(topology::used_priorities(scenario.description, scenario.spec).size()),
      pauses_work_(scenario.spec.pfc.enabled || scenario.spec.transport == Transport::infiniband),
      capacities_(scenario.fabric.ports().size()) {
  for (PortId port = 0; port < capacities_.size(); ++port) set(port, healthy_state(scenario, port), {});
}

bool Links::set(PortId port, const workload::PortState& state, Time now) {
  const description::Fabric& spec = scenario_.spec;
  const cluster::Fabric& fabric = scenario_.fabric;
  const PortId reverse = fabric.ports()[port].reverse;
  const base::Bytes packet = spec.wire_bytes(spec.mtu);
  const double loss = state.loss_of(packet);
  const bool dead = state.down || loss >= 1;
  const bool retries = spec.links.retry && !dead && loss > 0;

  double& capacity = capacities_[port] = state.speed.bytes_per_second();
  if (retries || spec.transport == Transport::infiniband) {
    const double round_trip = base::to_seconds(fabric.hop_delay(port) + fabric.hop_delay(reverse)) +
                              (static_cast<double>(packet + spec.frames.pause) / capacity);
    if (spec.transport == Transport::infiniband) {
      const auto credits = static_cast<double>(topology::credits_of(spec, fabric, port, priorities_));
      short_of_credits_ = short_of_credits_ || credits / round_trip < capacity;
      capacity = std::min(capacity, credits / round_trip);
    }
    if (retries) capacity *= go_back_goodput(loss, round_trip * capacity / static_cast<double>(packet));
  }
  if (const cluster::NodeId sender = fabric.ports()[port].node; !fabric.is_switch(sender)) {
    if (const std::optional<base::Rate>& cap = fabric.endpoints[sender].cap)
      capacity = std::min(capacity, cap->bytes_per_second());
  }
  const bool changed = set_harm(port, {dead || retries ? 0 : loss, dead ? 1.0 : 0, harm(port).held});

  Harm neighbour = harm(reverse);
  neighbour.held = state.storming && pauses_work_ && !state.down ? 1 : 0;
  if (!set_harm(reverse, neighbour)) return changed;
  if (neighbour.held > 0) {
    pauses_[reverse].since = now;
  } else {
    pauses_[reverse].end(now);
  }
  return true;
}

bool Links::set_harm(PortId port, const Harm& harm) {
  if (harms_.empty() && harm == Harm{}) return false;
  harms_.resize(capacities_.size());
  return std::exchange(harms_[port], harm) != harm;
}

void Links::Pause::end(Time now) {
  const Time length = now - std::min(now, std::exchange(since, never));
  total += length;
  longest = std::max(longest, length);
}

void Links::count_pauses(Time end, std::vector<workload::PortCounters>& ports) const {
  for (auto [port, pause] : pauses_) {
    pause.end(end);
    ports[port].paused = pause.total;
    ports[port].longest_pause = pause.longest;
  }
}

}  // namespace closwright::flow
