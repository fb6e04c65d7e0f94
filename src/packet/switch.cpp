#include "packet/switch.hpp"

#include <bit>
#include <limits>

namespace closwright::packet {

Switch::Switch(const Setup& setup, cluster::NodeId node)
    : setup_(&setup),
      node_(node),
      salt_(setup.fabric.switch_at(node).salt),
      lanes_(setup.lanes),
      lossless_(setup.lossless),
      queues_(setup.fabric.port_ids(node).size() * lanes_),
      departures_(setup.fabric.port_ids(node).size()),
      buffer_(setup, node),
      random_(setup.description.seed, "switch", node) {
  constexpr description::Marking no_marking{std::numeric_limits<Bytes>::max()};
  const cluster::IdRange ids = setup.fabric.port_ids(node);
  ports_.reserve(ids.size());
  details_.reserve(ids.size());
  for (cluster::PortId id = ids.first; id < ids.end; ++id) {
    const base::Rate speed = setup.fabric.link_of(id).speed;
    ports_.push_back({Wire(setup.fabric, id, setup.peer_of(id))});
    details_.push_back({.marking = setup.spec.ecn.enabled ? marking_at(setup.spec.ecn, speed) : no_marking,
                        .response = response_at(setup.spec.pfc, speed)});
  }
}

inline std::uint32_t Switch::route(const Packet& packet) const {
  const auto choices = setup_->routes.next_ports(node_, packet.destination);
  if (choices.size() == 1) return choices[0];
  const cluster::FlowKey& key =
      setup_->keys[(std::size_t{2} * packet.connection) + (packet.kind == Kind::data ? 0 : 1)];
  return choices[key.hash(salt_) % static_cast<std::uint32_t>(choices.size())];
}

inline void Switch::reschedule(std::uint32_t port, Time now) {
  departures_.set(port, ports_[port].sendable() != 0 ? std::max(now, ports_[port].wire.free_at()) : never);
}

void Switch::send_pfc(Kind kind, std::uint32_t port, Lane lane, Time now, Workspace& space) {
  const Packet frame{
      .size = static_cast<std::uint16_t>(setup_->spec.frames.pause), .kind = kind, .lane = lane};
  ports_[port].wire.send_pfc(frame, now, details_[port].response, space);
  reschedule(port, now);
  if (kind != Kind::pause) return;
  ++details_[port].counters.pauses_sent;
  ++space.counters.pfc_pauses;
}

[[gnu::always_inline]] inline Packet* Switch::transmit(const Packet& packet, std::uint32_t out, Time now,
                                                       Workspace& space) {
  Port& port = ports_[out];
  if (packet.telemetry != 0 && packet.kind == Kind::data) {
    Telemetry& telemetry = space.telemetry[packet.telemetry];
    if (telemetry.count < Telemetry::most_hops) {
      telemetry.hops[telemetry.count++] = {now, port.wire.bytes_sent(), static_cast<float>(port.queued),
                                           port.wire.picoseconds_per_byte()};
    }
  }
  return port.wire.send(packet, now, random_, details_[out].counters, space);
}

inline bool Switch::admit(const Packet& packet, std::uint32_t out, Time now, Workspace& space) {
  using Admission = SharedBuffer::Admission;
  if ((lossless_ & bit(packet.lane)) == 0) {
    if (packet.lane == control_lane ||
        buffer_.admit_lossy(queues_[slot(out, packet.lane)].bytes, packet.size))
      return true;
    ++details_[out].counters.queue_drops;
    return false;
  }
  const std::size_t account = slot(packet.port(), packet.lane);
  const Admission admission = buffer_.admit_lossless(account, packet.size);
  if (admission == Admission::admitted) [[likely]]
    return true;
  const bool refused = admission == Admission::refused;
  if (!refused || buffer_.pause_after_refusal(account))
    send_pfc(Kind::pause, packet.port(), packet.lane, now, space);
  if (refused) ++details_[packet.port()].counters.headroom_drops;
  return !refused;
}

inline void Switch::enqueue(const Packet& packet, std::uint32_t out, Time now, Workspace& space) {
  if (free_list_ == cluster::none) [[unlikely]] {
    free_list_ = static_cast<std::uint32_t>(stored_.size());
    stored_.push_back({.unit = cluster::none});
  }
  const std::uint32_t place = std::exchange(free_list_, stored_[free_list_].unit);
  stored_[place] = packet;

  Queue& queue = queues_[slot(out, packet.lane)];
  (queue.bytes == 0 ? queue.head : stored_[queue.tail].unit) = place;
  queue.tail = place;
  queue.bytes += packet.size;

  Port& port = ports_[out];
  port.queued += packet.size;
  Bytes& peak = details_[out].counters.max_queue_bytes;
  peak = std::max(peak, port.queued);
  space.counters.max_queue_bytes = std::max(space.counters.max_queue_bytes, port.queued);
  const bool was_scheduled = port.sendable() != 0;
  port.waiting |= bit(packet.lane);
  if (!was_scheduled) reschedule(out, now);
}

inline void Switch::arrive(const Packet& packet, Time now, Workspace& space) {
  if (packet.is_pfc()) [[unlikely]] {
    ports_[packet.port()].wire.obey(packet, now, details_[packet.port()].counters);
    reschedule(packet.port(), now);
    return;
  }
  const std::uint32_t out = route(packet);
  const Wire& wire = ports_[out].wire;
  if (wire.free_at() <= now && (wire.paused() & bit(packet.lane)) == 0) {
    transmit(packet, out, now, space);
  } else if (admit(packet, out, now, space)) {
    enqueue(packet, out, now, space);
  } else {
    space.drop(packet);
  }
}

inline bool Switch::should_mark(const description::Marking& marking, Bytes behind) {
  if (behind <= marking.kmin) return false;
  return behind > marking.kmax || random_.uniform() * static_cast<double>(marking.kmax - marking.kmin) <
                                      marking.pmax * static_cast<double>(behind - marking.kmin);
}

inline void Switch::depart(std::uint32_t out, Time now, Workspace& space) {
  Port& port = ports_[out];
  const unsigned sendable = port.sendable();
  const unsigned after_last = sendable & ~((2U << port.last_served) - 1);
  const bool in_turn = (sendable & bit(control_lane)) == 0 && after_last != 0;
  const auto lane = static_cast<Lane>(std::countr_zero(in_turn ? after_last : sendable));
  if (lane != control_lane) port.last_served = lane;

  Queue& queue = queues_[slot(out, lane)];
  const std::uint32_t place = queue.head;
  Packet& packet = stored_[place];
  space.counters.max_queue_bytes = std::max(space.counters.max_queue_bytes, port.queued);
  queue.head = packet.unit;
  queue.bytes -= packet.size;
  port.queued -= packet.size;
  port.waiting ^= queue.bytes == 0 ? bit(lane) : 0;
  __builtin_prefetch(&stored_[queue.bytes == 0 ? place : queue.head]);

  Packet* sent = transmit(packet, out, now, space);
  if (should_mark(details_[out].marking, queue.bytes) && sent != nullptr && packet.kind == Kind::data) {
    sent->marked = true;
    ++details_[out].counters.ecn_marks;
    ++space.counters.ecn_marks;
  }
  reschedule(out, now);

  if ((lossless_ & bit(lane)) != 0) {
    if (buffer_.release_lossless(slot(packet.port(), lane), packet.size)) [[unlikely]] {
      send_pfc(Kind::resume, packet.port(), lane, now, space);
    }
  } else if (lane != control_lane) {
    buffer_.release_lossy(packet.size);
  }
  packet.unit = std::exchange(free_list_, place);
}

Time Switch::advance(std::span<const Packet> arrivals, Workspace& space) {
  const Time begin = space.begin;
  const Time last = space.end - Time{1};
  for (auto next = arrivals.begin();; ++next) {
    const bool more = next != arrivals.end();
    const Time now = more ? begin + next->offset() : last;
    while (departures_.time() <= now) depart(departures_.index(), departures_.time(), space);
    if (!more) return departures_.time();
    arrive(*next, now, space);
  }
}

void Switch::write_counters(std::span<workload::PortCounters> all_ports, Time end) const {
  const cluster::PortId first = setup_->fabric.port_ids(node_).first;
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    all_ports[first + i] = ports_[i].wire.close_counters(details_[i].counters, end);
  }
}

Bytes Switch::queued_bytes() const {
  Bytes bytes = 0;
  for (const Port& port : ports_) bytes += port.queued;
  return bytes;
}

std::optional<cluster::PortId> Switch::held_at(cluster::PortId ingress, Lane lane) const {
  const cluster::PortId first = setup_->fabric.port_ids(node_).first;
  for (std::uint32_t out = 0; out < ports_.size(); ++out) {
    if ((ports_[out].wire.paused() & bit(lane)) == 0) continue;
    const Queue& queue = queues_[slot(out, lane)];
    std::uint32_t place = queue.head;
    for (Bytes left = queue.bytes; left > 0; place = stored_[place].unit) {
      if (first + stored_[place].port() == ingress) return first + out;
      left -= stored_[place].size;
    }
  }
  return std::nullopt;
}

}  // namespace closwright::packet
