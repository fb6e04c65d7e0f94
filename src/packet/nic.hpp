#pragma once

#include <bit>
#include <vector>

#include "packet/fifo.hpp"
#include "packet/setup.hpp"
#include "packet/turns.hpp"
#include "packet/wire.hpp"

namespace closwright::packet {

/// A NIC's port and its arbiter: replies go first, then the connection that has been due for longest.
class Nic {
 public:
  Nic(const Setup& setup, cluster::NodeId node)
      : lanes_(setup.lanes),
        replies_ignore_pause_(setup.spec.acks.ignore_pause),
        port_(setup.fabric.access_port(node)),
        random_(setup.description.seed, "nic", node) {
    if (port_ != cluster::none) wire_ = Wire(setup.fabric, port_, setup.peer_of(port_));
  }

  [[nodiscard]] const Wire& wire() const { return wire_; }
  [[nodiscard]] Turns& turns(Lane lane) { return lanes_[lane].turns; }

  void set_speed(base::Rate speed) { wire_.set_speed(speed); }
  void obey(const Packet& frame, Time now) { wire_.obey(frame, now, counters_); }

  [[gnu::always_inline]] void send(const Packet& packet, Time now, Workspace& space) {
    space.books.sent += packet.size;
    wire_.send(packet, now, random_, counters_, space);
  }

  /// Sends an ACK, a NAK or a CNP as soon as it may.
  [[gnu::always_inline]] void reply(const Packet& packet, Time now, Workspace& space) {
    if (wire_.free_at() <= now && (bit(packet.lane) & held_replies()) == 0) {
      send(packet, now, space);
      return;
    }
    lanes_[packet.lane].replies.push(packet);
    waiting_replies_ |= bit(packet.lane);
  }

  /// Sends a waiting reply on the free wire, if there is one.
  bool send_reply(Time now, Workspace& space) {
    const unsigned sendable = waiting_replies_ & ~held_replies();
    if (sendable == 0) return false;
    const auto lane = static_cast<unsigned>(std::countr_zero(sendable));
    Fifo<Packet>& replies = lanes_[lane].replies;
    send(replies.pop(), now, space);
    if (replies.empty()) waiting_replies_ ^= bit(lane);
    return true;
  }

  /// Of the lanes that are not paused, the line whose first connection is due soonest. Null if all are empty.
  [[nodiscard]] const Turns* first_line() const {
    const Turns* first = nullptr;
    Time soonest = never;
    for (unsigned lane = 1; lane < lanes_.size(); ++lane) {
      if ((wire_.paused() & bit(lane)) != 0 || lanes_[lane].turns.next_time() >= soonest) continue;
      first = &lanes_[lane].turns;
      soonest = first->next_time();
    }
    return first;
  }

  /// When it next sends.
  [[nodiscard]] Time due(Time now) const {
    now = std::max(now, wire_.free_at());
    if ((waiting_replies_ & ~held_replies()) != 0) return now;
    const Turns* line = first_line();
    return line == nullptr ? never : std::max(now, line->next_time());
  }

  void write_counters(std::span<workload::PortCounters> all_ports, Time end) const {
    if (port_ != cluster::none) all_ports[port_] = wire_.close_counters(counters_, end);
  }

 private:
  struct LaneState {
    Turns turns;
    Fifo<Packet> replies;
  };

  [[nodiscard]] unsigned held_replies() const { return replies_ignore_pause_ ? 0 : wire_.paused(); }

  Wire wire_;
  std::vector<LaneState> lanes_;
  LaneSet waiting_replies_ = 0;
  bool replies_ignore_pause_;
  cluster::PortId port_;
  base::Random random_;
  workload::PortCounters counters_;
};

}  // namespace closwright::packet
