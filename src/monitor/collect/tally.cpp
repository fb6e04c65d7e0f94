#include "monitor/collect/tally.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace closwright::monitor {
namespace {

constexpr double most_bytes_per_ms = 3.2e12 / 8 / 1e3;  ///< Beyond any port, and so any counter.
constexpr Millis forgotten_after = 86'400'000;

double merged(Merge merge, double a, double b, int count) {
  if (merge == Merge::sum) return a + b;
  if (merge == Merge::mean) return a + ((b - a) / count);
  return merge == Merge::least ? std::min(a, b) : std::max(a, b);
}

/// Near enough for one reading: it costs a rate 1% at most.
bool alike(Span a, Span b) {
  return 100 * (std::abs(a.from - b.from) + std::abs(a.until - b.until)) <= a.until - a.from;
}

}  // namespace

bool Tally::count(const Key& key, Millis at, std::optional<std::uint64_t> value, double unit, unsigned bits) {
  const std::scoped_lock lock(mutex_);
  const auto [found, is_new] = terms_.try_emplace(key, Term{Counter(bits), {at, at}, {}});
  Term& term = found->second;
  if (!is_new && at <= term.span.until) return false;
  const bool saturated = term.counter.saturated();
  const auto elapsed = static_cast<double>(std::max<Millis>(at - term.span.until, 1000));
  const std::optional<std::uint64_t> increase =
      term.counter.advance(value, most_bytes_per_ms * elapsed / unit);
  if (!increase) {
    term.span.from = at;
    term.value.reset();
  } else {
    term.value = term.value.value_or(0) + (static_cast<double>(*increase) * unit);
  }
  term.span.until = at;
  return term.counter.saturated() && !saturated;
}

void Tally::level(const Key& key, Millis at, double value) {
  const std::scoped_lock lock(mutex_);
  Term& term = terms_.try_emplace(key, Term{Counter(), {at, at}, {}}).first->second;
  if (at <= term.span.until) return;
  term.value = merged(info(key.metric).merge, term.value.value_or(value), value, 2);
  term.span.until = at;
}

void Tally::take(Millis now, std::vector<Reading>& readings) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(terms_, [&](const auto& entry) { return entry.second.span.until < now - forgotten_after; });
  std::size_t first_of_place = readings.size();
  for (auto next = terms_.begin(); next != terms_.end();) {
    const Key& key = next->first;
    // Priorities may be paused at the same time, so their times do not add up.
    const bool paused = key.metric == Metric::paused_us || key.metric == Metric::pausing_us;
    double value = 0;
    Span span;
    int parts = 0;
    for (; next != terms_.end() && next->first.metric == key.metric && next->first.place == key.place;
         ++next) {
      Term& term = next->second;
      if (!term.value) continue;
      if (++parts == 1) span = term.span;
      value = parts == 1 ? *term.value
                         : merged(paused ? Merge::most : info(key.metric).merge, value, *term.value, parts);
      term.value.reset();
      term.span.from = term.span.until;
    }
    if (parts == 0) continue;
    if (readings.empty() || readings.back().place != key.place) first_of_place = readings.size();
    std::size_t own = first_of_place;
    while (own < readings.size() && !alike(readings[own].span, span)) ++own;
    if (own == readings.size()) readings.push_back({key.place, span, {}});
    readings[own].values.emplace_back(key.metric, value);
  }
}

}  // namespace closwright::monitor
