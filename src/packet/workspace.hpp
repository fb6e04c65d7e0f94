#pragma once

#include <vector>

#include "base/distribution.hpp"
#include "packet/outbox.hpp"
#include "packet/telemetry.hpp"
#include "workload/run.hpp"

namespace closwright::packet {

/// A transfer has got through one run of its exchange.
struct Report {
  Time at{};
  workload::ExchangeId exchange = 0;
  std::uint32_t run = 0;
  workload::Milestone milestone = workload::Milestone::arrived;
  auto operator<=>(const Report&) const = default;
};

/// Wire bytes, without pause frames. What NICs send must be received, dropped or still on its way.
struct Books {
  Bytes sent = 0;
  Bytes received = 0;
  Bytes dropped = 0;
};

/// Everything outside itself that a unit writes to. Each thread has its own.
struct Workspace {
  Time begin{};  ///< Of the current window.
  Time end{};
  Outbox outbox;
  TelemetryStore& telemetry;
  workload::Counters counters;  ///< Of the current window.
  Books books;
  std::vector<Report> reports;
  std::vector<base::Distribution> message_times;  ///< By job.
  std::vector<std::uint32_t> free_telemetry;

  std::uint32_t new_telemetry() {
    if (free_telemetry.empty()) [[unlikely]]
      telemetry.refill(free_telemetry);
    const std::uint32_t handle = free_telemetry.back();
    free_telemetry.pop_back();
    telemetry[handle].count = 0;
    return handle;
  }

  void free_telemetry_of(const Packet& packet) {
    if (packet.telemetry != 0) free_telemetry.push_back(packet.telemetry);
  }

  void drop(const Packet& packet) {
    ++counters.drops;
    books.dropped += packet.size;
    free_telemetry_of(packet);
  }
};

}  // namespace closwright::packet
