#include "monitor/drill/blind.hpp"

#include <algorithm>

#include "monitor/diagnose/diagnose.hpp"
#include "monitor/memory.hpp"

namespace closwright::monitor::drill {

bool names_truth(const Alert& alert, const Truth& truth) {
  if (alert.code != truth.code) return false;
  if (truth.places.empty()) return std::ranges::count(alert.jobs, truth.job) > 0;
  const auto right = std::ranges::count_if(alert.places, [&](const Place& named) {
    return std::ranges::any_of(truth.places, [&](const Place& place) {
      return place.device == named.device && (place.port.empty() || place.port == named.port);
    });
  });
  return right > 0 && std::ssize(alert.places) <= right + 1;
}

Trial diagnose_blind(const Network& network, const Drill& drill, const Options& options) {
  Memory history;
  for (int i = 0; i < options.timeline.intervals; ++i) history.add(drill.batch(i));
  return {options.seed, drill.truth(),
          diagnose(network, history, {options.timeline.start, options.timeline.end()}).alerts};
}

std::vector<Trial> run_blind(const Network& network, Options options, std::optional<Kind> kind, int count) {
  std::vector<Trial> trials;
  for (int i = 0; i < count; ++i, ++options.seed) {
    std::vector<Kind> kinds = shuffled_faults(options.seed);
    const auto turn = static_cast<Kind>(1 + (options.seed % kinds.size()));
    std::iter_swap(kinds.begin(), std::ranges::find(kinds, turn));
    if (kind) kinds = {*kind};
    if (kind != Kind::healthy) {
      const auto drill = first_possible(network.description(), network.cluster(), options, kinds);
      trials.push_back(diagnose_blind(network, *drill, options));
    }
    options.kind = Kind::healthy;
    trials.push_back(
        diagnose_blind(network, Drill(network.description(), network.cluster(), options), options));
  }
  return trials;
}

}  // namespace closwright::monitor::drill
