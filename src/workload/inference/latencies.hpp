#pragma once

#include <vector>

#include "workload/inference/batching.hpp"
#include "workload/inference/instance.hpp"

namespace closwright::workload::inference {

/// A decode step that the engine runs, and what it would take with healthy GPUs and an idle fabric.
struct Probe {
  Pass pass;
  double local_s = 0;
  double fabric_s = 0;
};

/// What is kept of a decode instance, to batch its requests again once the engine has timed its steps.
struct Decoder {
  Roofline roofline;
  std::vector<Traffic> traffic;  ///< For batches of 1, 2 and so on, up to the largest allowed.
  std::vector<Request> requests;
  std::vector<Probe> probes;  ///< In order.

  [[nodiscard]] int max_batch() const { return static_cast<int>(traffic.size()); }
  [[nodiscard]] const Traffic& traffic_of(int batch) const {
    return traffic[static_cast<std::size_t>(batch - 1)];
  }
};

/// Batches the requests by when their caches really arrived. Each step is slowed as much as the probe that
/// ran at its time.
std::vector<Figure> latencies(std::span<const Decoder> decoders, std::int64_t gpus, const Timing& timing);

}  // namespace closwright::workload::inference
