#pragma once

#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "base/units.hpp"
#include "description/model.hpp"
#include "description/nccl.hpp"

namespace closwright::description {

enum class Recompute : std::uint8_t { none, selective, full };

/// Which kinds of communication run beside computation.
struct Overlap {
  bool dp = true;
  bool tp = false;
  bool cp = true;
  bool pp = true;
  bool ep = false;
};

/// Compute times of one GPU, without communication or recomputation.
struct MeasuredTimes {
  base::Time forward{};  ///< Of one layer and one microbatch.
  std::optional<base::Time> backward;
  std::optional<base::Time> head;
  base::Time optimizer{};
};

struct Training {
  base::Location where;
  Model model;
  int seq_len = 0;
  int global_batch = 0;
  int micro_batch = 1;
  int tp = 1;
  int cp = 1;
  int pp = 1;
  int ep = 1;
  std::optional<int> dp;
  int interleave = 1;
  int zero = 0;
  Recompute recompute = Recompute::none;
  bool sequence_parallel = false;
  bool flash_attention = true;
  Precision precision = Precision::bf16;
  Overlap overlap;
  std::optional<MeasuredTimes> measured;
  std::optional<double> tokens;
  Nccl nccl;
};

}  // namespace closwright::description
