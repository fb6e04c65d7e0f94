#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "description/model.hpp"
#include "description/nccl.hpp"

namespace closwright::description {

/// Lengths in tokens, drawn evenly between two bounds.
struct Lengths {
  int min = 0;
  int max = 0;

  [[nodiscard]] double mean() const { return (min + max) / 2.0; }
};

/// Copies of a model. Each runs on `ep` groups of `tp` GPUs, and each group serves its own requests.
struct Pool {
  base::Location where;
  int instances = 1;
  int tp = 1;
  int ep = 1;

  [[nodiscard]] std::int64_t groups() const { return std::int64_t{instances} * ep; }
  [[nodiscard]] std::int64_t gpus() const { return groups() * tp; }
};

struct Inference {
  base::Location where;
  Model model;
  Pool prefill;
  Pool decode;
  double requests_per_second = 0;
  int requests = 0;
  Lengths prompt;
  Lengths output;
  int max_batch = 0;
  Precision precision = Precision::bf16;
  Precision kv_precision = Precision::bf16;
  Nccl nccl;

  [[nodiscard]] std::int64_t gpus() const { return prefill.gpus() + decode.gpus(); }
};

}  // namespace closwright::description
