#include <algorithm>

#include "workload/llm/kernels.hpp"

namespace closwright::workload::llm {
namespace {

using Kind = Kernel::Kind;

double flops_per_second(Kind kind, const description::Gpu& gpu) {
  const double peak = kind == Kind::fp8_matmul ? gpu.fp8_tflops.value_or(gpu.bf16_tflops) : gpu.bf16_tflops;
  return 1e12 * peak * (kind == Kind::fused_attention ? gpu.attention_efficiency : gpu.matmul_efficiency);
}

/// The work of a backward pass over that of the forward one.
double backward_factor(Kind kind) {
  // Five products for two, since it must work out the scores again.
  if (kind == Kind::fused_attention) return 2.5;
  // Reads a gradient and what was kept, and writes a gradient.
  if (kind == Kind::softmax || kind == Kind::elementwise) return 1.5;
  // One product for the gradient of each factor.
  return 2;
}

}  // namespace

double forward_seconds(const Kernel& kernel, const description::Gpu& gpu) {
  const double computing = kernel.flops / flops_per_second(kernel.kind, gpu);
  const double moving = kernel.bytes / (gpu.memory_bandwidth.bytes_per_second() * gpu.memory_efficiency);
  return base::to_seconds(gpu.kernel_latency) + std::max(computing, moving);
}

double backward_seconds(const Kernel& kernel, const description::Gpu& gpu) {
  return backward_factor(kernel.kind) * forward_seconds(kernel, gpu);
}

double forward_seconds(std::span<const Kernel> kernels, const description::Gpu& gpu) {
  double seconds = 0;
  for (const Kernel& kernel : kernels) seconds += forward_seconds(kernel, gpu);
  return seconds;
}

double backward_seconds(std::span<const Kernel> kernels, const description::Gpu& gpu) {
  double seconds = 0;
  for (const Kernel& kernel : kernels) seconds += backward_seconds(kernel, gpu);
  return seconds;
}

}  // namespace closwright::workload::llm
