#include "workload/training/compute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "workload/llm/kernels.hpp"

namespace closwright::workload::training {
namespace {

using description::Gpu;
using description::Recompute;
using llm::Kernel;

/// Adam reads and writes three FP32 values, reads the gradient twice, clears it, and writes the weight.
constexpr double optimizer_bytes_per_parameter = 2 * 12 + 3 * 2 + 2;

void check_gpu(const description::ServerGroup& group, const Training& spec, const JobBuilder& builder) {
  if (spec.measured) return;
  if (!group.gpu) {
    builder.fail(spec.where,
                 fmt::format("servers {} do not say what their GPUs are", base::quote(group.name)),
                 "Give them 'gpu: h100' or a GPU's numbers, or give the job 'measured' times.");
  }
  if (spec.precision == description::Precision::fp8 && !group.gpu->fp8_tflops) {
    builder.fail(spec.where, fmt::format("the GPUs of servers {} have no FP8", base::quote(group.name)),
                 "Set 'precision: bf16', or give the GPU 'fp8_tflops'.");
  }
}

std::optional<Gpu> weakest_gpu(const Training& spec, const JobBuilder& builder) {
  std::set<const description::ServerGroup*> groups;
  for (const cluster::GpuId gpu : builder.ranks) groups.insert(&builder.group_of(gpu));
  std::vector<Gpu> gpus;
  for (const description::ServerGroup* group : groups) {
    check_gpu(*group, spec, builder);
    if (group->gpu) gpus.push_back(*group->gpu);
  }
  if (gpus.size() < groups.size()) return std::nullopt;
  if (gpus.size() > 1)
    builder.assume("A training job on several kinds of server computes at the pace of the slowest.");
  Gpu weakest = std::ranges::min(gpus, {}, [](const Gpu& gpu) {
    return std::pair(gpu.bf16_tflops * gpu.matmul_efficiency, gpu.memory_bandwidth);
  });
  weakest.memory = std::ranges::min(gpus, {}, &Gpu::memory).memory;
  return weakest;
}

llm::Execution execution_of(const Training& spec) {
  return {spec.tp, spec.ep, spec.precision, spec.sequence_parallel, spec.flash_attention, true};
}

std::vector<Kernel> layer_kernels(const Layout& layout, bool sparse) {
  return llm::layer_kernels(layout.spec.model, sparse, {layout.tokens(), layout.spec.seq_len / 2.0},
                            execution_of(layout.spec));
}

template <class Seconds>
Work work_of(const std::vector<Kernel>& kernels, const Seconds& seconds) {
  Work work;
  for (const Kernel& kernel : kernels) {
    const bool is_matmul = !kernel.is_attention() && kernel.flops > 0;
    work.add({1, is_matmul ? 1.0 : 0.0, kernel.is_attention() ? 1.0 : 0.0}, seconds(kernel));
  }
  return work;
}

double flops_of(const std::vector<Kernel>& kernels) {
  return work_of(kernels, [](const Kernel& kernel) { return kernel.flops; }).total;
}

/// A measured time is shared among the operators by their FLOPs.
Work shared_out(const std::vector<Kernel>& kernels, double seconds) {
  return work_of(
      kernels, [scale = seconds / flops_of(kernels)](const Kernel& kernel) { return kernel.flops * scale; });
}

Work roofline(const std::vector<Kernel>& kernels, const Gpu& gpu, bool backward) {
  return work_of(kernels, [&](const Kernel& kernel) {
    return backward ? llm::backward_seconds(kernel, gpu) : llm::forward_seconds(kernel, gpu);
  });
}

}  // namespace

ComputeTimes::ComputeTimes(const Layout& layout, const JobBuilder& builder)
    : layout_(layout), gpu_(weakest_gpu(layout.spec, builder)) {}

ComputeTimes::Passes ComputeTimes::layer(bool sparse) const {
  const std::vector<Kernel> kernels = layer_kernels(layout_, sparse);
  const auto& measured = layout_.spec.measured;
  if (!measured) return {roofline(kernels, *gpu_, false), roofline(kernels, *gpu_, true)};
  return {shared_out(kernels, base::to_seconds(measured->forward)),
          shared_out(kernels, base::to_seconds(measured->backward.value_or(2 * measured->forward)))};
}

ComputeTimes::Passes ComputeTimes::head() const {
  const Training& spec = layout_.spec;
  const std::vector<Kernel> kernels = llm::head_kernels(spec.model, layout_.tokens(), execution_of(spec));
  if (!spec.measured) return {roofline(kernels, *gpu_, false), roofline(kernels, *gpu_, true)};
  const double layers = flops_of(kernels) / flops_of(layer_kernels(layout_, spec.model.experts > 0));
  const double forward = spec.measured->head ? base::to_seconds(*spec.measured->head)
                                             : layers * base::to_seconds(spec.measured->forward);
  return {shared_out(kernels, forward), shared_out(kernels, 2 * forward)};
}

Work ComputeTimes::pass(const Chunk& chunk, bool backward) const {
  const Recompute recompute = backward ? layout_.spec.recompute : Recompute::none;
  Work work;
  for (const bool sparse : {false, true}) {
    const int count = sparse ? chunk.sparse : chunk.dense;
    if (count == 0) continue;
    const Passes one = layer(sparse);
    work.add(backward ? one.backward : one.forward, count);
    if (recompute == Recompute::full) work.add(one.forward, count);
    if (recompute == Recompute::selective) work.add({one.forward.attention, 0, one.forward.attention}, count);
  }
  if (chunk.last) work.add(backward ? head().backward : head().forward);
  return work;
}

double ComputeTimes::optimizer(int stage) const {
  const Training& spec = layout_.spec;
  if (spec.measured) return base::to_seconds(spec.measured->optimizer);
  double parameters = 0;
  for (int chunk = stage; chunk < std::ssize(layout_.chunks); chunk += spec.pp) {
    const Weights weights = weights_of(layout_.chunks[chunk], spec);
    parameters += spec.zero == 0
                      ? weights.common + weights.routed
                      : weights.common / layout_.copies() + weights.routed / layout_.expert_copies();
  }
  return llm::forward_seconds(Kernel{.bytes = parameters * optimizer_bytes_per_parameter}, *gpu_);
}

double model_flops(const Training& spec) {
  const description::Model& model = spec.model;
  const double tokens = 1.0 * spec.global_batch * spec.seq_len;
  const auto layer = [&](bool sparse) {
    return flops_of(llm::layer_kernels(model, sparse, {tokens, 1.0 * spec.seq_len}, {}));
  };
  const double sparse = model.experts == 0 ? 0 : model.sparse_layers() * layer(true);
  return 3 * (model.dense_layers * layer(false) + sparse + flops_of(llm::head_kernels(model, tokens, {})));
}

}  // namespace closwright::workload::training
