#pragma once

#include <cstdint>

#include "description/model.hpp"

/// The sizes of a transformer, and the time that a GPU needs for it.
namespace closwright::workload::llm {

using description::Model;
using description::Precision;

constexpr int bytes_of(Precision precision) { return precision == Precision::fp8 ? 1 : 2; }

/// Parameters, split by whether expert parallelism shares them out.
struct Parameters {
  std::int64_t common = 0;
  std::int64_t routed = 0;

  [[nodiscard]] std::int64_t total() const { return common + routed; }
};

/// Of one layer, with experts (`sparse`) or without.
Parameters layer_parameters(const Model& model, bool sparse);

/// One matrix from tokens to the hidden width, or back.
std::int64_t embedding_parameters(const Model& model);

Parameters parameters(const Model& model);

/// All but the experts that a token does not go to.
std::int64_t active_parameters(const Model& model);

/// What one token adds to the KV cache of all layers, before any split among GPUs.
std::int64_t kv_bytes_per_token(const Model& model, Precision precision = Precision::bf16);

/// The share of that cache which each of `tp` GPUs holds. A head is never split, nor is a latent vector.
double kv_share(const Model& model, int tp);

}  // namespace closwright::workload::llm
