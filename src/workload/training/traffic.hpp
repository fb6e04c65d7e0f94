#pragma once

#include <array>
#include <vector>

#include "workload/training/compute.hpp"

namespace closwright::workload::training {

/// Who takes part in a collective.
enum class Group : std::uint8_t { tensor, context, expert, data, expert_data };
inline constexpr std::size_t group_count = 5;

constexpr Activity activity_of(Group group) {
  constexpr std::array<Activity, group_count> activities{
      Activity::tensor_parallel, Activity::context_parallel, Activity::expert_parallel,
      Activity::data_parallel, Activity::data_parallel};
  return activities.at(static_cast<std::size_t>(group));
}

/// Equal collectives, one after another.
struct Traffic {
  Group group = Group::tensor;
  description::CollectiveOp op = description::CollectiveOp::all_reduce;
  base::Bytes size = 0;
  int count = 0;
};

/// One microbatch through one chunk, in one direction.
struct Pass {
  Work work;
  std::vector<Traffic> traffic;
};

Pass make_pass(const Layout& layout, const ComputeTimes& times, const Chunk& chunk, bool backward);

/// The seconds of a pass that a kind of communication may run beside; 0 if it must wait its turn.
double cover_of(Activity activity, const Work& work, const description::Overlap& overlap);

/// The weights of a chunk, or their gradients, in buckets: what replicas exchange once an iteration.
std::vector<Traffic> bucketed(const Layout& layout, const Chunk& chunk, description::CollectiveOp op);

/// What each GPU of a stage sends to the next. Each sends only its share of what all of a group hold.
base::Bytes pipeline_bytes(const Layout& layout);

/// One GPU's part of the gradient of the embedding.
base::Bytes embedding_bytes(const Layout& layout);

}  // namespace closwright::workload::training
