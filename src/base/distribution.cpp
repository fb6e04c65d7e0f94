#include "base/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace closwright::base {
namespace {

Time coarse(Time value) {
  constexpr int kept_bits = 14;
  const auto bits = static_cast<std::uint64_t>(value.count());
  const int dropped = std::max(0, static_cast<int>(std::bit_width(bits)) - kept_bits);
  return Time{static_cast<std::int64_t>(bits >> dropped << dropped)};
}

}  // namespace

void Distribution::add(Time value, std::int64_t times) {
  if (times <= 0) return;
  samples_.emplace_back(value, times);
  count_ += times;
  sum_ += static_cast<__int128>(value.count()) * times;
  max_ = std::max(max_, value);
  if (std::ssize(samples_) > exact_samples) compact();
}

void Distribution::merge(const Distribution& other) {
  samples_.insert(samples_.end(), other.samples_.begin(), other.samples_.end());
  count_ += other.count_;
  sum_ += other.sum_;
  max_ = std::max(max_, other.max_);
  if (std::ssize(samples_) > exact_samples) compact();
}

Time Distribution::mean() const { return Time{count_ == 0 ? 0 : static_cast<std::int64_t>(sum_ / count_)}; }

void Distribution::compact() {
  if (count_ > exact_samples) {
    for (auto& sample : samples_) sample.first = coarse(sample.first);
  }
  std::ranges::sort(samples_);
  std::size_t kept = 0;
  for (const auto& sample : samples_) {
    if (kept > 0 && samples_[kept - 1].first == sample.first) {
      samples_[kept - 1].second += sample.second;
    } else {
      samples_[kept++] = sample;
    }
  }
  samples_.resize(kept);
}

std::vector<Time> Distribution::quantiles(const std::vector<double>& shares) const {
  Distribution sorted = *this;
  sorted.compact();
  std::vector<Time> values;
  auto sample = sorted.samples_.begin();
  std::int64_t below = 0;
  for (const double share : shares) {
    // The allowance keeps 0.99 * 100 from rounding up to rank 100.
    const auto rank = static_cast<std::int64_t>(std::ceil((share * static_cast<double>(count_)) - 1e-9));
    while (sample != sorted.samples_.end() && below + sample->second < rank) below += (sample++)->second;
    values.push_back(rank >= count_ ? max_ : sample->first);
  }
  return values;
}

}  // namespace closwright::base
