#pragma once

#include <vector>

#include "cluster/fabric.hpp"
#include "packet/packet.hpp"

namespace closwright::packet {

/// A connection's place in line at its NIC.
struct Ticket {
  std::uint32_t position = cluster::none;
  [[nodiscard]] bool in_line() const { return position != cluster::none; }
};

/// The connections of one NIC and lane that have something to send, by the time from which they may.
/// Each is due again a packet time after it sends, so at line rate this is round robin.
class Turns {
 public:
  [[nodiscard]] Time next_time() const { return heap_.empty() ? never : heap_.front().time; }
  [[nodiscard]] Ticket& next() const { return *heap_.front().ticket; }
  [[nodiscard]] Time time_of(const Ticket& ticket) const { return heap_[ticket.position].time; }

  /// Joins the line, or moves within it.
  void set(Ticket& ticket, Time time) {
    if (!ticket.in_line()) {
      ticket.position = static_cast<std::uint32_t>(heap_.size());
      heap_.emplace_back();
    }
    settle(ticket.position, {time, &ticket});
  }

  void remove(Ticket& ticket) {
    const std::uint32_t hole = std::exchange(ticket.position, cluster::none);
    const Entry last = heap_.back();
    heap_.pop_back();
    if (hole < heap_.size()) settle(hole, last);
  }

 private:
  struct Entry {
    Time time{};
    Ticket* ticket = nullptr;
  };

  void place(std::uint32_t at, Entry entry) {
    heap_[at] = entry;
    entry.ticket->position = at;
  }

  void settle(std::uint32_t hole, Entry entry) {
    for (; hole > 0 && heap_[(hole - 1) / 2].time > entry.time; hole = (hole - 1) / 2)
      place(hole, heap_[(hole - 1) / 2]);
    for (std::uint32_t child = (2 * hole) + 1; child < heap_.size(); child = (2 * hole) + 1) {
      if (child + 1 < heap_.size()) child += heap_[child + 1].time < heap_[child].time ? 1 : 0;
      if (heap_[child].time > entry.time) break;
      place(hole, heap_[child]);
      hole = child;
    }
    place(hole, entry);
  }

  std::vector<Entry> heap_;
};

}  // namespace closwright::packet
