#include "workload/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace closwright::workload {
namespace {

using base::Time;

/// Sums stop at a time that every run takes for its end, and so cannot overflow.
Time later(Time start, Time length, double times) {
  if (start >= end_of_time || base::to_seconds(length) * times >= base::to_seconds(end_of_time - start))
    return end_of_time;
  return start + (times == 1 ? length : Time{std::llround(static_cast<double>(length.count()) * times)});
}

/// When `work` is done that begins at `now`.
Time finish_slowed(Time now, Time work, const std::vector<Slowdown>& slowdowns) {
  for (;;) {
    double factor = 1;
    Time change = base::never;
    for (const Slowdown& slowdown : slowdowns) {
      if (now >= slowdown.until) continue;
      change = std::min(change, now < slowdown.at ? slowdown.at : slowdown.until);
      if (now >= slowdown.at) factor = std::max(factor, slowdown.factor);
    }
    if (const Time end = later(now, work, factor); end <= change) return end;
    work -= Time{std::llround(static_cast<double>((change - now).count()) / factor)};
    now = change;
  }
}

}  // namespace

Schedule::Schedule(const Program& program, Repeats repeats)
    : program_(program),
      repeats_(repeats),
      spans_(program.operations.size()),
      first_follower_(program.operations.size() + 2),
      jobs_(program.jobs.size()),
      unfinished_(program.operations.size()) {
  states_.reserve(program.operations.size());
  for (OperationId id = 0; id < program.operations.size(); ++id) {
    const Operation& operation = program.operations[id];
    states_.push_back({program.jobs[operation.job].start + operation.not_before,
                       static_cast<std::uint32_t>(operation.after.size()),
                       repeats == Repeats::each ? operation.repeat : 1});
    ++jobs_[operation.job].unfinished;
    for (const Wait& wait : operation.after) {
      base::ensure(wait.operation < id, "an operation waits for a later one");
      ++first_follower_[wait.operation + 2];
    }
    if (operation.after.empty()) ready_.push_back(id);
  }
  std::partial_sum(first_follower_.begin(), first_follower_.end(), first_follower_.begin());
  followers_.resize(first_follower_.back());
  for (OperationId id = 0; id < program.operations.size(); ++id) {
    for (const Wait& wait : program.operations[id].after)
      followers_[first_follower_[wait.operation + 1]++] = {id, wait.until};
  }
  start_ready();
}

void Schedule::reach(OperationId operation, Milestone milestone, Time at) {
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

void Schedule::release(OperationId operation, Milestone milestone, Time at) {
  for (std::size_t i = first_follower_[operation]; i < first_follower_[operation + 1]; ++i) {
    const Wait& follower = followers_[i];
    if (follower.until != milestone) continue;
    State& state = states_[follower.operation];
    if (at >= state.clock) spans_[follower.operation].cause = operation;
    state.clock = std::max(state.clock, at);
    if (--state.waits == 0) ready_.push_back(follower.operation);
  }
  if (milestone != Milestone::finished) return;
  spans_[operation].end = at;
  JobState& job = jobs_[program_.operations[operation].job];
  job = {job.unfinished - 1, std::max(job.end, at)};
  --unfinished_;
}

Time Schedule::end_of_computation(const Operation& operation, Time start) const {
  if (operation.slowdowns == none) return later(start, operation.duration, operation.repeat);
  const Time folded = operation.folded == none ? Time{} : program_.folded[operation.folded].communication();
  const Time work = later({}, operation.duration - folded, operation.repeat);
  return later(finish_slowed(start, work, program_.slowdowns[operation.slowdowns]), folded, operation.repeat);
}

void Schedule::start_ready() {
  while (!ready_.empty()) {
    const OperationId id = ready_.back();
    ready_.pop_back();
    const Operation& operation = program_.operations[id];
    const Time start = states_[id].clock;
    spans_[id].ready = std::min(spans_[id].ready, start);
    if (operation.exchange != none) {
      launches_.push_back(
          {id, later(start, operation.duration, repeats_ == Repeats::each ? 1 : operation.repeat)});
      continue;
    }
    const Time end = end_of_computation(operation, start);
    release(id, Milestone::arrived, end);
    release(id, Milestone::finished, end);
  }
}

}  // namespace closwright::workload
