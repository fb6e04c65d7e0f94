#pragma once

#include <span>
#include <vector>

#include "workload/communicator.hpp"
#include "workload/llm/kernels.hpp"

/// Serving a model from a pool that reads prompts and a pool that writes answers.
namespace closwright::workload::inference {

using description::Inference;

/// The arithmetic of one pass through the whole model.
struct Roofline {
  description::Model model;
  description::Gpu gpu;
  llm::Execution how;

  [[nodiscard]] double prefill_seconds(double prompt) const;
  [[nodiscard]] double decode_seconds(double requests, double context) const;

 private:
  [[nodiscard]] double seconds(const llm::Batch& batch, double answers) const;
};

/// The communication of one pass, on an idle fabric.
struct Traffic {
  double nvlink_s = 0;
  double fabric_s = 0;
};

/// The operations of one pass: its computation, and those that must finish for it to be over.
struct Pass {
  OperationId computation = 0;
  std::vector<Wait> ends;
};

/// One copy of the model, on `ep` groups of `tp` GPUs that move in step.
class Instance {
 public:
  Instance(const Inference& inference, const description::Pool& pool, std::span<const cluster::GpuId> gpus,
           std::uint32_t lane, JobBuilder& builder);

  [[nodiscard]] const Roofline& roofline() const { return roofline_; }
  [[nodiscard]] std::uint32_t lane() const { return lane_; }
  [[nodiscard]] std::span<const cluster::GpuId> group(std::size_t index) const;

  /// When each group brings `tokens`.
  [[nodiscard]] Traffic traffic(int tokens) const;

  /// `begin` says what the pass waits for.
  Pass add_pass(double compute_s, int tokens, Operation begin);

 private:
  /// Collectives of one kind, which run side by side.
  struct Collectives {
    description::CollectiveOp op{};
    Activity activity{};
    std::uint32_t per_pass = 0;
    double bytes_per_token = 0;
    std::vector<Communicator> groups;
    bool inside = true;  ///< All of them.

    [[nodiscard]] base::Bytes size(int tokens) const;
    [[nodiscard]] double seconds(int tokens) const;
  };

  void add_collectives(const Inference& inference, Collectives kind, int count, int members, int first_step,
                       int member_step);

  JobBuilder* builder_;
  std::span<const cluster::GpuId> gpus_;
  std::uint32_t lane_;
  Roofline roofline_;
  std::vector<Collectives> collectives_;
};

/// The nearest count with four significant bits. Each size of a collective has connections of its own, and
/// this keeps them few.
int coarse(int tokens);

/// `seconds` as a time, or a refusal if that is beyond the limit.
base::Time checked_time(double seconds, const JobBuilder& builder);

}  // namespace closwright::workload::inference
