#include "workload/training/traffic.hpp"

#include <algorithm>
#include <cmath>

#include "workload/llm/parameters.hpp"

namespace closwright::workload::training {
namespace {

using Op = description::CollectiveOp;
using description::Recompute;

/// Activations, weights and gradients all travel as BF16.
base::Bytes bytes_of(double values) {
  return static_cast<base::Bytes>(
      std::clamp(std::ceil(2 * values), 1.0, static_cast<double>(base::limits::size)));
}

class TrafficList {
 public:
  TrafficList(const Layout& layout, const Chunk& chunk)
      : layout_(layout),
        spec_(layout.spec),
        chunk_(chunk),
        activations_(layout.tokens() * spec_.model.hidden) {}

  std::vector<Traffic> of_pass(bool backward) && {
    const int passes = backward && spec_.recompute == Recompute::full ? 2 : 1;
    if (spec_.tp > 1) tensor(passes, backward);
    if (spec_.cp > 1) context(backward);
    if (spec_.ep > 1)
      add(Group::expert, Op::all_to_all, routed_values() / spec_.tp, 2 * passes * chunk_.sparse);
    if (spec_.zero == 3) weights(Op::all_gather, chunk_.layers());
    if (spec_.zero >= 2 && backward) weights(Op::reduce_scatter, chunk_.layers());
    return std::move(list_);
  }

  std::vector<Traffic> of_iteration(Op op) && {
    // Megatron's rule, which keeps the pieces of a long ring large. More buckets would change little.
    constexpr double most_buckets = 8;
    const double bucket = std::max(40e6, 1e6 * layout_.copies());
    const Weights held = weights_of(chunk_, spec_);
    weights(op, static_cast<int>(std::min((held.common + held.routed) / bucket, most_buckets)));
    return std::move(list_);
  }

 private:
  [[nodiscard]] double routed_values() const { return activations_ * spec_.model.experts_per_token; }

  void add(Group group, Op op, double values, int count) {
    if (count == 0 || values == 0) return;
    const base::Bytes size = bytes_of(values);
    const auto same = std::ranges::find_if(list_, [&](const Traffic& other) {
      return other.group == group && other.op == op && other.size == size;
    });
    (same == list_.end() ? list_.emplace_back(Traffic{group, op, size}) : *same).count += count;
  }

  /// What joins the parts of an attention or an MLP.
  void join(double values, int count) {
    if (!spec_.sequence_parallel) return add(Group::tensor, Op::all_reduce, values, count);
    add(Group::tensor, Op::all_gather, values, count);
    add(Group::tensor, Op::reduce_scatter, values, count);
  }

  void tensor(int passes, bool backward) {
    // Tokens that come from other replicas must be joined once for each expert that they visit.
    const int routed = spec_.ep > 1 ? chunk_.sparse : 0;
    join(activations_, passes * (2 * chunk_.layers() - routed));
    join(routed_values(), passes * routed);
    const bool at_an_end = backward ? chunk_.last : chunk_.first;
    if (at_an_end) join(activations_, 1);
    if (!at_an_end && !spec_.sequence_parallel) add(Group::tensor, Op::all_gather, activations_, 1);
  }

  void context(bool backward) {
    const description::Model& model = spec_.model;
    const double heads = std::max(1.0, 1.0 * model.kv_heads / spec_.tp);
    const double values =
        layout_.tokens() * spec_.cp * heads * (model.head_dim + model.rope_dim + model.value_dim);
    const int gathers = backward && spec_.recompute != Recompute::none ? 2 : 1;
    add(Group::context, Op::all_gather, values, gathers * chunk_.layers());
    if (backward) add(Group::context, Op::reduce_scatter, values, chunk_.layers());
  }

  void weights(Op op, int pieces) {
    const Weights held = weights_of(chunk_, spec_);
    const int count = std::max(1, pieces);
    if (layout_.copies() > 1) add(Group::data, op, held.common / count, count);
    if (layout_.expert_copies() > 1) add(Group::expert_data, op, held.routed / count, count);
  }

  const Layout& layout_;
  const Training& spec_;
  const Chunk& chunk_;
  double activations_;
  std::vector<Traffic> list_;
};

}  // namespace

Pass make_pass(const Layout& layout, const ComputeTimes& times, const Chunk& chunk, bool backward) {
  return {times.pass(chunk, backward), TrafficList(layout, chunk).of_pass(backward)};
}

double cover_of(Activity activity, const Work& work, const description::Overlap& overlap) {
  if (activity == Activity::tensor_parallel) return overlap.tp ? work.matmuls : 0;
  if (activity == Activity::context_parallel) return overlap.cp ? work.attention : 0;
  return (activity == Activity::expert_parallel ? overlap.ep : overlap.dp) ? work.total : 0;
}

std::vector<Traffic> bucketed(const Layout& layout, const Chunk& chunk, Op op) {
  return TrafficList(layout, chunk).of_iteration(op);
}

base::Bytes pipeline_bytes(const Layout& layout) {
  return bytes_of(layout.tokens() * layout.spec.model.hidden / layout.spec.tp);
}

base::Bytes embedding_bytes(const Layout& layout) {
  return bytes_of(static_cast<double>(llm::embedding_parameters(layout.spec.model)) / layout.spec.tp);
}

}  // namespace closwright::workload::training
