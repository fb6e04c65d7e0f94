#pragma once

#include "workload/training/layout.hpp"

namespace closwright::workload::training {

/// Bytes on one GPU at its peak.
struct Memory {
  int stage = 0;
  double weights = 0;
  double gradients = 0;
  double optimizer = 0;
  double activations = 0;

  [[nodiscard]] double total() const { return weights + gradients + optimizer + activations; }
};

/// Of the stage that needs most.
Memory peak_memory(const Layout& layout);

}  // namespace closwright::workload::training
