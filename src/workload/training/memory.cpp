#include "workload/training/memory.hpp"

#include <algorithm>

#include "workload/training/order.hpp"

namespace closwright::workload::training {
namespace {

using description::Recompute;

double unsplit_values(const Layout& layout) {
  return layout.tokens() * layout.spec.model.hidden / (layout.spec.sequence_parallel ? layout.spec.tp : 1);
}

/// The scores of attention that is not fused: the softmax, and with dropout its mask and its result.
double score_bytes(const Layout& layout) {
  const Training& spec = layout.spec;
  if (spec.flash_attention) return 0;
  return layout.tokens() * spec.seq_len * spec.model.heads / spec.tp * (spec.model.dropout ? 5 : 2);
}

/// What a layer keeps for its backward pass, without the scores. For GPT-3 this is the 34 bytes for each
/// token and unit of width of Korthikanti et al.
double layer_bytes(const Layout& layout, bool sparse) {
  const description::Model& model = layout.spec.model;
  const double attention =
      1.0 * (model.heads + model.kv_heads) * (model.head_dim + model.rope_dim + model.value_dim);
  const double width =
      sparse ? 1.0 * (model.experts_per_token + model.shared_experts) * model.expert_ffn : model.ffn;
  const double routed = sparse ? 2.0 * model.experts_per_token * model.hidden : 0;
  const double split = attention + (model.gated ? 3 : 2) * width + routed;
  return unsplit_values(layout) * (model.dropout ? 10 : 8) + 2 * layout.tokens() * split / layout.spec.tp;
}

double kept_bytes(const Layout& layout, const Chunk& chunk) {
  const Recompute recompute = layout.spec.recompute;
  const double logits = chunk.last ? 4 * layout.tokens() * layout.spec.model.vocab / layout.spec.tp : 0;
  if (recompute == Recompute::full) return logits + 2 * unsplit_values(layout) * chunk.layers();
  return logits + chunk.dense * layer_bytes(layout, false) + chunk.sparse * layer_bytes(layout, true) +
         (recompute == Recompute::none ? chunk.layers() * score_bytes(layout) : 0);
}

double activation_bytes(const Layout& layout, int stage) {
  const Training& spec = layout.spec;
  // The peak comes as soon as the pipeline is full.
  const int microbatches = std::min(layout.microbatches, 4 * spec.pp);
  double held = 0;
  double peak = 0;
  for (const Step& step : stage_order(stage, spec.pp, spec.interleave, microbatches)) {
    held += (step.backward ? -1 : 1) * kept_bytes(layout, layout.chunks[step.chunk]);
    peak = std::max(peak, held);
  }
  if (spec.recompute != Recompute::none) peak += score_bytes(layout);
  return peak + (spec.recompute == Recompute::full ? layer_bytes(layout, spec.model.experts > 0) : 0);
}

Memory memory_of(const Layout& layout, int stage) {
  const Training& spec = layout.spec;
  double whole = 0;
  double sharded = 0;
  for (int chunk = stage; chunk < std::ssize(layout.chunks); chunk += spec.pp) {
    const Weights weights = weights_of(layout.chunks[chunk], spec);
    whole += weights.common + weights.routed;
    sharded += weights.common / layout.copies() + weights.routed / layout.expert_copies();
  }
  // Whatever is sharded is whole for the layer at work and for its neighbour.
  const Weights two = weights_of(spec.model.experts > 0 ? Chunk{.sparse = 2} : Chunk{.dense = 2}, spec);
  const double in_use = std::min(whole, sharded + two.common + two.routed);
  return {stage, 2 * (spec.zero >= 3 ? in_use : whole), 2 * (spec.zero >= 2 ? in_use : whole),
          12 * (spec.zero >= 1 ? sharded : whole), activation_bytes(layout, stage)};
}

}  // namespace

Memory peak_memory(const Layout& layout) {
  Memory worst;
  for (int stage = 0; stage < layout.spec.pp; ++stage) {
    const Memory memory = memory_of(layout, stage);
    if (memory.total() > worst.total()) worst = memory;
  }
  return worst;
}

}  // namespace closwright::workload::training
