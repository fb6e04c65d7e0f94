#pragma once

#include <cstdint>

#include "base/units.hpp"

namespace closwright::packet {

using base::Bytes;
using base::never;
using base::Time;

/// A traffic class that is in use. Lane 0 has strict priority and carries CNPs; the others take turns.
using Lane = std::uint8_t;
using LaneSet = std::uint16_t;
inline constexpr Lane control_lane = 0;
constexpr LaneSet bit(unsigned lane) { return static_cast<LaneSet>(1U << lane); }

/// A packet's place in its window and the port it comes in by share 32 bits, which bounds both.
inline constexpr unsigned port_bits = 12;
inline constexpr Time longest_window{(1 << (32 - port_bits)) - 1};

enum class Kind : std::uint8_t { data, ack, nak, cnp, pause, resume };

struct alignas(32) Packet {
  std::uint32_t order = 0;  ///< Picoseconds into the window of its arrival, then the port.
  std::uint32_t unit = 0;   ///< Where it arrives, within that unit's thread. In a queue: the next packet.
  std::uint32_t connection = 0;  ///< Its transfer.
  std::uint32_t psn = 0;         ///< Data: its sequence number. ACK and NAK: the first one that is missing.
  std::uint32_t destination = 0;
  std::uint32_t serial = 0;     ///< Which transmission this is, or answers, under selective repeat.
  std::uint32_t telemetry = 0;  ///< 0, or a record of the TelemetryStore.
  std::uint16_t size = 0;       ///< On the wire.
  Kind kind = Kind::data;
  Lane lane : 4 = 0;
  bool marked : 1 = false;
  bool asks_ack : 1 = false;

  [[nodiscard]] std::uint32_t port() const { return order & ((1U << port_bits) - 1); }
  [[nodiscard]] Time offset() const { return Time{order >> port_bits}; }
  [[nodiscard]] bool is_pfc() const { return kind >= Kind::pause; }
};
static_assert(sizeof(Packet) == 32);

}  // namespace closwright::packet
