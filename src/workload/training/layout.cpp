#include "workload/training/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workload/llm/parameters.hpp"

namespace closwright::workload::training {
namespace {

int count_replicas(const Training& spec, const JobBuilder& builder) {
  const std::int64_t gpus = std::ssize(builder.ranks);
  const std::int64_t each = std::int64_t{spec.tp} * spec.cp * spec.pp;
  const std::string degrees = fmt::format("tp {} x cp {} x pp {}", spec.tp, spec.cp, spec.pp);
  if (spec.dp && *spec.dp * each != gpus) {
    builder.fail(
        spec.where,
        fmt::format("{} x dp {} needs {} GPUs, and the job has {}", degrees, *spec.dp, *spec.dp * each, gpus),
        fmt::format("Remove 'dp', or give the job 'gpus: {}'.", *spec.dp * each));
  }
  if (gpus % each != 0) {
    builder.fail(
        spec.where,
        fmt::format("a replica takes {} GPUs ({}), which does not divide the job's {}", each, degrees, gpus),
        fmt::format("Change those, or give the job a multiple of {} GPUs.", each));
  }
  const auto dp = static_cast<int>(gpus / each);
  if (dp % spec.ep != 0) {
    builder.fail(spec.where, fmt::format("ep {} does not divide dp {}", spec.ep, dp),
                 "Make 'ep' a divisor of the number of replicas.");
  }
  return dp;
}

int count_microbatches(const Training& spec, int dp, const JobBuilder& builder) {
  const std::int64_t at_once = std::int64_t{dp} * spec.micro_batch;
  if (spec.global_batch % at_once != 0) {
    builder.fail(spec.where,
                 fmt::format("{} replicas cannot share a global_batch of {} in microbatches of {}", dp,
                             spec.global_batch, spec.micro_batch),
                 fmt::format("Make it a multiple of {}, such as {}.", at_once,
                             base::divide_up<std::int64_t>(spec.global_batch, at_once) * at_once));
  }
  const auto microbatches = static_cast<int>(spec.global_batch / at_once);
  if (spec.interleave > 1 && microbatches % spec.pp != 0) {
    builder.fail(
        spec.where,
        fmt::format("an interleaved pipeline takes microbatches in groups of pp {}, and a replica has {}",
                    spec.pp, microbatches),
        fmt::format("Make 'global_batch' a multiple of {}, or remove 'interleave'.", at_once * spec.pp));
  }
  return microbatches;
}

/// Where layers do not divide evenly, the chunks at the ends are the first to go short: they have other work.
std::vector<Chunk> split_layers(const description::Model& model, int count) {
  const int extra = model.layers % count;
  const int first_long = extra == count - 1 ? 0 : 1;
  std::vector<Chunk> chunks;
  int dense_left = model.dense_layers;
  for (int index = 0; index < count; ++index) {
    const int layers = model.layers / count + (index >= first_long && index < first_long + extra ? 1 : 0);
    const int dense = std::min(layers, dense_left);
    dense_left -= dense;
    chunks.push_back({dense, layers - dense, index == 0, index == count - 1});
  }
  return chunks;
}

}  // namespace

Layout lay_out(const Training& spec, const JobBuilder& builder) {
  const int dp = count_replicas(spec, builder);
  return {spec, builder.ranks, dp, count_microbatches(spec, dp, builder),
          split_layers(spec.model, spec.pp * spec.interleave)};
}

Weights weights_of(const Chunk& chunk, const Training& spec) {
  const description::Model& model = spec.model;
  const llm::Parameters sparse = llm::layer_parameters(model, true);
  // Two stages each keep a copy of a tied embedding.
  const int embeddings =
      chunk.first && chunk.last && model.tied_embeddings ? 1 : int{chunk.first} + int{chunk.last};
  const std::int64_t common = chunk.dense * llm::layer_parameters(model, false).common +
                              chunk.sparse * sparse.common + embeddings * llm::embedding_parameters(model);
  return {static_cast<double>(common) / spec.tp,
          static_cast<double>(chunk.sparse * sparse.routed) / spec.tp / spec.ep};
}

}  // namespace closwright::workload::training
