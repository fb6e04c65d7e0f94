#pragma once

#include "workload/run.hpp"

namespace closwright::simulation {

struct JobTiming {
  base::Time start{};
  base::Time left_out{};  ///< The length of the periods that an abridged job did not run.
  workload::Breakdown breakdown;
  std::uint32_t critical_lane = cluster::none;  ///< The one that the critical path computes longest on.
};

/// When a job starts: for one that is only flows, when the first of them does.
base::Time start_of(const workload::Job& job, const workload::Program& program);

/// Follows a finished job back from its end, through what each operation waited for last. Communication on
/// that path is exposed; the rest is hidden behind computation.
JobTiming time_job(const workload::Job& job, const workload::Program& program,
                   const workload::Outcome& outcome);

}  // namespace closwright::simulation
