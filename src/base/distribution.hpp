#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/units.hpp"

namespace closwright::base {

/// A collection of durations. The mean and the maximum are always exact. Quantiles are exact up to 2^20
/// samples; beyond that they keep 14 significant bits, which bounds the memory. The order in which samples
/// are added or collections merged never changes an answer.
class Distribution {
 public:
  void add(Time value, std::int64_t times = 1);
  void merge(const Distribution& other);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Time mean() const;
  [[nodiscard]] Time max() const { return max_; }

  /// For each share, in rising order, the least sample that at least this share of all do not exceed.
  [[nodiscard]] std::vector<Time> quantiles(const std::vector<double>& shares) const;

 private:
  void compact();

  static constexpr std::int64_t exact_samples = std::int64_t{1} << 20;
  std::vector<std::pair<Time, std::int64_t>> samples_;
  std::int64_t count_ = 0;
  __int128 sum_ = 0;
  Time max_{};
};

}  // namespace closwright::base
