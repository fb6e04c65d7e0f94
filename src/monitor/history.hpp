#pragma once

#include <optional>
#include <span>
#include <vector>

#include "monitor/samples.hpp"

namespace closwright::monitor {

struct Query {
  Span span;
  Millis step = 0;
  std::vector<Metric> metrics;
  std::vector<Place> places;  ///< Empty for all.
};

/// Values in equal steps. A reading counts in the step in which its span ends, an end on the border going to
/// the earlier.
struct Window {
  Span span;
  Millis step = 0;
  std::size_t steps = 0;
  std::vector<Metric> metrics;
  std::vector<Place> places;
  std::vector<float> values;  ///< By place, metric and step; NaN where nothing is known.
  std::vector<float>
      seconds;  ///< By place and step: the time that its readings cover. A sum over this is a rate.

  [[nodiscard]] std::span<const float> series(std::size_t place, std::size_t metric) const {
    return std::span(values).subspan(((place * metrics.size()) + metric) * steps, steps);
  }
  [[nodiscard]] std::span<const float> covered(std::size_t place) const {
    return std::span(seconds).subspan(place * steps, steps);
  }
};

/// Where samples are kept. It may be read by several threads at once.
class History {
 public:
  History() = default;
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  virtual ~History() = default;

  /// From the first sample to the last. None without any.
  [[nodiscard]] virtual std::optional<Span> extent() const = 0;

  /// Throws InputError for a window that would be too large.
  [[nodiscard]] virtual Window read(const Query& query) const = 0;

  /// Those that overlap the span.
  [[nodiscard]] virtual std::vector<Probe> probes(Span span) const = 0;
  [[nodiscard]] virtual std::vector<JobRun> jobs(Span span) const = 0;
};

}  // namespace closwright::monitor
