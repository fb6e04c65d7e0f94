#pragma once

#include <filesystem>

#include "monitor/collect/collector.hpp"

namespace closwright::monitor {

struct GnmiSettings {
  std::vector<std::string> targets;  ///< NAME=HOST:PORT, or a host list and :PORT.
  std::filesystem::path login_file;
  std::filesystem::path ca_file;
  Millis interval = 0;
};

/// Subscribes to the switches' OpenConfig state. Throws InputError for bad settings.
void collect_gnmi(Collector& collector, const GnmiSettings& settings);

}  // namespace closwright::monitor
