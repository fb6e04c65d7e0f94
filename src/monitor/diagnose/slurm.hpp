#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/finding.hpp"
#include "monitor/samples.hpp"

namespace closwright::monitor {

/// The jobs that have run, from `sacct -P` or from `squeue` with | between its fields. Steps of jobs and jobs
/// that never began are left out. A bad row throws InputError, or goes to `skipped` if that is given.
std::vector<JobRun> read_slurm_jobs(std::string_view text, const std::string& file,
                                    base::Findings* skipped = nullptr);

/// What `squeue` prints now, in that form. Throws InputError if it fails or hangs.
std::string ask_squeue();

/// What must be stored to bring `known` up to `listed`. A running job with a number for its id that Slurm has
/// forgotten ends `now`.
std::vector<JobRun> job_changes(const std::vector<JobRun>& known, std::vector<JobRun> listed, Millis now);

}  // namespace closwright::monitor
