#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// Kind "mlnx-qos": how one interface sorts and pauses its traffic.
struct NicQos : Content {
  static constexpr std::size_t priorities = 8;

  struct TrafficClass {
    int number = 0;
    std::string scheduling;  ///< "vendor", "strict" or "ets".
    std::string rate_limit;  ///< As printed: "unlimited", "10.0 Gbps".
    std::optional<int> percent;
    std::vector<int> priorities;
  };

  std::string interface;  ///< Empty if neither the command nor the file's name tells.
  std::string dcbx;       ///< "OS controlled" or "Firmware controlled".
  std::string trust;      ///< "dscp" or "pcp"; empty if not told.
  std::array<std::optional<int>, 64> priority_of_dscp;
  std::optional<std::array<bool, priorities>> pfc;
  std::vector<int> buffer_of_priority;  ///< Empty in the older layout, as is the next.
  std::vector<base::Bytes> buffers;
  std::optional<base::Length> cable;
  std::vector<TrafficClass> classes;
  int trust_line = 0;
  int map_line = 0;  ///< Where the map begins.
  int pfc_line = 0;
};

}  // namespace closwright::formats
