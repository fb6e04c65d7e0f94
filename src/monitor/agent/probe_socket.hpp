#pragma once

#include <cstdint>
#include <optional>

#include "base/ipv4.hpp"
#include "monitor/agent/descriptor.hpp"

namespace closwright::monitor {

/// What agents send each other. Agents of different releases meet, so the layout must stay.
struct ProbeMessage {
  enum class Kind : std::uint8_t {
    probe = 1,
    answer,
    trace,        ///< Sent with a small TTL, for a switch to complain of.
    trace_back,   ///< Asks the target to send a `trace`,
    traced_back,  ///< and to tell who complained.
  };

  Kind kind = Kind::probe;
  std::uint8_t hop = 0;     ///< The TTL of a trace; in an answer, the switches that the probe passed.
  std::uint32_t value = 0;  ///< In an answer, how long the target held it, in ns; or the address of a hop.
  std::uint64_t token = 0;  ///< The sender's, which comes back.
};

struct UdpAddress {
  base::Ipv4 address = 0;
  int port = 0;
  auto operator<=>(const UdpAddress&) const = default;
};

/// By the clock of the kernel's timestamps.
std::int64_t wall_ns();

class ProbeSocket {
 public:
  struct Arrival {
    UdpAddress peer;
    std::optional<ProbeMessage> message;  ///< None if it is not well-formed, or was not quoted.
    std::int64_t at_ns = 0;
    int switches = 0;        ///< That it passed.
    base::Ipv4 expired = 0;  ///< For a complaint: the switch where a packet to `peer` ran out of TTL.
  };

  /// False if it cannot; errno then says why.
  bool open(UdpAddress own, int dscp);

  [[nodiscard]] const Descriptor& descriptor() const { return socket_; }

  void send(UdpAddress to, const ProbeMessage& message) const;

  /// None if nothing waits.
  [[nodiscard]] std::optional<Arrival> receive(bool complaint) const;

 private:
  Descriptor socket_;
};

}  // namespace closwright::monitor
