#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>

#include "monitor/samples.hpp"

namespace closwright::monitor {

inline constexpr const char* covered_name = "closwright_covered_seconds_total";
inline constexpr const char* report_name = "closwright_agent_last_report_timestamp_seconds";
inline constexpr const char* simulated_name = "closwright_agent_simulated";

/// closwright_tx_bytes_total, or closwright_up.
std::string exposed_name(Metric metric);

/// Readings in Prometheus's text format, with the labels `device` and `port`. Increases are summed up, and
/// other values are the latest. Any thread may call it.
class Exposition {
 public:
  void add(std::span<const Reading> readings);

  /// By NIC, whatever the target.
  void add(std::span<const Probe> probes);

  /// All of a report at once, with the time that each place's readings cover.
  void add_report(const Batch& batch, Millis at);

  /// Leaves out what has had no reading since then. A sum goes on where it was when one comes again.
  void expire(Millis before);

  [[nodiscard]] std::string text() const;

 private:
  struct Value {
    double value = 0;
    Millis at = 0;
  };
  struct Family {
    std::string help;
    std::map<Place, Value> values;
  };

  void put(const std::string& name, std::string_view help, const Place& place, Value value);

  mutable std::recursive_mutex mutex_;
  std::map<std::string, Family> families_;
  Millis oldest_ = 0;
  std::string own_;  ///< The lines about the agent itself.
};

}  // namespace closwright::monitor
