#include "workload/training/order.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace closwright::workload::training {

std::vector<Step> stage_order(int stage, int stages, int interleave, int microbatches) {
  const auto nth = [&](int n, bool backward) {
    const int turn = n / stages % interleave;
    return Step{n / (stages * interleave) * stages + n % stages,
                (backward ? interleave - 1 - turn : turn) * stages + stage, backward};
  };
  const int passes = microbatches * interleave;
  const int later_stages = stages - 1 - stage;
  const int warm_up =
      std::min(passes, interleave == 1 ? later_stages : 2 * later_stages + (interleave - 1) * stages);
  std::vector<Step> steps;
  for (int n = 0; n < passes + warm_up; ++n) {
    if (n < passes) steps.push_back(nth(n, false));
    if (n >= warm_up) steps.push_back(nth(n - warm_up, true));
  }
  return steps;
}

std::vector<Step> pipeline_order(int stages, int interleave, int microbatches) {
  std::vector<std::vector<Step>> orders;
  orders.reserve(stages);
  for (int stage = 0; stage < stages; ++stage)
    orders.push_back(stage_order(stage, stages, interleave, microbatches));
  const int journey = 2 * stages * interleave;
  const auto place_of = [&](const Step& step) {
    return step.backward ? journey - 1 - step.chunk : step.chunk;
  };
  std::vector<int> reached(microbatches);
  std::vector<std::size_t> next(stages);
  std::vector<Step> steps;
  while (steps.size() < orders.size() * orders.front().size()) {
    const std::size_t before = steps.size();
    for (int stage = 0; stage < stages; ++stage) {
      if (next[stage] == orders[stage].size()) continue;
      const Step& step = orders[stage][next[stage]];
      if (reached[step.microbatch] != place_of(step)) continue;
      ++reached[step.microbatch];
      ++next[stage];
      steps.push_back(step);
    }
    base::ensure(steps.size() > before, "a pipeline's schedule waits for itself");
  }
  return steps;
}

}  // namespace closwright::workload::training
