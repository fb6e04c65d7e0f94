#include <fmt/core.h>

#include "base/text.hpp"
#include "workload/llm/parameters.hpp"
#include "workload/training/figures.hpp"
#include "workload/training/iteration.hpp"

namespace closwright::workload {
namespace training {
namespace {

double ideal_seconds(const Layout& layout, const ComputeTimes& times) {
  double seconds = 0;
  for (const Chunk& chunk : layout.chunks)
    seconds += layout.microbatches * (times.pass(chunk, false).total + times.pass(chunk, true).total);
  for (int stage = 0; stage < layout.spec.pp; ++stage) seconds += times.optimizer(stage);
  return seconds / layout.spec.pp;
}

Facts facts_of(const Layout& layout, const ComputeTimes& times) {
  const Training& spec = layout.spec;
  Facts facts{.gpus = static_cast<double>(layout.ranks.size()),
              .parameters = static_cast<double>(llm::parameters(spec.model).total()),
              .active_parameters = static_cast<double>(llm::active_parameters(spec.model)),
              .flops = model_flops(spec),
              .tokens = 1.0 * spec.global_batch * spec.seq_len,
              .ideal_seconds = ideal_seconds(layout, times),
              .total_tokens = spec.tokens,
              .memory = peak_memory(layout)};
  if (const auto& gpu = times.gpu())
    facts.peak_tflops = spec.precision == description::Precision::fp8 ? gpu->fp8_tflops : gpu->bf16_tflops;
  return facts;
}

/// Simulated time must not overflow, even if a pipeline with one microbatch runs its stages one by one.
void check_length(const Layout& layout, const Facts& facts, const JobBuilder& builder) {
  const double seconds = facts.ideal_seconds * (1 + (layout.spec.pp - 1.0) / layout.microbatches);
  if (seconds < base::to_seconds(base::limits::time)) return;
  builder.fail(layout.spec.where,
               fmt::format("one iteration computes for {:.3g} days, and the limit is 30", seconds / 86'400),
               "Lower 'global_batch', which counts sequences and not tokens, or give the job more GPUs.");
}

void check_memory(const Memory& memory, const description::Gpu& gpu, const JobBuilder& builder) {
  if (memory.total() <= static_cast<double>(gpu.memory)) return;
  builder.findings.push_back(
      {"gpu-memory",
       base::Severity::warning,
       fmt::format("Job {} does not fit: a GPU of stage {} needs {:.1f} GB, {:.1f} of them for activations, "
                   "and has {:.1f}. It is timed as if it did.",
                   base::quote(builder.spec.name), memory.stage, memory.total() / 1e9,
                   memory.activations / 1e9, static_cast<double>(gpu.memory) / 1e9),
       {builder.spec.name},
       2 * memory.activations > memory.total()
           ? "Lower 'micro_batch', set 'recompute' or 'sequence_parallel', or raise 'tp' or 'cp'."
           : "Raise 'zero', 'tp' or 'pp', or give the job more GPUs."});
}

void state_assumptions(const Layout& layout, const ComputeTimes& times, const JobBuilder& builder) {
  const Training& spec = layout.spec;
  builder.assume(spec.measured
                     ? "Training computes for the measured times, which are the same for every layer."
                     : "Training computes at a roofline for each operator; data loading, stragglers, "
                       "checkpoints and restarts cost nothing.");
  builder.assume("Training sends activations, weights and gradients as BF16, and its optimizer is Adam.");
  if (spec.model.experts > 0) builder.assume("Tokens go to all experts evenly.");
  if (!times.gpu())
    builder.assume("Without the servers' 'gpu', training has no MFU, and may not fit in memory.");
  if (spec.model.layers % std::ssize(layout.chunks) != 0) {
    builder.assume(fmt::format(
        "{} layers do not divide into {} chunks; the first and the last are among the short ones.",
        spec.model.layers, layout.chunks.size()));
  }
}

std::string summary_of(const Layout& layout) {
  const Training& spec = layout.spec;
  std::string degrees;
  for (const auto& [name, degree] :
       {std::pair{"tp", spec.tp}, {"cp", spec.cp}, {"pp", spec.pp}, {"ep", spec.ep}}) {
    if (degree > 1) degrees += fmt::format("{} {}, ", name, degree);
  }
  return fmt::format("an iteration of {} on {} ({}dp {})",
                     spec.model.name.empty() ? fmt::format("a {}-layer model", spec.model.layers)
                                             : base::printable(spec.model.name),
                     base::counted(std::ssize(layout.ranks), "GPU"), degrees, layout.dp);
}

}  // namespace
}  // namespace training

void build(const description::Training& training, JobBuilder& builder) {
  const training::Layout layout = training::lay_out(training, builder);
  const training::ComputeTimes times(layout, builder);
  const training::Facts facts = training::facts_of(layout, times);
  training::check_length(layout, facts, builder);
  if (times.gpu()) training::check_memory(facts.memory, *times.gpu(), builder);
  training::state_assumptions(layout, times, builder);
  training::add_iteration(builder, layout, times);

  Job& job = builder.job();
  job.kind = "training";
  job.summary = training::summary_of(layout);
  job.lanes_per_group = training.pp;
  job.lane_noun = "stage";
  job.figures = [facts](const Timing& timing) { return training::figures_of(facts, timing); };
}

}  // namespace closwright::workload
