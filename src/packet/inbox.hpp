#pragma once

#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "packet/outbox.hpp"

namespace closwright::packet {

/// One window's arrivals for the units of one thread: gathered so that each unit's lie together, then put in
/// order of time and port. Both steps are counting sorts.
class Inbox {
 public:
  Inbox(std::size_t units, Time window);

  /// Gives a unit its turn in this window even if nothing arrives.
  void wake(std::uint32_t unit) { awake_[unit / 64] |= std::uint64_t{1} << (unit % 64); }

  /// Empties `bins`.
  void gather(std::span<Bin* const> bins);

  /// Calls `visit(unit, arrivals)` for each unit that is awake or has arrivals.
  template <class Visit>
  void deliver(const Visit& visit) {
    std::uint32_t begin = 0;
    for (std::size_t word = 0; word < awake_.size(); ++word) {
      for (std::uint64_t bits = std::exchange(awake_[word], 0); bits != 0; bits &= bits - 1) {
        const auto unit =
            static_cast<std::uint32_t>((word * 64) + static_cast<unsigned>(std::countr_zero(bits)));
        const std::uint32_t end = std::exchange(ends_[unit], 0);
        visit(unit, in_order(std::span(packets_).subspan(begin, end - begin)));
        begin = end;
      }
    }
  }

 private:
  std::span<const Packet> in_order(std::span<Packet> arrivals);
  std::span<Packet> into_buckets(std::span<const Packet> arrivals);

  std::uint64_t orders_;  ///< How many values Packet::order can take.
  std::vector<std::uint64_t> awake_;
  std::vector<std::uint32_t> ends_;
  std::vector<Packet> packets_;
  std::vector<Packet> sorted_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace closwright::packet
