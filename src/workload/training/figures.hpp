#pragma once

#include <optional>
#include <vector>

#include "workload/training/memory.hpp"

namespace closwright::workload::training {

/// What is known of a job before it runs. It outlives the description.
struct Facts {
  double gpus = 0;
  double parameters = 0;
  double active_parameters = 0;
  double flops = 0;          ///< Of one iteration.
  double tokens = 0;         ///< The same.
  double ideal_seconds = 0;  ///< With the computation spread evenly, and nothing to wait for.
  std::optional<double> peak_tflops;
  std::optional<double> total_tokens;
  Memory memory;
};

std::vector<Figure> figures_of(const Facts& facts, const Timing& timing);

}  // namespace closwright::workload::training
