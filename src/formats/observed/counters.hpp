#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/observed/observation.hpp"
#include "formats/observed/wiring.hpp"

namespace closwright::formats {

/// Counters of ports, under the source's own names. See `counters_of`.
struct Counters : Content {
  struct Counter {
    std::string name;
    std::uint64_t value = 0;  ///< As printed.
    bool available = true;    ///< False for "N/A".
    bool saturated = false;   ///< Stuck at its largest value, so the true count may be higher.
    int unit_bytes = 0;       ///< 4 for InfiniBand's data counters, which count words; else 0.
  };

  struct Port {
    std::string device;      ///< The node description, where the source gives one.
    std::uint64_t guid = 0;  ///< The node's. 0 stands for unknown, here and below.
    std::uint64_t port_guid = 0;
    int lid = 0;
    int number = 0;  ///< 255 is the sum over a switch's ports.
    std::vector<Counter> counters;
    int line = 0;

    [[nodiscard]] const Counter* find(std::string_view name) const {
      const auto found = std::ranges::find(counters, name, &Counter::name);
      return found == counters.end() ? nullptr : &*found;
    }
  };

  std::vector<Port> ports;
  bool errors_only = false;  ///< As from ibqueryerrors, which leaves out what is under its thresholds.
};

/// An ibdiagnet database: `as<Wiring>()` finds it too.
struct CountedWiring : Wiring {
  Counters counters;
};

/// The counters that an observation holds, alone or beside its wiring; else null.
inline const Counters* counters_of(const Observation& seen) {
  const auto* both = seen.as<CountedWiring>();
  return both != nullptr ? &both->counters : seen.as<Counters>();
}

}  // namespace closwright::formats
