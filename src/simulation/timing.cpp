#include "simulation/timing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace closwright::simulation {
namespace {

using base::Time;
using cluster::none;
using workload::Activity;
using workload::Breakdown;
using workload::OperationId;

Time scaled(Time time, double factor) {
  return Time{std::llround(static_cast<double>(time.count()) * factor)};
}

class Paths {
 public:
  Paths(const workload::Program& program, const workload::Outcome& outcome, Time start)
      : program_(program), spans_(outcome.operations), start_(start) {}

  /// Adds what an operation spent `time` on.
  void charge(OperationId id, Time time, Breakdown& breakdown) const {
    const workload::Operation& operation = program_.operations[id];
    for (std::size_t i = 0; operation.folded != none && i < breakdown.parts.size(); ++i) {
      const Time part = std::min(time, program_.folded[operation.folded].parts[i] * operation.repeat);
      breakdown.parts[i] += part;
      time -= part;
    }
    breakdown[operation.activity] += time;
  }

  Breakdown ending_at(OperationId last, std::map<std::uint32_t, Time>* by_lane = nullptr) const {
    Breakdown breakdown;
    Time until = spans_[last].end;
    for (OperationId id = last; id != none; id = spans_[id].cause) {
      const Time from = std::clamp(spans_[id].ready, start_, until);
      charge(id, until - from, breakdown);
      const workload::Operation& operation = program_.operations[id];
      if (by_lane != nullptr && operation.lane != none && operation.exchange == none)
        (*by_lane)[operation.lane] += until - from;
      until = from;
    }
    breakdown[Activity::idle] += until - start_;
    return breakdown;
  }

  /// What one lane computes, with the periods that were left out.
  [[nodiscard]] Breakdown work_of(std::uint32_t lane, cluster::IdRange operations) const {
    Breakdown work;
    for (OperationId id = operations.first; id < operations.end; ++id) {
      const workload::Operation& operation = program_.operations[id];
      if (operation.lane != lane || operation.exchange != none) continue;
      Breakdown own;
      charge(id, spans_[id].end - spans_[id].ready, own);
      work[operation.activity] += scaled(own[operation.activity], operation.weight);
    }
    return work;
  }

 private:
  const workload::Program& program_;
  std::span<const workload::Span> spans_;
  Time start_;
};

void add_left_out_periods(const workload::Abridgement& abridgement, const Paths& paths,
                          std::span<const workload::Span> spans, JobTiming& timing) {
  if (abridgement.periods == 0) return;
  const auto length = [&](const auto& pair) { return spans[pair.second].end - spans[pair.first].end; };
  const auto slowest = std::ranges::max(abridgement.markers, {}, length);
  if (base::to_seconds(length(slowest)) * abridgement.periods > base::to_seconds(base::limits::time)) {
    throw base::ValueError("one iteration would take longer than the limit of 30 days",
                           "Lower its batch, or give it more GPUs.");
  }
  timing.left_out = scaled(length(slowest), abridgement.periods);
  const Breakdown before = paths.ending_at(slowest.first);
  const Breakdown after = paths.ending_at(slowest.second);
  for (std::size_t i = 0; i < before.parts.size(); ++i) {
    timing.breakdown.parts[i] = std::max(
        Time{}, timing.breakdown.parts[i] + scaled(after.parts[i] - before.parts[i], abridgement.periods));
  }
}

/// The path runs through other lanes while the busiest one waits for them. That is the pipeline's bubble.
void separate_bubble(const Breakdown& own, Breakdown& breakdown) {
  const Time on_path = breakdown.computation();
  if (own.computation() >= on_path) return;
  for (std::size_t i = 0; i < own.parts.size(); ++i) {
    if (is_computation(static_cast<Activity>(i))) breakdown.parts[i] = own.parts[i];
  }
  breakdown[Activity::bubble] = on_path - own.computation();
}

}  // namespace

Time start_of(const workload::Job& job, const workload::Program& program) {
  if (job.operations.size() != 1 || job.transfers.size() == 0) return job.start;
  const auto transfers = std::span(program.transfers).subspan(job.transfers.first, job.transfers.size());
  return job.start + std::ranges::min(transfers, {}, &workload::Transfer::start).start;
}

JobTiming time_job(const workload::Job& job, const workload::Program& program,
                   const workload::Outcome& outcome) {
  JobTiming timing{start_of(job, program)};
  const Paths paths(program, outcome, timing.start);
  const auto spans = std::span(outcome.operations).subspan(job.operations.first, job.operations.size());
  const auto last =
      job.operations.first +
      static_cast<OperationId>(std::ranges::max_element(spans, {}, &workload::Span::end) - spans.begin());
  std::map<std::uint32_t, Time> by_lane;
  timing.breakdown = paths.ending_at(last, &by_lane);
  add_left_out_periods(job.abridgement, paths, outcome.operations, timing);
  if (by_lane.empty()) return timing;
  timing.critical_lane =
      std::ranges::max_element(by_lane, {}, [](const auto& entry) { return entry.second; })->first;
  if (timing.breakdown[Activity::pipeline_parallel] > Time{})
    separate_bubble(paths.work_of(timing.critical_lane, job.operations), timing.breakdown);
  return timing;
}

}  // namespace closwright::simulation
