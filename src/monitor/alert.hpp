#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "monitor/samples.hpp"

namespace closwright::monitor {

/// One cause, with all that follows from it. `where` has devices' names.
struct Alert : base::Finding {
  struct Cost {
    std::string job;
    double slowdown = 0;  ///< Its simulated time with the fault over that without, less 1.
  };

  std::string key;            ///< The same for as long as the cause lasts.
  std::vector<Place> places;  ///< The ports or GPUs at fault, by real names and the plan's port labels.
  Millis since = 0;
  std::vector<std::string> evidence;  ///< Sentences with figures.
  std::vector<std::string> jobs;      ///< By id.
  std::vector<std::string> tenants;
  std::vector<Cost> costs;
  std::string uncosted;  ///< Why there are no costs.
};

}  // namespace closwright::monitor
