#pragma once

#include "simulation/simulate.hpp"

namespace closwright::simulation {

/// The result of each job of a run. It takes the outcome's completion times, and stretches its span over the
/// periods that abridged jobs left out.
std::vector<JobResult> judge_jobs(const workload::Scenario& scenario, workload::Outcome& outcome);

}  // namespace closwright::simulation
