#include "workload/inference/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace closwright::workload::inference {
namespace {

using description::CollectiveOp;
using description::Precision;

constexpr double activation_bytes = llm::bytes_of(Precision::bf16);

const description::Gpu& gpu_of(const Inference& inference, std::span<const cluster::GpuId> gpus,
                               const JobBuilder& builder) {
  const description::ServerGroup& group = builder.group_of(gpus.front());
  const std::string servers = "servers " + base::quote(group.name);
  for (const cluster::GpuId gpu : gpus) {
    if (&builder.group_of(gpu) == &group) continue;
    builder.fail(
        inference.where,
        fmt::format("one instance spans {} and {}", servers, base::quote(builder.group_of(gpu).name)),
        "Choose 'ranks' that keep each instance within one group of servers.");
  }
  if (!group.gpu)
    builder.fail(inference.where, servers + " do not say what their GPUs are",
                 "Give them a 'gpu', or a 'model' of the catalogue.");
  if (inference.precision == Precision::fp8 && !group.gpu->fp8_tflops)
    builder.fail(inference.where, "the GPUs of " + servers + " have no FP8",
                 "Remove 'precision', or give 'gpu.fp8_tflops'.");
  return *group.gpu;
}

}  // namespace

double Roofline::seconds(const llm::Batch& batch, double answers) const {
  double total = llm::forward_seconds(llm::head_kernels(model, answers, how), gpu);
  for (const bool sparse : {false, true}) {
    const int layers = sparse ? model.sparse_layers() : model.dense_layers;
    if (layers > 0)
      total += layers * llm::forward_seconds(llm::layer_kernels(model, sparse, batch, how), gpu);
  }
  return total;
}

double Roofline::prefill_seconds(double prompt) const { return seconds({prompt, prompt / 2}, 1); }

double Roofline::decode_seconds(double requests, double context) const {
  return seconds({requests, context, requests * context}, requests);
}

base::Bytes Instance::Collectives::size(int tokens) const {
  return static_cast<base::Bytes>(std::ceil(bytes_per_token * tokens));
}

double Instance::Collectives::seconds(int tokens) const {
  base::Time longest{};
  for (const Communicator& group : groups) longest = std::max(longest, group.estimate(op, size(tokens)));
  return base::to_seconds(longest) * per_pass;
}

Instance::Instance(const Inference& inference, const description::Pool& pool,
                   std::span<const cluster::GpuId> gpus, std::uint32_t lane, JobBuilder& builder)
    : builder_(&builder),
      gpus_(gpus),
      lane_(lane),
      roofline_{inference.model,
                gpu_of(inference, gpus, builder),
                {.tp = pool.tp,
                 .ep = pool.ep,
                 .precision = inference.precision,
                 .cache_precision = inference.kv_precision}} {
  const description::Model& model = inference.model;
  const auto twice = [](int layers) { return 2 * static_cast<std::uint32_t>(layers); };
  add_collectives(inference,
                  {CollectiveOp::all_reduce, Activity::tensor_parallel, twice(model.layers),
                   model.hidden * activation_bytes},
                  pool.ep, pool.tp, pool.tp, 1);
  // Tokens go to their experts in the weights' precision and come back in BF16.
  const double each_way = (llm::bytes_of(inference.precision) + activation_bytes) / 2;
  add_collectives(inference,
                  {CollectiveOp::all_to_all, Activity::expert_parallel, twice(model.sparse_layers()),
                   each_way * model.hidden * model.experts_per_token / pool.tp},
                  pool.tp, pool.ep, 1, pool.tp);
}

void Instance::add_collectives(const Inference& inference, Collectives kind, int count, int members,
                               int first_step, int member_step) {
  if (members == 1) return;
  for (int group = 0; group < count; ++group) {
    std::vector<cluster::GpuId> ranks;
    ranks.reserve(static_cast<std::size_t>(members));
    for (int member = 0; member < members; ++member)
      ranks.push_back(gpus_[(static_cast<std::size_t>(group) * first_step) +
                            (static_cast<std::size_t>(member) * member_step)]);
    if (!kind.groups.emplace_back(*builder_, std::move(ranks), inference.nccl, inference.where).inside())
      kind.inside = false;
  }
  collectives_.push_back(std::move(kind));
}

std::span<const cluster::GpuId> Instance::group(std::size_t index) const {
  const auto tp = static_cast<std::size_t>(roofline_.how.tp);
  return gpus_.subspan(index * tp, tp);
}

Traffic Instance::traffic(int tokens) const {
  Traffic traffic;
  for (const Collectives& kind : collectives_)
    (kind.inside ? traffic.nvlink_s : traffic.fabric_s) += kind.seconds(tokens);
  return traffic;
}

Pass Instance::add_pass(double compute_s, int tokens, Operation begin) {
  builder_->expect_operations(1 + roofline_.how.tp + roofline_.how.ep, builder_->spec.where);
  Breakdown folded;
  for (const Collectives& kind : collectives_) {
    if (kind.inside) folded[kind.activity] = checked_time(kind.seconds(tokens), *builder_);
  }
  begin.duration = checked_time(compute_s, *builder_) + folded.communication();
  begin.lane = lane_;
  if (folded.communication() > base::Time{}) begin.folded = builder_->fold(folded);
  Pass pass{builder_->compute(gpus_, std::move(begin))};
  pass.ends = {{pass.computation}};
  for (Collectives& kind : collectives_) {
    if (kind.inside) continue;
    const Operation like{.repeat = kind.per_pass,
                         .after = std::exchange(pass.ends, {}),
                         .activity = kind.activity,
                         .lane = lane_};
    for (Communicator& group : kind.groups)
      pass.ends.push_back({group.run(kind.op, kind.size(tokens), like)});
  }
  return pass;
}

int coarse(int tokens) {
  const int step = static_cast<int>(std::max(1U, std::bit_floor(static_cast<unsigned>(tokens)) / 8));
  return (tokens + (step / 2)) / step * step;
}

base::Time checked_time(double seconds, const JobBuilder& builder) {
  if (seconds > base::to_seconds(base::limits::time)) {
    builder.fail(builder.spec.where, "it would last longer than the limit of 30 days",
                 "Lower 'requests', or raise their rate or the pools' size.");
  }
  return base::from_seconds(seconds);
}

}  // namespace closwright::workload::inference
