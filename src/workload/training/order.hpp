#pragma once

#include <vector>

namespace closwright::workload::training {

/// One microbatch through one chunk, in one direction.
struct Step {
  int microbatch = 0;
  int chunk = 0;
  bool backward = false;

  bool operator==(const Step&) const = default;
};

/// What a stage does, in order: Megatron's 1F1B schedule, interleaved if a stage has several chunks.
std::vector<Step> stage_order(int stage, int stages, int interleave, int microbatches);

/// The steps of all stages, each stage's in its own order, and none before the step that feeds it.
std::vector<Step> pipeline_order(int stages, int interleave, int microbatches);

}  // namespace closwright::workload::training
