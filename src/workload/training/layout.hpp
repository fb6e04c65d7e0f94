#pragma once

#include <span>
#include <vector>

#include "workload/job_builder.hpp"

/// One iteration of training, as a graph of operations.
namespace closwright::workload::training {

using description::Training;

/// A run of layers on one stage. Chunk c lies on stage c % pp.
struct Chunk {
  int dense = 0;
  int sparse = 0;
  bool first = false;  ///< It holds the embedding.
  bool last = false;   ///< It holds the output layer.

  [[nodiscard]] int layers() const { return dense + sparse; }
};

/// Which GPU does what. Ranks count up through tp, cp, dp and pp, in Megatron's order.
struct Layout {
  const Training& spec;
  std::span<const cluster::GpuId> ranks;
  int dp = 1;
  int microbatches = 1;  ///< Of one replica.
  std::vector<Chunk> chunks;

  /// The GPUs that compute one stage of one replica together.
  [[nodiscard]] std::span<const cluster::GpuId> cell(int stage, int replica) const {
    const auto size = static_cast<std::size_t>(spec.tp) * spec.cp;
    return ranks.subspan((static_cast<std::size_t>(stage) * dp + replica) * size, size);
  }
  [[nodiscard]] std::uint32_t lane(int stage, int replica) const { return replica * spec.pp + stage; }

  /// Of one microbatch, in one tensor-parallel group.
  [[nodiscard]] double tokens() const { return 1.0 * spec.micro_batch * spec.seq_len / spec.cp; }

  /// How many GPUs hold the same part of a weight, and of an expert's.
  [[nodiscard]] int copies() const { return dp * spec.cp; }
  [[nodiscard]] int expert_copies() const { return copies() / spec.ep; }
};

/// Refuses a job whose GPUs or batch do not divide as it asks.
Layout lay_out(const Training& spec, const JobBuilder& builder);

/// The parameters of a chunk that one GPU computes with.
struct Weights {
  double common = 0;
  double routed = 0;
};
Weights weights_of(const Chunk& chunk, const Training& spec);

}  // namespace closwright::workload::training
