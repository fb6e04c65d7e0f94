#include "workload/schedule.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace closwright::workload {

Schedule::Schedule(const Program& program)
    : program_(program),
      followers_(program.operations.size()),
      jobs_(program.jobs.size()),
      unfinished_(program.operations.size()) {
  for (OperationId id = 0; id < program.operations.size(); ++id) {
    const Operation& operation = program.operations[id];
    states_.push_back({program.jobs[operation.job].start, static_cast<std::uint32_t>(operation.after.size()),
                       operation.repeat});
    ++jobs_[operation.job].unfinished;
    for (const Wait& wait : operation.after) {
      base::ensure(wait.operation < id, "an operation waits for a later one");
      followers_[wait.operation].push_back({id, wait.until});
    }
    if (operation.after.empty()) ready_.push_back(id);
  }
  start_ready();
}

void Schedule::reach(OperationId operation, Milestone milestone, base::Time at) {
  State& state = states_[operation];
  state.clock = std::max(state.clock, at);
  if (milestone == Milestone::arrived && state.runs_left == 1) release(operation, milestone, at);
  if (++state.milestones == 2) {
    state.milestones = 0;
    if (--state.runs_left == 0) {
      release(operation, Milestone::finished, state.clock);
    } else {
      ready_.push_back(operation);
    }
  }
  start_ready();
}

void Schedule::release(OperationId operation, Milestone milestone, base::Time at) {
  for (const Wait& follower : followers_[operation]) {
    if (follower.until != milestone) continue;
    State& state = states_[follower.operation];
    state.clock = std::max(state.clock, at);
    if (--state.waits == 0) ready_.push_back(follower.operation);
  }
  if (milestone != Milestone::finished) return;
  JobState& job = jobs_[program_.operations[operation].job];
  job = {job.unfinished - 1, std::max(job.end, at)};
  --unfinished_;
}

void Schedule::start_ready() {
  for (std::size_t next = 0; next < ready_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const OperationId id = ready_[next];
    const Operation& operation = program_.operations[id];
    if (operation.exchange != none) {
      launches_.push_back({id, states_[id].clock + operation.duration});
      continue;
    }
    const base::Time end = states_[id].clock + (operation.duration * operation.repeat);
    release(id, Milestone::arrived, end);
    release(id, Milestone::finished, end);
  }
  ready_.clear();
}

}  // namespace closwright::workload
