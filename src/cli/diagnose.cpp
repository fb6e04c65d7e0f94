#include <algorithm>

#include "base/json.hpp"
#include "cli/prometheus.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "monitor/diagnose/job.hpp"
#include "monitor/diagnose/slurm.hpp"
#include "monitor/diagnose/times.hpp"
#include "monitor/prometheus/scraped.hpp"
#include "monitor/remote.hpp"
#include "monitor/store/store.hpp"
#include "monitor/wire.hpp"

namespace closwright::cli {
namespace {

using monitor::JobRun;
using monitor::Millis;
using monitor::Span;

struct Source {
  std::shared_ptr<const monitor::History> history;
  bool simulated = false;  ///< Only to label the result.
  bool live = false;       ///< Its samples should reach to now.
};

Source open_own(const Arguments& arguments) {
  const monitor::Endpoint server{arguments.server, arguments.token_file, arguments.ca_file,
                                 std::chrono::minutes(1)};
  if (!server.url.empty() && !arguments.db.empty())
    throw base::InputError({"--db"}, "there is --server too", "Give one of them.");
  if (!server.url.empty()) {
    const auto remote = std::make_shared<monitor::Remote>(server);
    const bool simulated = remote->simulated();
    return {remote, simulated, !simulated};
  }
  if (!server.token_file.empty() || !server.ca_file.empty())
    throw base::InputError({"closwright diagnose"}, "--token-file and --ca-file are for --server",
                           "Give its URL.");
  std::filesystem::path path = arguments.db;
  if (path.empty()) path = std::filesystem::path(arguments.file).replace_extension(".db");
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) {
    throw base::InputError({path.string()}, "there is no such database",
                           "Name that of 'serve' or 'drill' with --db, or a running server with --server.");
  }
  const auto store = std::make_shared<monitor::Store>(path, monitor::Store::Access::read);
  return {store, store->simulated()};
}

Source open_source(const Arguments& arguments) {
  const std::optional<monitor::Endpoint> prometheus = prometheus_of(arguments);
  if (!prometheus) return open_own(arguments);
  const bool alone = (arguments.db + arguments.server + arguments.token_file + arguments.ca_file).empty();
  const Source own = alone ? Source{} : open_own(arguments);
  const auto scraped = std::make_shared<monitor::Scraped>(*prometheus, own.history);
  return {scraped, own.simulated || scraped->simulated(), true};
}

/// A history with more jobs, which replace those of the same id.
class WithJobs final : public monitor::History {
 public:
  WithJobs(const History& history, std::vector<JobRun> jobs) : history_(&history) {
    for (JobRun& job : jobs) jobs_[job.id] = std::move(job);
  }

  [[nodiscard]] std::optional<Span> extent() const override { return history_->extent(); }
  [[nodiscard]] monitor::Window read(const monitor::Query& query) const override {
    return history_->read(query);
  }
  [[nodiscard]] std::vector<monitor::Probe> probes(Span span) const override {
    return history_->probes(span);
  }
  [[nodiscard]] std::vector<JobRun> jobs(Span span) const override {
    std::vector<JobRun> all = history_->jobs(span);
    std::erase_if(all, [&](const JobRun& job) { return jobs_.contains(job.id); });
    for (const auto& [id, job] : jobs_) {
      if (job.from < span.until && job.until.value_or(span.until) > span.from) all.push_back(job);
    }
    return all;
  }

 private:
  const History* history_;
  std::map<std::string, JobRun> jobs_;
};

Span span_of(const Arguments& arguments, const Source& source) {
  const auto given = [](const char* flag, const std::string& text, auto parse) {
    return text.empty() ? std::nullopt
                        : std::optional(base::located({flag}, "its value", [&] { return parse(text); }));
  };
  const auto from = given("--from", arguments.from, monitor::parse_moment);
  const auto until = given("--until", arguments.until, monitor::parse_moment);
  const auto last = given("--last", arguments.last, monitor::parse_duration);
  if (from && last) throw base::InputError({"--last"}, "there is --from too", "Give one of them.");
  const std::optional<Span> extent = source.history->extent();
  const Millis end = until.value_or(extent && !source.live ? extent->until : monitor::now());
  const Span span{from.value_or(std::max<Millis>(
                      0, end - last.value_or(arguments.job.empty() ? monitor::usual_span : end))),
                  end};
  if (span.from >= span.until) {
    throw base::InputError({"--from"}, "it is not before the end, " + monitor::show_time(end),
                           "Give an earlier time.");
  }
  return span;
}

template <class Result>
ExitStatus show(const Arguments& arguments, const Project& project, const Source& source,
                const Result& result, const monitor::Diagnosis& diagnosis) {
  if (arguments.json) {
    base::Json json = to_json(result);
    json["simulated"] = source.simulated;
    project.print_json(json);
  } else {
    print(summary(result) + (source.simulated ? "\nThese samples are simulated.\n" : ""));
    print_findings(diagnosis.unseen);
  }
  if (diagnosis.ports_seen == 0 && diagnosis.alerts.empty()) return unfinished;
  return std::ranges::count(diagnosis.alerts, base::Severity::error, &monitor::Alert::severity) > 0
             ? found_wanting
             : done;
}

ExitStatus run_diagnose(const Arguments& arguments) {
  const Project project(arguments);
  std::vector<JobRun> jobs;
  if (!arguments.jobs.empty())
    jobs = monitor::read_slurm_jobs(base::read_text(arguments.jobs), arguments.jobs);
  try {
    const Source source = open_source(arguments);
    const Span span = span_of(arguments, source);
    const WithJobs history(*source.history, std::move(jobs));
    const monitor::Network network(project.description, project.cluster, &project.plan);
    const monitor::DiagnoseOptions options{monitor::make_costs(network)};
    if (!arguments.job.empty()) {
      const monitor::JobComparison comparison = compare_job(network, history, arguments.job, span, options);
      return show(arguments, project, source, comparison, comparison.diagnosis);
    }
    const monitor::Diagnosis diagnosis = diagnose(network, history, span, options);
    return show(arguments, project, source, diagnosis, diagnosis);
  } catch (const monitor::StoreError& error) {
    throw base::InputError({"--db"}, error.what(), "Name a database that 'serve' or 'drill' wrote.");
  }
}

}  // namespace

Command diagnose_command() {
  return {
      "diagnose", "Name what is wrong with the running fabric, or why a job is slow",
      "closwright diagnose cluster.yaml --db cluster.db --job 4711",
      with_prometheus(
          "Read the counters from there; probes and jobs only with --db or --server",
          description_options({
              {"--db", &Arguments::db, "The database of 'serve' (default: FILE, ending in .db)", "PATH"},
              {"--server", &Arguments::server, "Read from a running 'serve' instead", "URL"},
              {"--token-file", &Arguments::token_file, "Holds a token that may read from it", "FILE"},
              {"--ca-file", &Arguments::ca_file, "The authority of its certificate", "FILE"},
              {"--until", &Arguments::until, "The moment to diagnose (default: the latest)", "TIME"},
              {"--from", &Arguments::from, "Where the baseline begins, such as 2025-03-01T03:20Z", "TIME"},
              {"--last", &Arguments::last, "The same as a length (default: 10m; all with --job)", "LENGTH"},
              {"--job", &Arguments::job, "Compare this job with its last good period", "ID"},
              {"--jobs", &Arguments::jobs, "Which job ran where: the output of sacct -P or squeue", "FILE"},
          })),
      run_diagnose};
}

}  // namespace closwright::cli
