#pragma once

#include <optional>
#include <span>
#include <vector>

#include "packet/earliest.hpp"
#include "packet/shared_buffer.hpp"
#include "packet/wire.hpp"

namespace closwright::packet {

/// An output-queued, store-and-forward switch with a shared buffer, PFC, ECN and ECMP.
class Switch {
 public:
  Switch(const Setup& setup, cluster::NodeId node);

  /// Runs through the workspace's window. Returns when it next has something to do by itself.
  Time advance(std::span<const Packet> arrivals, Workspace& space);

  void set_speed(std::uint32_t port, base::Rate speed) { ports_[port].wire.set_speed(speed); }

  void write_counters(std::span<workload::PortCounters> all_ports, Time end) const;
  [[nodiscard]] Bytes queued_bytes() const;

  /// A paused port on which a packet that came in by `ingress` is waiting in that lane.
  [[nodiscard]] std::optional<cluster::PortId> held_at(cluster::PortId ingress, Lane lane) const;

 private:
  struct alignas(64) Port {
    Wire wire;
    Bytes queued = 0;
    LaneSet waiting = 0;
    Lane last_served = 0;

    [[nodiscard]] unsigned sendable() const { return waiting & ~unsigned{wire.paused()}; }
  };
  struct Queue {
    Bytes bytes = 0;
    std::uint32_t head = 0;
    std::uint32_t tail = 0;
  };
  /// What is needed only when a queue has formed.
  struct PortDetail {
    description::Marking marking;
    workload::PortCounters counters;
    Time response{};
  };

  void arrive(const Packet& packet, Time now, Workspace& space);
  [[nodiscard]] std::uint32_t route(const Packet& packet) const;
  bool admit(const Packet& packet, std::uint32_t out, Time now, Workspace& space);
  void enqueue(const Packet& packet, std::uint32_t out, Time now, Workspace& space);
  void depart(std::uint32_t out, Time now, Workspace& space);
  Packet* transmit(const Packet& packet, std::uint32_t out, Time now, Workspace& space);
  bool should_mark(const description::Marking& marking, Bytes behind);
  void send_pfc(Kind kind, std::uint32_t port, Lane lane, Time now, Workspace& space);
  void reschedule(std::uint32_t port, Time now);

  [[nodiscard]] std::size_t slot(std::uint32_t port, unsigned lane) const { return (port * lanes_) + lane; }

  const Setup* setup_;
  cluster::NodeId node_;
  std::uint32_t salt_;
  std::size_t lanes_;
  LaneSet lossless_;
  std::vector<Port> ports_;
  std::vector<Queue> queues_;
  std::vector<PortDetail> details_;
  Earliest departures_;
  SharedBuffer buffer_;
  std::vector<Packet> stored_;  ///< All queues, and the free list, are linked through it.
  std::uint32_t free_list_ = cluster::none;
  base::Random random_;
};

}  // namespace closwright::packet
