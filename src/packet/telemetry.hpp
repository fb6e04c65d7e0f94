#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "packet/packet.hpp"

namespace closwright::packet {

/// What the switches on a packet's way report about the ports that it leaves by.
struct Telemetry {
  static constexpr std::uint32_t most_hops = 7;

  struct Hop {
    Time time{};
    Bytes sent = 0;
    float queued = 0;
    float picoseconds_per_byte = 0;
  };

  std::uint32_t count = 0;
  std::array<Hop, most_hops> hops;
};

/// Telemetry travels beside its packet, which carries only a handle. Records never move, and whoever holds
/// the packet owns its record, so threads need no lock.
class TelemetryStore {
 public:
  Telemetry& operator[](std::uint32_t handle) { return (*blocks_[handle / block_size])[handle % block_size]; }

  /// Adds a block of fresh handles to one thread's list.
  void refill(std::vector<std::uint32_t>& free) {
    const std::uint32_t block = used_++;
    base::ensure(block < blocks_.size(), "too many packets carry telemetry at once");
    blocks_[block] = std::make_unique<Block>();
    for (std::uint32_t i = block_size; i > 0; --i) free.push_back((block * block_size) + i - 1);
  }

 private:
  static constexpr std::uint32_t block_size = 4096;
  using Block = std::array<Telemetry, block_size>;

  std::vector<std::unique_ptr<Block>> blocks_{std::size_t{1} << 16U};
  std::atomic<std::uint32_t> used_ = 1;  // Handle 0 means none.
};

}  // namespace closwright::packet
