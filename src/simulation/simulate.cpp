#include "simulation/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "packet/engine.hpp"
#include "simulation/bound.hpp"
#include "simulation/explain.hpp"
#include "workload/build.hpp"

namespace closwright::simulation {
namespace {

using workload::Status;

std::vector<JobResult> judge_jobs(const workload::Scenario& scenario, workload::Outcome& outcome,
                                  std::size_t run) {
  const workload::Program& program = scenario.program;
  const std::vector<std::int64_t> messages = program.message_counts();
  std::vector<JobResult> results;
  for (workload::JobId id = 0; id < program.jobs.size(); ++id) {
    JobResult& result = results.emplace_back(JobResult{program.jobs[id], run});
    base::Time first_start = base::never;
    for (workload::TransferId transfer = result.transfers.first; transfer < result.transfers.end;
         ++transfer) {
      first_start = std::min(first_start, program.transfers[transfer].start);
      result.bytes += program.transfers[transfer].bytes * messages[transfer];
      result.completed += outcome.transfers[transfer].finish == base::never ? 0 : 1;
    }
    result.bound = bandwidth_bound(scenario, result.transfers, messages);
    result.message_times = std::move(outcome.jobs[id].message_times);
    if (outcome.jobs[id].end == base::never) continue;
    result.time = outcome.jobs[id].end - result.start - first_start;
    base::ensure(*result.time >= result.bound, "a job beat its bandwidth bound");
  }
  return results;
}

void note_early_end(const Result& result, base::Findings& findings) {
  if (result.status != Status::interrupted && result.status != Status::stopped) return;
  std::int64_t completed = 0;
  std::int64_t flows = 0;
  std::vector<std::string> unfinished;
  for (const JobResult& job : result.jobs) {
    completed += job.completed;
    flows += job.transfers.size();
    if (!job.time) unfinished.push_back(job.name);
  }
  const auto cut_short =
      std::ranges::find(result.runs, result.status, [](const FabricRun& run) { return run.outcome.status; });
  const bool interrupted = result.status == Status::interrupted;
  findings.push_back(
      {interrupted ? "interrupted" : "stopped", base::Severity::warning,
       fmt::format("The run {} at {} of simulated time, with {} of {} complete. Completion times leave "
                   "out the unfinished ones, and so are too low.",
                   interrupted ? "was interrupted" : "reached its stop time",
                   base::show(cut_short->outcome.end), base::grouped(completed),
                   base::counted(flows, "flow")),
       unfinished,
       interrupted ? "Run it again, or give it less traffic." : "Raise or remove 'simulation.stop'."});
}

}  // namespace

double load_of(cluster::PortId port, const cluster::Fabric& fabric, const workload::Outcome& outcome) {
  const double capacity =
      base::to_seconds(outcome.end - outcome.begin) * fabric.link_of(port).speed.bytes_per_second();
  return capacity > 0 ? std::min(1.0, static_cast<double>(outcome.ports[port].bytes) / capacity) : 0;
}

Result simulate(const description::Description& description, const cluster::Cluster& cluster,
                const Options& options, base::Findings findings) {
  if (description.jobs.empty()) {
    throw base::InputError({description.where.file}, "there is no job to simulate",
                           "Add one, such as 'jobs: {test: {collective: {op: all-reduce, size: 1GiB}}}'.");
  }
  Result result{.engine = "packet", .findings = std::move(findings)};
  std::vector<workload::Program> programs = workload::build_programs(description, cluster, result.findings);
  for (std::size_t index = 0; index < programs.size(); ++index) {
    if (programs[index].jobs.empty()) continue;
    const cluster::Fabric& fabric = cluster.fabrics[index];
    const cluster::Routes routes(fabric);
    const workload::Scenario scenario{description,    description.fabrics[index], cluster, fabric, routes,
                                      programs[index]};
    workload::Outcome outcome = packet::simulate(scenario, options);
    std::vector<JobResult> jobs = judge_jobs(scenario, outcome, result.runs.size());
    explain({scenario, outcome, jobs}, result.findings);

    result.status = std::max(result.status, outcome.status);
    result.network.add(outcome.counters);
    result.threads = std::max(result.threads, outcome.threads);
    std::ranges::move(jobs, std::back_inserter(result.jobs));
    for (const auto* list :
         {&std::as_const(outcome).assumptions, &scenario.program.assumptions, &fabric.design.assumptions}) {
      for (const std::string& text : *list)
        result.assumptions.push_back(programs.size() > 1 ? fabric.name + ": " + text : text);
    }
    result.runs.push_back({index, std::move(programs[index]), std::move(outcome)});
  }
  std::ranges::stable_sort(result.jobs, {}, [&](const JobResult& job) {
    return std::ranges::find(description.jobs, job.name, &description::Job::name);
  });
  note_early_end(result, result.findings);
  return result;
}

}  // namespace closwright::simulation
