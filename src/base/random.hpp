#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace closwright::base {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

/// A SplitMix64 stream. The standard library's distributions differ between its implementations, so the
/// few that are needed are here.
class Random {
 public:
  /// Streams of one seed are independent if their purpose or their owner differs.
  constexpr Random(std::uint64_t seed, std::string_view purpose, std::uint64_t owner = 0)
      : state_(mix(seed)) {
    for (const char c : purpose) state_ = mix(state_ + step + static_cast<unsigned char>(c));
    state_ = mix(state_ + mix(owner + step));
  }

  constexpr std::uint64_t next() { return mix(state_ += step); }

  /// In [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// In [0, count).
  constexpr std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((static_cast<unsigned __int128>(next()) * count) >> 64U);
  }

  double exponential(double mean) { return -mean * std::log1p(-uniform()); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

}  // namespace closwright::base
