#pragma once

#include <cstdint>
#include <string>

namespace closwright::description {

enum class Precision : std::uint8_t { bf16, fp8 };

/// A decoder-only transformer. Once it is read, no width is left to be derived.
struct Model {
  std::string name;  ///< Empty for a model given by numbers alone.
  int layers = 0;
  int hidden = 0;
  int heads = 0;
  int vocab = 0;
  int kv_heads = 0;
  int head_dim = 0;  ///< With latent attention, without `rope_dim`.
  int ffn = 0;
  bool gated = false;
  bool biases = false;
  bool qkv_biases = false;
  bool dropout = false;
  bool tied_embeddings = false;
  bool qk_norm = false;
  int positions = 0;

  int experts = 0;
  int experts_per_token = 0;
  int shared_experts = 0;
  int expert_ffn = 0;
  int dense_layers = 0;  ///< They come first. Without experts, all layers.
  bool router_bias = false;

  int kv_rank = 0;  ///< Above 0 for latent attention.
  int q_rank = 0;
  int rope_dim = 0;
  int value_dim = 0;

  [[nodiscard]] int sparse_layers() const { return layers - dense_layers; }
  [[nodiscard]] bool latent() const { return kv_rank > 0; }
};

}  // namespace closwright::description
