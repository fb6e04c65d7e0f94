#include "monitor/drill/drill.hpp"

#include <fmt/core.h>

#include "monitor/drill/moment.hpp"

namespace closwright::monitor::drill {
namespace {

Millis time_at(const Timeline& timeline, double share) {
  return timeline.start + static_cast<Millis>(share * static_cast<double>(timeline.end() - timeline.start));
}

/// In two of three drills a job also begins or ends, which is no fault.
std::vector<JobRun> schedule(Stage& stage, const Field& field, const Options& options) {
  constexpr int first_id = 1001;
  base::Random random(options.seed, "drill schedule");
  std::vector<JobRun> runs;
  runs.reserve(stage.jobs.size());
  for (const Job& job : stage.jobs) {
    JobRun& run = runs.emplace_back(JobRun{.id = std::to_string(first_id + runs.size()),
                                           .name = job.name,
                                           .from = options.demo_since.value_or(options.timeline.start)});
    for (const cluster::ServerId server : job.servers) run.servers.push_back(field.servers[server]);
  }
  const std::uint64_t change = random.below(3);
  if (options.demo_since || !options.at.empty() || options.kind == Kind::described || runs.size() < 3 ||
      change == 0) {
    return runs;
  }
  const std::size_t job = random.below(runs.size());
  const Millis when = time_at(options.timeline, between(random, 0.2, 0.9));
  stage.jobs[job].passing = true;
  if (change == 1) runs[job].from = when;
  if (change == 2) runs[job].until = when;
  return runs;
}

}  // namespace

Script::Script(const description::Description& description, const cluster::Cluster& cluster,
               const Options& given)
    : options(given),
      stage(description, cluster, given.demo_since ? description.seed : given.seed),
      field(stage),
      healthy(measure(stage, {.jobs = stage.jobs}, nullptr)),
      runs(schedule(stage, field, given)),
      job_of_server(cluster.servers.size(), none) {
  trouble = make_trouble(stage, field, healthy, options);
  base::Random random(options.seed, "drill onset");
  fault = {time_at(options.timeline, between(random, 0.4, 0.7)), options.timeline.end()};
  trouble.truth.since = fault.from;
  double least = 0.99;
  for (std::uint32_t job = 0; job < stage.jobs.size(); ++job) {
    for (const cluster::ServerId server : stage.jobs[job].servers) job_of_server[server] = job;
    if (trouble.kind == Kind::healthy || trouble.regime.pace[job] >= least * healthy.pace[job]) continue;
    least = trouble.regime.pace[job] / healthy.pace[job];
    trouble.truth.job = runs[job].id;
  }
}

struct Drill::State : Script {
  using Script::Script;
};

Drill::Drill(const description::Description& description, const cluster::Cluster& cluster,
             const Options& options)
    : state_(std::make_unique<State>(description, cluster, options)) {}

Drill::~Drill() = default;

const Truth& Drill::truth() const { return state_->trouble.truth; }

Batch Drill::batch(int interval) const {
  const Timeline& timeline = state_->options.timeline;
  const Millis from = timeline.start + (interval * timeline.interval);
  const Span span{from, from + timeline.interval};
  Batch batch{.source = fmt::format("drill-{}-{}", timeline.start, state_->options.seed),
              .sequence = interval,
              .simulated = true};
  for (const JobRun& run : state_->runs) {
    const bool begins = run.from < span.until && (interval == 0 || run.from >= span.from);
    const bool ends = run.until && *run.until >= span.from && *run.until < span.until;
    if (begins || ends) batch.jobs.push_back(run);
    if (begins && !ends) batch.jobs.back().until.reset();
  }
  Moment(*state_, span).report(batch);
  return batch;
}

std::vector<Place> Drill::nics() const {
  std::vector<Place> nics;
  for (PortId port = 0; port < state_->field.ports.size(); ++port) {
    if (state_->stage.of_nic(port)) nics.push_back(state_->field.ports[port]);
  }
  return nics;
}

bool Drill::infiniband() const { return state_->stage.infiniband(); }

std::vector<Kind> shuffled_faults(std::uint64_t seed) {
  std::vector<Kind> kinds(static_cast<std::size_t>(Kind::unknown));
  for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = static_cast<Kind>(i + 1);
  base::Random(seed, "drill kinds").shuffle(kinds);
  return kinds;
}

std::unique_ptr<Drill> first_possible(const description::Description& description,
                                      const cluster::Cluster& cluster, Options options,
                                      const std::vector<Kind>& kinds) {
  for (std::size_t i = 0;; ++i) {
    options.kind = kinds.at(i);
    try {
      return std::make_unique<Drill>(description, cluster, options);
    } catch (const base::InputError&) {
      if (i + 1 == kinds.size()) throw;
    }
  }
}

}  // namespace closwright::monitor::drill
