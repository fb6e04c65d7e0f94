#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "simulation/simulate.hpp"

namespace closwright::testing {

/// The value of one of a job's figures. Throws if it has none by that key.
inline double figure(const simulation::Result& result, const std::string& key, std::size_t job = 0) {
  const std::vector<workload::Figure>& figures = result.jobs.at(job).results;
  const auto found = std::ranges::find(figures, key, &workload::Figure::key);
  if (found == figures.end()) throw std::out_of_range("no figure " + key);
  return found->value;
}

}  // namespace closwright::testing
