#pragma once

#include <atomic>

#include "monitor/agent/nics.hpp"

namespace closwright::monitor {

struct Pace {
  Millis sample = 100;
  Millis report = 10'000;
  bool once = false;
};

/// Samples the NICs, and hands what they and the other sources have to `deliver` whenever the time is a
/// multiple of `pace.report`, and a last time when it is stopped.
void run_agent(Pace pace, Nics& nics, const std::vector<std::unique_ptr<Source>>& others,
               const std::function<void(Batch)>& deliver, const std::atomic<bool>& stop);

}  // namespace closwright::monitor
