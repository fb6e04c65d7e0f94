#include <algorithm>

#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

struct Slowdown {
  std::size_t began = 0;
  double before = 0;
  double now = 0;
};

std::optional<Slowdown> slowdown_of(const Scene& scene, const Job& job) {
  // A job's first step may be its start-up, and a baseline needs as many steps as "now" has.
  const std::size_t first = job.first + (job.first > 0 ? 1 : 0);
  const std::size_t width = scene.steps - scene.recent;
  const std::size_t end = first + std::max(width, (scene.steps - std::min(first, scene.steps)) / 3);
  if (!job.running || job.nics.empty() || end > scene.recent) return {};
  const double before = median(job.pace, first, end);
  const double now = scene.now(job.pace);
  if (!(now < (1 - limits::slower) * before) ||
      before * 8 < limits::active * limits::active * scene.ends[job.nics[0]].bits_per_second)
    return {};
  std::vector<double> jumps;
  for (std::size_t i = first + 1; i < scene.steps; ++i)
    jumps.push_back(std::abs(job.pace[i] - job.pace[i - 1]));
  // For normal scatter, the median jump is 0.95 sigma, and a median of n scatters by 1.25 sigma over root n.
  const double scatter =
      quantile(jumps, 0.5) / 0.95 * 1.25 *
      std::sqrt((1.0 / static_cast<double>(width)) + (1.0 / static_cast<double>(end - first)));
  if (!(before - now > limits::sigmas * scatter)) return {};
  const double middle = (before + now) / 2;
  const std::size_t began = onset(job.pace, [&](double pace) { return pace < middle; });
  // A checkpoint or an evaluation is over sooner.
  if (began > scene.recent || began == 0) return {};
  return Slowdown{began, before, now};
}

/// The mean over a job's NICs, now and before.
template <class Of>
std::pair<double, double> means(const Scene& scene, const Job& job, const Of& of) {
  std::pair<double, double> sums;
  double count = 0;
  for (const Port nic : job.nics) {
    const Series series = of(nic);
    if (!known(scene.now(series) + scene.before(series))) continue;
    sums = {sums.first + scene.now(series), sums.second + scene.before(series)};
    ++count;
  }
  return count > 0 ? std::pair(sums.first / count, sums.second / count) : std::pair(not_known, not_known);
}

void describe_network(const Scene& scene, const Job& job, Cause& cause) {
  const auto held = means(scene, job, [&](Port nic) { return scene.held(nic); });
  const auto cnps = means(scene, job, [&](Port nic) { return scene.at(nic, Metric::cnps_received); });
  const auto peaks = means(scene, job, [&](Port nic) { return scene.at(nic, Metric::tx_peak_gbps); });
  if (known(held.first))
    cause.evidence.push_back(fmt::format("Its NICs are held for {} of the time; before: {}.",
                                         percent(held.first), percent(held.second)));
  if (known(cnps.first))
    cause.evidence.push_back(
        fmt::format("Each gets {} CNPs a second; before: {}.", figure(cnps.first), figure(cnps.second)));
  if (known(peaks.first))
    cause.evidence.push_back(
        fmt::format("Their bursts reach {} Gb/s; before: {}.", figure(peaks.first), figure(peaks.second)));
}

/// A job that began just then, if this one has met more congestion since.
const Job* new_neighbour(const Scene& scene, const Job& job, const Slowdown& slow) {
  const auto rose = [&](const std::pair<double, double>& figures) {
    return figures.first / slow.now > figures.second / slow.before * (1 + limits::slower);
  };
  const bool congested =
      rose(means(scene, job, [&](Port nic) { return scene.held(nic); })) ||
      rose(means(scene, job, [&](Port nic) { return scene.at(nic, Metric::cnps_received); }));
  const auto found = std::ranges::find_if(scene.jobs, [&](const Job& other) {
    return other.running && other.first > 0 && jobs_changed(scene, other.servers, slow.began) &&
           other.first + limits::together >= slow.began && other.first <= slow.began + limits::together;
  });
  // A job that shares a link has slower bursts.
  const auto peaks = means(scene, job, [&](Port nic) { return scene.at(nic, Metric::tx_peak_gbps); });
  const bool as_fast = peaks.first > (1 - (limits::slower / 2)) * peaks.second;
  return congested && !as_fast && found != scene.jobs.end() ? &*found : nullptr;
}

}  // namespace

void explain_slow_jobs(const Scene& scene, Causes& causes, base::Findings& notes) {
  for (const Job& job : scene.jobs) {
    const std::optional<Slowdown> slow = slowdown_of(scene, job);
    if (!slow) continue;
    const std::string& id = job.run.id;
    const std::string text = fmt::format("Job {} moves {} less than before: {} Gb/s a NIC, from {}.", id,
                                         percent(1 - (slow->now / slow->before)), figure(slow->now * 8e-9),
                                         figure(slow->before * 8e-9));
    const auto hits = [&](const Cause& cause) { return std::ranges::count(cause.jobs, id) > 0; };
    auto cause = std::ranges::find_if(
        causes, [&](const Cause& own) { return hits(own) && own.hurts && own.began > 0; });
    if (cause == causes.end()) {
      cause = std::ranges::find_if(causes, [&](const Cause& own) {
        return could_explain(own, slow->began) && own.verdict != Verdict::host_not_network;
      });
    }
    if (cause != causes.end()) {
      if (!hits(*cause)) cause->jobs.push_back(id);
      if (cause->verdict != Verdict::unknown) cause->severity = base::Severity::error;
      cause->evidence.push_back(text);
    } else if (const Job* other = new_neighbour(scene, job, *slow)) {
      notes.push_back({"shared-links",
                       base::Severity::note,
                       fmt::format("{} It has met more congestion since job {} began, which is no fault.",
                                   text, other->run.id),
                       {},
                       "Place the two under different leaves, if it matters."});
    } else {
      Cause& unknown = causes.emplace_back(cause_at(scene, Verdict::unknown, {}, slow->began));
      unknown.key += ":" + id;
      unknown.severity = base::Severity::warning;
      unknown.jobs = {id};
      unknown.message = fmt::format("Job {} is slower, and no cause is seen in the network or the GPUs.", id);
      unknown.evidence.push_back(text);
      describe_network(scene, job, unknown);
      unknown.remedy =
          "See what could not be seen, below the alerts. If bursts are as fast as before, look at the job "
          "itself first: its data loader, its storage, or a new phase.";
      unknown.uncosted = "the cause is not known";
    }
  }
}

}  // namespace closwright::monitor::rules
