#pragma once

#include <map>
#include <set>
#include <shared_mutex>

#include "monitor/history.hpp"

namespace closwright::monitor {

/// Folds readings, in any order, into the window of a query.
class Folder {
 public:
  /// `places` are the window's. Throws InputError for a window that would be too large.
  Folder(const Query& query, std::vector<Place> places);

  /// Whether a reading that ends then counts.
  [[nodiscard]] bool wants(Millis end) const { return end > window_.span.from && end <= window_.span.until; }

  /// Begins a reading of the place with this index. False if it lies outside the window.
  bool begin(std::size_t place, Span span);

  /// A value of that reading.
  void add(Metric metric, double value);

  [[nodiscard]] Window finish() &&;

 private:
  Window window_;
  std::array<int, metrics.size()> column_{};
  std::vector<float> covered_;  ///< Like the values, since two sources may report on one place.
  std::size_t place_ = 0;
  std::size_t step_ = 0;
  float seconds_ = 0;
};

/// A history that is lost when the program ends.
class Memory final : public History {
 public:
  /// False for a repeat, which is dropped.
  bool add(const Batch& batch);

  [[nodiscard]] std::optional<Span> extent() const override;
  [[nodiscard]] Window read(const Query& query) const override;
  [[nodiscard]] std::vector<Probe> probes(Span span) const override;
  [[nodiscard]] std::vector<JobRun> jobs(Span span) const override;

 private:
  struct Series {
    std::vector<std::pair<Span, std::size_t>> readings;  ///< Each with the end of its values.
    std::vector<std::pair<Metric, float>> values;
  };

  void cover(Span span);

  mutable std::shared_mutex mutex_;
  std::optional<Span> extent_;
  std::map<Place, Series> series_;
  std::vector<Probe> probes_;
  std::map<std::string, JobRun> jobs_;
  std::set<std::pair<std::string, std::int64_t>> seen_;
};

}  // namespace closwright::monitor
