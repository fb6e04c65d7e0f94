#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "description/gpu.hpp"
#include "workload/llm/parameters.hpp"

namespace closwright::workload::llm {

/// What a group of tensor-parallel GPUs works on in one pass.
struct Batch {
  double tokens = 0;
  double context =
      0;  ///< The keys that a token attends to, on average: half the sequence when none is cached.
  double cached = 0;  ///< Tokens whose keys are read from the KV cache. In decoding, `tokens` x `context`.
};

/// How a layer is run.
struct Execution {
  int tp = 1;
  int ep = 1;  ///< Groups that share out the experts. Each is taken to bring an equal batch.
  Precision precision = Precision::bf16;
  bool sequence_parallel = false;
  bool flash_attention = true;
  bool training = false;  ///< Brings dropout and the loss.
  Precision cache_precision = Precision::bf16;
};

/// One operator's forward pass on one GPU.
struct Kernel {
  enum class Kind : std::uint8_t {
    matmul,
    fp8_matmul,
    fused_attention,
    scores,   ///< A matrix product of attention that is not fused.
    softmax,  ///< Between two of those.
    elementwise
  };

  Kind kind = Kind::elementwise;
  double flops = 0;
  double bytes = 0;  ///< To and from the GPU's memory.

  /// Whether selective recomputation repeats it.
  [[nodiscard]] bool is_attention() const { return kind >= Kind::fused_attention && kind <= Kind::softmax; }
};

/// The operators of one layer, with experts (`sparse`) or without.
std::vector<Kernel> layer_kernels(const Model& model, bool sparse, const Batch& batch, const Execution& how);

/// Those that follow the last layer, and turn `tokens` into logits.
std::vector<Kernel> head_kernels(const Model& model, double tokens, const Execution& how);

/// The roofline: the longer of computing and moving the data, and the kernel's latency.
double forward_seconds(const Kernel& kernel, const description::Gpu& gpu);
double backward_seconds(const Kernel& kernel, const description::Gpu& gpu);

double forward_seconds(std::span<const Kernel> kernels, const description::Gpu& gpu);
double backward_seconds(std::span<const Kernel> kernels, const description::Gpu& gpu);

}  // namespace closwright::workload::llm
