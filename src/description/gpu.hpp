#pragma once

#include <optional>
#include <string>

#include "base/units.hpp"

namespace closwright::description {

/// An accelerator: its data sheet, and how close real kernels come to it.
struct Gpu {
  std::string model;  ///< Empty for a GPU given by numbers alone.
  double bf16_tflops = 0;
  std::optional<double> fp8_tflops;
  base::Bytes memory = 0;
  base::Rate memory_bandwidth;
  double matmul_efficiency = 1;
  double attention_efficiency = 1;
  double memory_efficiency = 1;
  double overlap_efficiency = 1;
  base::Time kernel_latency{};
};

}  // namespace closwright::description
