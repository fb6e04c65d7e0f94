#include "workload/training/figures.hpp"

#include <fmt/core.h>

namespace closwright::workload::training {
namespace {

std::string in_words(double count) {
  if (count >= 1e12) return fmt::format("{:.4g} trillion", count / 1e12);
  return count >= 1e9 ? fmt::format("{:.4g} billion", count / 1e9)
                      : fmt::format("{:.4g} million", count / 1e6);
}

void add_speed(std::vector<Figure>& figures, const Facts& facts, base::Time time) {
  const double seconds = base::to_seconds(time);
  const double tflops = facts.flops / facts.gpus / seconds / 1e12;
  const double efficiency = facts.ideal_seconds / seconds;
  figures.push_back({"iteration_s", seconds, "iteration", base::show(time)});
  if (facts.total_tokens) {
    const double days = *facts.total_tokens / facts.tokens * seconds / 86'400;
    figures.push_back({"days", days, "whole run",
                       fmt::format("{:.1f} days for {} tokens, if every iteration goes like this one", days,
                                   in_words(*facts.total_tokens))});
  }
  figures.push_back({"tokens_per_s", facts.tokens / seconds});
  const std::string share =
      facts.peak_tflops ? fmt::format(", MFU {:.1f}%", 100 * tflops / *facts.peak_tflops) : "";
  figures.push_back({"tflops_per_gpu", tflops, "per GPU", fmt::format("{:.0f} TFLOP/s{}", tflops, share)});
  if (facts.peak_tflops) figures.push_back({"mfu", tflops / *facts.peak_tflops});
  figures.push_back({"speedup", efficiency * facts.gpus, "speed-up",
                     fmt::format("{:.1f} of an ideal {:.0f} ({:.1f}%)", efficiency * facts.gpus, facts.gpus,
                                 100 * efficiency)});
  figures.push_back({"scaling_efficiency", efficiency});
}

void add_communication(std::vector<Figure>& figures, const Timing& timing) {
  const base::Time exposed = timing.breakdown.communication();
  figures.push_back({"exposed_comm_s", base::to_seconds(exposed), "exposed communication",
                     fmt::format("{} ({:.1f}%)", base::show(exposed),
                                 100 * base::to_seconds(exposed) / base::to_seconds(timing.time))});
  for (const Activity activity :
       {Activity::tensor_parallel, Activity::context_parallel, Activity::expert_parallel,
        Activity::pipeline_parallel, Activity::data_parallel}) {
    figures.push_back(
        {fmt::format("exposed.{}_s", name_of(activity)), base::to_seconds(timing.breakdown[activity])});
  }
}

void add_memory(std::vector<Figure>& figures, const Memory& memory) {
  figures.push_back(
      {"memory_gb", memory.total() / 1e9, "memory per GPU",
       fmt::format("{:.1f} GB: weights {:.1f}, gradients {:.1f}, optimizer {:.1f}, activations {:.1f}",
                   memory.total() / 1e9, memory.weights / 1e9, memory.gradients / 1e9, memory.optimizer / 1e9,
                   memory.activations / 1e9)});
  figures.push_back({"memory.weights_gb", memory.weights / 1e9});
  figures.push_back({"memory.gradients_gb", memory.gradients / 1e9});
  figures.push_back({"memory.optimizer_gb", memory.optimizer / 1e9});
  figures.push_back({"memory.activations_gb", memory.activations / 1e9});
}

}  // namespace

std::vector<Figure> figures_of(const Facts& facts, const Timing& timing) {
  const std::string active = facts.active_parameters < facts.parameters
                                 ? fmt::format(", {} active", in_words(facts.active_parameters))
                                 : "";
  std::vector<Figure> figures{
      {"parameters", facts.parameters, "parameters", in_words(facts.parameters) + active},
      {"active_parameters", facts.active_parameters}};
  add_speed(figures, facts, timing.time);
  add_communication(figures, timing);
  add_memory(figures, facts.memory);
  return figures;
}

}  // namespace closwright::workload::training
