#pragma once

#include <cmath>

#include "base/random.hpp"
#include "packet/workspace.hpp"

namespace closwright::packet {

/// The sending side of a port, on a switch or a NIC.
class Wire {
 public:
  Wire(const cluster::Fabric& fabric, cluster::PortId port, Address peer)
      : delay_(fabric.hop_delay(port)),

        peer_(peer),
        loss_(static_cast<float>(fabric.link_of(port).loss)) {
    set_speed(fabric.link_of(port).speed);
  }

  /// For the packets that start from now on.
  void set_speed(base::Rate speed) {
    scaled_time_per_byte_ = base::wire_time(Bytes{1} << fraction_bits, speed).count();
  }

  /// Stands in for the wire of a NIC that has no cable.
  Wire() = default;

  [[nodiscard]] Time free_at() const { return free_at_; }
  [[nodiscard]] Bytes bytes_sent() const { return bytes_sent_; }
  [[nodiscard]] LaneSet paused() const { return paused_; }

  [[nodiscard]] Time time_for(Bytes size) const {
    return Time{((size * scaled_time_per_byte_) + (1 << fraction_bits) - 1) >> fraction_bits};
  }
  [[nodiscard]] float picoseconds_per_byte() const {
    return static_cast<float>(scaled_time_per_byte_) / (1 << fraction_bits);
  }

  /// Starts a packet on a free wire. Returns the copy that will arrive, or null if the link corrupts it.
  [[gnu::always_inline]] Packet* send(const Packet& packet, Time now, base::Random& random,
                                      workload::PortCounters& counters, Workspace& space) {
    free_at_ = now + time_for(packet.size);
    bytes_sent_ += packet.size;
    space.counters.packet_hops += packet.kind == Kind::data ? 1 : 0;
    if (loss_ > 0 && random.uniform() < loss_) [[unlikely]] {
      ++counters.corrupted;
      space.drop(packet);
      return nullptr;
    }
    return &space.outbox.send(packet, free_at_ + delay_, peer_);
  }

  /// A PFC frame goes right after the packet now on the wire, and takes effect `response` after it arrives.
  void send_pfc(const Packet& frame, Time now, Time response, Workspace& space) {
    free_at_ = std::max(free_at_, now) + time_for(frame.size);
    bytes_sent_ += frame.size;
    space.outbox.send(frame, free_at_ + delay_ + response, peer_);
  }

  /// While a pause lasts, `counters.paused` is short by its start; `close_counters` settles that.
  void obey(const Packet& frame, Time now, workload::PortCounters& counters) {
    const bool was_held = paused_ != 0;
    paused_ = frame.kind == Kind::pause ? paused_ | bit(frame.lane)
                                        : paused_ & static_cast<LaneSet>(~bit(frame.lane));
    if (was_held != (paused_ != 0)) counters.paused += was_held ? now : -now;
  }

  [[nodiscard]] workload::PortCounters close_counters(workload::PortCounters counters, Time end) const {
    counters.bytes = bytes_sent_;
    if (paused_ != 0) counters.paused = std::max(Time{}, counters.paused + end);
    return counters;
  }

 private:
  static constexpr int fraction_bits = 16;

  Time free_at_{};
  Time delay_{};
  std::int64_t scaled_time_per_byte_ = 0;
  Bytes bytes_sent_ = 0;
  Address peer_;
  float loss_ = 0;
  LaneSet paused_ = 0;
};

}  // namespace closwright::packet
