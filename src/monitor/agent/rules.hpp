#pragma once

#include <span>
#include <string_view>

#include "monitor/metrics.hpp"

namespace closwright::monitor {

/// One way to get a metric from a NIC's counters.
struct CounterRule {
  enum class Unit : std::uint8_t { same, words, ticks };

  Metric metric = Metric::tx_bytes;
  std::string_view folder;  ///< Below the port's in sysfs. Empty for ethtool.
  std::string_view
      names;          ///< With spaces between; those that exist are added up. In ethtool's, # is a number.
  unsigned bits = 0;  ///< Where it saturates, if it does.
  Unit unit = Unit::same;
};

/// For each metric, the first that finds a counter holds.
std::span<const CounterRule> counter_rules();

/// One tick of InfiniBand's PortXmitWait. NVIDIA's ibdiagnet manual gives, for switches, the time of 8 bytes
/// on the port from HDR on, and of 32 bytes on a lane before that. For adapters it is an assumption.
constexpr double wait_tick_us(double gbps, int lanes) {
  return (gbps / lanes >= 50 ? 8.0 : 32.0 * lanes) * 8 / (gbps * 1e3);
}

}  // namespace closwright::monitor
