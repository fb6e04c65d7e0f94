#pragma once

#include "workload/run.hpp"

namespace closwright::flow {

/// Simulates a program as flows that share links max-min fairly. It sees no queue, pause, mark or loss.
workload::Outcome simulate(const workload::Scenario& scenario, const workload::RunOptions& options);

}  // namespace closwright::flow
