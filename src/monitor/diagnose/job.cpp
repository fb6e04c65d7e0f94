#include "monitor/diagnose/job.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"
#include "monitor/diagnose/times.hpp"

namespace closwright::monitor {
namespace {

using namespace rules;

Span within(const JobRun& run, Span span) {
  return {std::max(run.from, span.from), std::min(run.until.value_or(span.until), span.until)};
}

Job laid(const Scene& scene, const JobRun& run) {
  std::vector<std::string> ignored;  // The diagnosis reports them.
  return scene.job_of(run, ignored);
}

/// The last fifth of the span that went as fast as its best, and that ends by `until`.
std::optional<Span> last_good(const Network& network, const History& history, const JobRun& run, Span span,
                              Millis until) {
  if (span.until <= span.from) return {};
  const Scene scene(network, history, span);
  const Job job = laid(scene, run);
  const std::size_t width = scene.steps - scene.recent;
  std::vector<double> medians;
  std::vector<double> means;
  for (std::size_t first = 0; first + width <= scene.steps && scene.time_of(first + width) <= until;
       ++first) {
    medians.push_back(median(job.pace, first, first + width));
    const Series part = Series(job.pace).subspan(first, width);
    // A stretch that reaches into the trouble still has a good median, but not a good end.
    means.push_back(
        std::fmin(total(part) / static_cast<double>(std::ranges::count_if(part, known)), part.back()));
  }
  const double best = quantile(medians, 1);
  if (!(best > 0)) return {};
  std::size_t chosen = std::ranges::find(medians, best) - medians.begin();
  for (std::size_t i = chosen; i < medians.size(); ++i) {
    if (std::min(medians[i], means[i]) >= (1 - (limits::slower / 2)) * best) chosen = i;
  }
  return Span{scene.time_of(chosen), scene.time_of(chosen + width)};
}

enum class Over : std::uint8_t { mean, most, least, sum };

double combine(std::vector<double> values, Over over) {
  std::erase_if(values, [](double value) { return !known(value); });
  if (values.empty()) return not_known;
  if (over == Over::most || over == Over::least)
    return quantile(std::move(values), over == Over::most ? 1 : 0);
  return std::accumulate(values.begin(), values.end(), 0.0) /
         (over == Over::mean ? static_cast<double>(values.size()) : 1);
}

/// The rows of the table, with `latest` set. The first is the pace.
std::vector<JobComparison::Row> figures(const Network& network, const History& history, const JobRun& run,
                                        Span span) {
  const Scene scene(network, history, span);
  const Job job = laid(scene, run);
  const auto usual = [&](Series series) { return median(series, 0, scene.steps); };
  std::vector<JobComparison::Row> rows;
  const auto add = [&](const char* field, const char* label, double value) {
    rows.push_back({field, label, {}, known(value) ? std::optional(value) : std::nullopt});
  };
  const auto nics = [&](Over over, const auto& of) {
    std::vector<double> values(job.nics.size());
    std::ranges::transform(job.nics, values.begin(), [&](Port nic) { return usual(of(nic)); });
    return combine(std::move(values), over);
  };
  const auto counter = [&](Over over, Metric metric) {
    return nics(over, [&](Port nic) { return scene.at(nic, metric); });
  };
  const auto gpus = [&](Over over, Metric metric) {
    std::vector<double> values;
    for (const cluster::ServerId server : job.servers) {
      for (std::uint32_t i = 0; i < network.cluster().kind_of(server).gpus; ++i)
        values.push_back(usual(scene.at_gpu(network.cluster().servers[server].first_gpu + i, metric)));
    }
    return combine(std::move(values), over);
  };
  add("sent_gbps", "Gb/s sent, mean NIC", usual(job.pace) * 8e-9);
  add("peak_gbps", "Gb/s in bursts, mean NIC", counter(Over::mean, Metric::tx_peak_gbps));
  add("held_percent", "% of time held back, worst NIC",
      100 * nics(Over::most, [&](Port nic) { return scene.held(nic); }));
  add("holding_percent", "% of time pausing its leaf, worst NIC",
      100 * nics(Over::most, [&](Port nic) { return scene.held(scene.ends[nic].reverse); }));
  add("cnps_per_s", "CNPs a second, mean NIC", counter(Over::mean, Metric::cnps_received));
  add("sequence_errors_per_s", "sequence errors a second, all NICs",
      counter(Over::sum, Metric::sequence_errors));
  add("timeouts_per_s", "timeouts a second, all NICs", counter(Over::sum, Metric::timeouts));
  add("rx_errors_per_s", "damaged packets a second, all NICs", counter(Over::sum, Metric::rx_errors));
  add("gpu_busy_percent", "% of time busy, mean GPU", 100 * gpus(Over::mean, Metric::gpu_busy));
  add("gpu_clock_mhz", "MHz, slowest GPU", gpus(Over::least, Metric::gpu_clock_mhz));
  return rows;
}

/// Takes this period for the good one, unless the one so far was faster.
void consider(JobComparison& result, const std::vector<JobComparison::Row>& rows, Span span,
              const std::string& id) {
  const double sent = rows.front().latest.value_or(0);
  if (sent <= 0 || (result.good && result.rows.front().good.value_or(0) >= (1 - limits::slower) * sent))
    return;
  result.good = span;
  result.good_job = id;
  result.pace = result.rows.front().latest.value_or(0) / sent;
  for (std::size_t i = 0; i < rows.size(); ++i) result.rows[i].good = rows[i].latest;
}

bool is_slower(const JobComparison& result) { return result.pace.value_or(1) < 1 - limits::slower; }

/// Another size would move other amounts of data.
const JobRun* run_before(const std::vector<JobRun>& runs, const JobRun& job) {
  const JobRun* last = nullptr;
  for (const JobRun& run : runs) {
    const bool alike = !job.name.empty() && run.name == job.name && run.servers.size() == job.servers.size();
    if (alike && run.from < job.from && (last == nullptr || run.from > last->from)) last = &run;
  }
  return last;
}

void judge(JobComparison& result, bool measured_within) {
  const std::string& id = result.job.id;
  std::vector<Alert>& alerts = result.diagnosis.alerts;
  const auto others =
      std::erase_if(alerts, [&](const Alert& alert) { return std::ranges::count(alert.jobs, id) == 0; });
  if (others > 0) {
    base::Findings& unseen = result.diagnosis.unseen;
    unseen.insert(unseen.begin(), {"other-alerts",
                                   base::Severity::note,
                                   fmt::format("The cluster has {} besides, not seen to hit this job.",
                                               base::counted(static_cast<std::int64_t>(others), "alert")),
                                   {},
                                   "Diagnose without --job."});
  }
  const bool explained =
      std::ranges::count(result.diagnosis.unseen, "shared-links", &base::Finding::code) > 0;
  if (alerts.empty() && is_slower(result) && !(measured_within && explained)) {
    Alert& alert = alerts.emplace_back();
    alert.code = "unknown";
    alert.severity = base::Severity::warning;
    alert.message = fmt::format("Job {} is slower, and no cause is seen in the network or the GPUs.", id);
    alert.remedy = "Compare the code, the settings, the data and the placement of the two periods.";
    alert.key = "unknown:" + id;
    alert.since = measured_within ? result.good.value_or(result.latest).until : result.job.from;
    alert.jobs = {id};
    alert.uncosted = "the cause is not known";
  }
  if (!alerts.empty()) {
    result.verdict = alerts.front().code;
  } else if (is_slower(result)) {
    result.verdict = "shared-links";
  } else {
    result.verdict = result.good ? "healthy" : "no-baseline";
  }
}

}  // namespace

JobComparison compare_job(const Network& network, const History& history, const std::string& id, Span span,
                          const DiagnoseOptions& options) {
  const Span extent = history.extent().value_or(Span{});
  const Millis asked_until = span.until;
  span = {std::max(span.from, extent.from), std::min(span.until, extent.until)};
  const std::vector<JobRun> runs = span.from < span.until ? history.jobs(span) : std::vector<JobRun>();
  const auto found = std::ranges::find(runs, id, &JobRun::id);
  if (found == runs.end()) {
    std::vector<std::string> ids(runs.size());
    std::ranges::transform(runs, ids.begin(), &JobRun::id);
    const std::string time = span.from < span.until
                                 ? fmt::format(", from {} to {}", show_time(span.from), show_time(span.until))
                                 : "";
    throw base::InputError({"--job"},
                           "no job " + base::quote(id) + " is known in the time that has samples" + time,
                           ids.empty() ? "Give Slurm's jobs with --jobs FILE." : base::suggest(id, ids));
  }
  JobComparison result{.job = *found};
  const Span own = within(*found, span);
  const Millis length = own.until - own.from;
  result.latest = {own.until - std::min(length, std::clamp(length / 5, limits::shortest_step, usual_span)),
                   own.until};
  result.rows = figures(network, history, *found, result.latest);
  if (!result.rows.front().latest) {
    throw base::InputError(
        {"--job"},
        fmt::format("the NICs of job {} have no samples just before {}", base::quote(id),
                    show_time(own.until)),
        "Check that the description has its servers, or choose another time with --until.");
  }
  if (const auto good = last_good(network, history, *found, own, result.latest.from))
    consider(result, figures(network, history, *found, *good), *good, id);
  if (const JobRun* before = is_slower(result) ? nullptr : run_before(runs, *found)) {
    const Span then = within(*before, span);
    if (const auto good = last_good(network, history, *before, then, then.until))
      consider(result, figures(network, history, *before, *good), *good, before->id);
  }
  // The good period is to be the first third of what is diagnosed.
  const bool fell_within = is_slower(result) && result.good_job == id;
  const Millis back = fell_within ? (own.until - result.good.value_or(own).until) * 3 / 2 : 0;
  // It runs to the time asked for, so that the diagnosis says if the samples end before that.
  const Millis until = std::min(found->until.value_or(asked_until), asked_until);
  result.diagnosis = diagnose(network, history,
                              {std::max(span.from, own.until - std::max(back, usual_span)), until}, options);
  judge(result, fell_within);
  return result;
}

}  // namespace closwright::monitor
