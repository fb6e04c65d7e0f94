#pragma once

#include <optional>

#include "workload/training/layout.hpp"

namespace closwright::workload::training {

/// Seconds that one GPU computes, and the parts of them that communication can hide behind.
struct Work {
  double total = 0;
  double matmuls = 0;
  double attention = 0;

  void add(const Work& other, double times = 1) {
    total += times * other.total;
    matmuls += times * other.matmuls;
    attention += times * other.attention;
  }
};

/// Compute times, from the roofline or from the user's measurements.
class ComputeTimes {
 public:
  /// Refuses a job that has neither.
  ComputeTimes(const Layout& layout, const JobBuilder& builder);

  /// One microbatch through a chunk. The backward pass includes what it recomputes.
  [[nodiscard]] Work pass(const Chunk& chunk, bool backward) const;
  [[nodiscard]] double optimizer(int stage) const;

  /// The slowest of the job's GPUs, with the least memory that any has.
  [[nodiscard]] const std::optional<description::Gpu>& gpu() const { return gpu_; }

 private:
  struct Passes {
    Work forward;
    Work backward;
  };
  [[nodiscard]] Passes layer(bool sparse) const;
  [[nodiscard]] Passes head() const;

  const Layout& layout_;
  std::optional<description::Gpu> gpu_;
};

/// Of one iteration, without recomputation. As is the custom, it counts the masked half of attention too.
double model_flops(const Training& spec);

}  // namespace closwright::workload::training
