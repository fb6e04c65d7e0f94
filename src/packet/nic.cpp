#include "packet/nic.hpp"

namespace closwright::packet {

Nic::Nic(const Setup& setup, cluster::NodeId node)
    : lanes_(setup.lanes),
      cap_(setup.fabric.endpoints[node].cap.value_or(base::Rate{})),
      replies_ignore_pause_(setup.spec.acks.ignore_pause && !setup.credited),
      random_(setup.description.seed, "nic", node),
      arbiter_(setup.spec.classes.empty() ? nullptr : std::make_unique<Arbiter>()) {
  const cluster::PortId port = setup.fabric.access_port(node);
  if (port == cluster::none) return;
  detail_ = std::make_unique<WireDetail>(setup, port);
  wire_ = Wire(setup, *detail_);
}

/// Under InfiniBand a storm stands for an adapter that gives no credits back.
void Nic::set_state(const workload::PortState& state, const Setup& setup, Workspace& space) {
  const bool was_storming = detail_->state.storming;
  wire_.set_state(state, *detail_);
  for (Lane lane = 1; lane < lanes_.size() && state.storming != was_storming; ++lane) {
    if ((setup.lossless & bit(lane)) == 0) continue;
    const Packet frame{.size = static_cast<std::uint16_t>(setup.spec.frames.pause),
                       .kind = state.storming ? Kind::pause : Kind::resume,
                       .lane = lane};
    wire_.send_link_frame(frame, space.begin, response_at(setup.spec.pfc, state.speed), *detail_, space);
    if (!state.storming || setup.credited) continue;
    ++detail_->counters.pauses_sent;
    ++space.counters.pfc_pauses;
  }
}

Ticket& Nic::pick_by_class(Time now, const Setup& setup) {
  unsigned due = 0;
  for (unsigned lane = 1; lane < lanes_.size(); ++lane)
    due |= lanes_[lane].turns.next_time() <= now ? bit(lane) : 0;
  return lanes_[arbiter_->pick(due & ~unsigned{wire_.held()}, setup)].turns.next();
}

}  // namespace closwright::packet
