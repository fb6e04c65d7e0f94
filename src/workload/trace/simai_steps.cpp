#include "workload/trace/simai_steps.hpp"

#include <map>

#include "base/limits.hpp"

namespace closwright::workload::trace {
namespace {

using description::CollectiveOp;
using formats::SimaiLayer;
using formats::SimaiPhase;

std::optional<Call> call_of(const SimaiPhase& phase, Scope usual) {
  static constexpr std::array ops{CollectiveOp::all_reduce, CollectiveOp::all_gather,
                                  CollectiveOp::reduce_scatter, CollectiveOp::all_to_all};
  if (phase.op == SimaiPhase::Op::none || phase.bytes == 0) return std::nullopt;
  const std::array scopes{usual, Scope::expert, Scope::expert_data};
  return Call{scopes.at(static_cast<std::size_t>(phase.suffix)),
              ops.at(static_cast<std::size_t>(phase.op) - 1), phase.bytes};
}

class Pass {
 public:
  Pass(const formats::SimaiWorkload& workload, const Folding& folding)
      : workload_(workload), folding_(folding) {}

  void add(const SimaiLayer& layer, const SimaiPhase& phase) {
    const bool blocks = &phase != &layer.weight_gradient;
    const std::optional<Call> call = call_of(phase, blocks ? Scope::tensor : Scope::data);
    const base::Time compute = phase.compute + (call ? layer.update : base::Time{});
    const std::optional<base::Time> folded = call && blocks ? folding_(*call) : std::nullopt;
    count(base::to_seconds(compute) + base::to_seconds(folded.value_or(base::Time{})));
    if (compute > base::Time{}) computation().compute += compute;
    if (folded) {
      computation().folded[activity_of(call->scope)] += *folded;
    } else if (call && !steps.empty() && steps.back().call == call && steps.back().blocks == blocks) {
      ++steps.back().repeat;
    } else if (call) {
      steps.push_back({call, blocks});
    }
  }

  std::vector<Step> steps;

 private:
  Step& computation() { return steps.empty() || steps.back().call ? steps.emplace_back() : steps.back(); }

  void count(double seconds) {
    seconds_ += seconds;
    if (seconds_ <= base::to_seconds(base::limits::time) && ++phases_ <= base::limits::operations / 2) return;
    throw base::InputError({workload_.file},
                           "one pass is beyond the limit of 30 days, or of 16,777,216 phases",
                           "Give times in nanoseconds, and check the checkpoints.");
  }

  const formats::SimaiWorkload& workload_;
  const Folding& folding_;
  double seconds_ = 0;
  std::int64_t phases_ = 0;
};

}  // namespace

Activity activity_of(Scope scope) {
  if (scope == Scope::tensor) return Activity::tensor_parallel;
  return scope == Scope::expert ? Activity::expert_parallel : Activity::data_parallel;
}

std::vector<Step> forward_steps(const formats::SimaiWorkload& workload, const Folding& folding) {
  Pass pass(workload, folding);
  for (const SimaiLayer& layer : workload.layers) pass.add(layer, layer.forward);
  return std::move(pass.steps);
}

std::vector<Step> backward_steps(const formats::SimaiWorkload& workload, const Folding& folding) {
  Pass pass(workload, folding);
  const std::vector<SimaiLayer>& layers = workload.layers;
  for (std::size_t i = layers.size(); i-- > 0;) {
    const std::size_t from =
        workload.recomputing.contains(i) ? *std::prev(workload.checkpoints.upper_bound(i)) : i;
    for (std::size_t again = from; again < i; ++again) pass.add(layers[again], layers[again].forward);
    pass.add(layers[i], layers[i].input_gradient);
    pass.add(layers[i], layers[i].weight_gradient);
  }
  return std::move(pass.steps);
}

std::vector<Step> gathered(const std::vector<Step>& steps) {
  std::vector<Step> result;
  std::map<std::optional<Call>, std::size_t> places;
  for (const Step& step : steps) {
    if (!step.blocks) {
      places.clear();
      result.push_back(step);
    } else if (const auto [place, is_new] = places.emplace(step.call, result.size()); is_new) {
      result.push_back(step);
    } else {
      Step& sum = result[place->second];
      if (step.call) sum.repeat += step.repeat;
      sum.compute += step.compute;
      for (std::size_t i = 0; i < sum.folded.parts.size(); ++i) sum.folded.parts[i] += step.folded.parts[i];
    }
  }
  return result;
}

}  // namespace closwright::workload::trace
