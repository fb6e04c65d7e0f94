#include "monitor/memory.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "base/error.hpp"

namespace closwright::monitor {
namespace {

constexpr double most_values = 100e6;

}  // namespace

Folder::Folder(const Query& query, std::vector<Place> places) {
  const double length = static_cast<double>(query.span.until) - static_cast<double>(query.span.from);
  if (query.step <= 0 || length < 0) {
    throw base::InputError({"query"}, "its step is not positive, or it ends before it begins",
                           "Give a start, a later end and a step.");
  }
  const double steps = std::ceil(length / static_cast<double>(query.step));
  if (steps * static_cast<double>((places.size() + 1) * (query.metrics.size() + 1)) > most_values) {
    throw base::InputError({"query"}, "it asks for more than 100 million values",
                           "Ask for a shorter time, a longer step, or fewer places or metrics.");
  }
  window_ = {query.span, query.step, static_cast<std::size_t>(steps), query.metrics, std::move(places),
             {},         {}};
  const std::size_t cells = window_.places.size() * window_.steps;
  window_.values.assign(cells * query.metrics.size(), std::numeric_limits<float>::quiet_NaN());
  window_.seconds.assign(cells, 0);
  covered_.assign(window_.values.size(), 0);
  column_.fill(-1);
  for (std::size_t i = 0; i < query.metrics.size(); ++i) {
    column_.at(static_cast<std::size_t>(query.metrics[i])) = static_cast<int>(i);
  }
}

bool Folder::begin(std::size_t place, Span span) {
  if (!wants(span.until)) return false;
  place_ = place;
  step_ = static_cast<std::size_t>((span.until - window_.span.from - 1) / window_.step);
  seconds_ = static_cast<float>(span.until - span.from) / 1000;
  return true;
}

void Folder::add(Metric metric, double value) {
  const int column = column_.at(static_cast<std::size_t>(metric));
  if (column < 0 || std::isnan(value)) return;
  const std::size_t row = (place_ * window_.metrics.size()) + static_cast<std::size_t>(column);
  float& cell = window_.values[(row * window_.steps) + step_];
  float& covered = covered_[(row * window_.steps) + step_];
  const auto next = static_cast<float>(value);
  covered += seconds_;
  float& seconds = window_.seconds[(place_ * window_.steps) + step_];
  seconds = std::max(seconds, covered);
  if (std::isnan(cell)) {
    cell = next;
    return;
  }
  switch (info(metric).merge) {
    case Merge::sum:
      cell += next;
      break;
    case Merge::least:
      cell = std::min(cell, next);
      break;
    case Merge::most:
      cell = std::max(cell, next);
      break;
    case Merge::mean:
      cell += covered > 0 ? (next - cell) * seconds_ / covered : 0;
      break;
  }
}

Window Folder::finish() && { return std::move(window_); }

void Memory::cover(Span span) {
  extent_ = extent_ ? Span{std::min(extent_->from, span.from), std::max(extent_->until, span.until)} : span;
}

bool Memory::add(const Batch& batch) {
  const std::unique_lock lock(mutex_);
  if (!seen_.emplace(batch.source, batch.sequence).second) return false;
  for (const Reading& reading : batch.readings) {
    Series& series = series_[reading.place];
    for (const auto& [metric, value] : reading.values) {
      series.values.emplace_back(metric, static_cast<float>(value));
    }
    series.readings.emplace_back(reading.span, series.values.size());
    cover(reading.span);
  }
  for (const Probe& probe : batch.probes) cover(probe.span);
  probes_.insert(probes_.end(), batch.probes.begin(), batch.probes.end());
  for (const JobRun& job : batch.jobs) jobs_[job.id] = job;
  return true;
}

std::optional<Span> Memory::extent() const {
  const std::shared_lock lock(mutex_);
  return extent_;
}

Window Memory::read(const Query& query) const {
  const std::shared_lock lock(mutex_);
  std::vector<Place> places = query.places;
  if (places.empty()) {
    places.reserve(series_.size());
    for (const auto& [place, series] : series_) places.push_back(place);
  }
  Folder folder(query, places);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto found = series_.find(places[i]);
    if (found == series_.end()) continue;
    const Series& series = found->second;
    std::size_t first = 0;
    for (const auto& [span, end] : series.readings) {
      if (folder.begin(i, span)) {
        for (std::size_t v = first; v < end; ++v) folder.add(series.values[v].first, series.values[v].second);
      }
      first = end;
    }
  }
  return std::move(folder).finish();
}

std::vector<Probe> Memory::probes(Span span) const {
  const std::shared_lock lock(mutex_);
  std::vector<Probe> found;
  std::ranges::copy_if(probes_, std::back_inserter(found), [&](const Probe& probe) {
    return probe.span.until > span.from && probe.span.from < span.until;
  });
  return found;
}

std::vector<JobRun> Memory::jobs(Span span) const {
  const std::shared_lock lock(mutex_);
  std::vector<JobRun> found;
  for (const auto& [id, job] : jobs_) {
    if (job.from < span.until && (!job.until || *job.until > span.from)) found.push_back(job);
  }
  return found;
}

}  // namespace closwright::monitor
