#include "workload/llm/parameters.hpp"

#include <algorithm>

namespace closwright::workload::llm {
namespace {

using Count = std::int64_t;

Count norm(const Model& model) { return Count{model.hidden} * (model.biases ? 2 : 1); }

Count latent_projections(const Model& model) {
  const Count hidden = model.hidden;
  const Count heads = model.heads;
  const Count queries = heads * (model.head_dim + model.rope_dim);
  const Count query_path = model.q_rank == 0 ? hidden * queries : model.q_rank * (hidden + 1 + queries);
  return query_path + hidden * model.rope_dim +
         model.kv_rank * (hidden + 1 + heads * (model.head_dim + model.value_dim));
}

Count plain_projections(const Model& model) {
  const Count outputs =
      Count{model.heads} * model.head_dim + Count{model.kv_heads} * (model.head_dim + model.value_dim);
  return outputs * (model.hidden + (model.qkv_biases ? 1 : 0));
}

Count attention(const Model& model) {
  const Count output = (Count{model.heads} * model.value_dim + (model.biases ? 1 : 0)) * model.hidden;
  return (model.latent() ? latent_projections(model) : plain_projections(model)) + output +
         (model.qk_norm ? 2 * model.head_dim : 0);
}

Count mlp(const Model& model, Count width) {
  const Count inner = width * (model.gated ? 2 : 1);
  return (inner + width) * model.hidden + (model.biases ? inner + model.hidden : 0);
}

}  // namespace

Parameters layer_parameters(const Model& model, bool sparse) {
  const Count common = attention(model) + 2 * norm(model);
  if (!sparse) return {common + mlp(model, model.ffn), 0};
  const Count router = Count{model.experts} * (model.hidden + (model.router_bias ? 1 : 0));
  const Count expert = mlp(model, model.expert_ffn);
  return {common + router + model.shared_experts * expert, model.experts * expert};
}

std::int64_t embedding_parameters(const Model& model) { return Count{model.vocab} * model.hidden; }

Parameters parameters(const Model& model) {
  const Parameters sparse = layer_parameters(model, true);
  const Count ends = embedding_parameters(model) * (model.tied_embeddings ? 1 : 2) +
                     Count{model.positions} * model.hidden + norm(model);
  return {ends + model.dense_layers * layer_parameters(model, false).common +
              model.sparse_layers() * sparse.common,
          model.sparse_layers() * sparse.routed};
}

std::int64_t active_parameters(const Model& model) {
  const Parameters all = parameters(model);
  return all.common + (model.experts == 0 ? 0 : all.routed / model.experts * model.experts_per_token);
}

std::int64_t kv_bytes_per_token(const Model& model, Precision precision) {
  const Count values = model.latent() ? model.kv_rank + model.rope_dim
                                      : Count{model.kv_heads} * (model.head_dim + model.value_dim);
  return values * model.layers * bytes_of(precision);
}

double kv_share(const Model& model, int tp) {
  return model.latent() ? 1 : 1.0 / std::min(tp, model.kv_heads);
}

}  // namespace closwright::workload::llm
