#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>

#include "monitor/samples.hpp"

namespace closwright::monitor {

/// closwright_tx_bytes_total, or closwright_up.
std::string exposed_name(Metric metric);

/// Readings in Prometheus's text format, with the labels `device` and `port`. Increases are summed up, and
/// other values are the latest. Any thread may call it.
class Exposition {
 public:
  void add(std::span<const Reading> readings);

  /// By NIC, whatever the target.
  void add(std::span<const Probe> probes);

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

  mutable std::mutex mutex_;
  std::map<std::string, Family> families_;
  Millis oldest_ = 0;
};

}  // namespace closwright::monitor
