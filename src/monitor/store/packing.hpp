#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <unordered_map>

#include "monitor/samples.hpp"

/// A row of samples is a series of blocks. A block holds readings that have the same metrics, as 32-bit words
/// with the lowest byte first: two of a mask of metrics, the count, and then a column each for the places'
/// ids, the ends in ms after the row's start, the lengths in ms, and each metric's values as floats.
namespace closwright::monitor {

static_assert(std::endian::native == std::endian::little && metrics.size() <= 64);

inline constexpr Millis minute = 60'000;
inline constexpr Millis hour = 60 * minute;
inline constexpr Millis day = 24 * hour;

/// The widths of roll-ups. Samples themselves are filed by the first.
inline constexpr std::array<Millis, 3> widths{10'000, minute, hour};

/// The start of the slot in which something that ends then counts.
constexpr Millis slot_of(Millis end, Millis width) { return ((end + width - 1) / width * width) - width; }

/// The name of the fact that says from when on a roll-up is kept; with width 0, the samples themselves.
inline std::string kept_from(Millis width) { return "kept_from_" + std::to_string(width); }

class Packer {
 public:
  void add(std::uint32_t place, Millis end, Millis length, std::span<const std::pair<Metric, double>> values);
  [[nodiscard]] std::string bytes() const;

 private:
  std::vector<std::pair<std::uint64_t, std::vector<std::uint32_t>>> blocks_;  ///< Reading by reading.
};

class Block {
 public:
  /// Takes the first block off `row`. Throws StoreError if it is damaged.
  explicit Block(std::string_view& row);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint32_t place(std::size_t i) const { return word(0, i); }
  [[nodiscard]] Millis end(std::size_t i) const { return word(1, i); }
  [[nodiscard]] Millis length(std::size_t i) const { return word(2, i); }
  [[nodiscard]] float value(std::size_t column, std::size_t i) const {
    return std::bit_cast<float>(word(column, i));
  }

  /// 0 if the block lacks it.
  [[nodiscard]] std::size_t column(Metric metric) const {
    const std::uint64_t bit = std::uint64_t{1} << static_cast<int>(metric);
    return (mask_ & bit) == 0 ? 0 : 3 + static_cast<std::size_t>(std::popcount(mask_ & (bit - 1)));
  }

 private:
  [[nodiscard]] std::uint32_t word(std::size_t column, std::size_t i) const {
    std::uint32_t word = 0;
    std::memcpy(&word, words_ + (4 * ((column * size_) + i)), 4);
    return word;
  }

  std::uint64_t mask_ = 0;
  std::uint32_t size_ = 0;
  const char* words_ = nullptr;
};

/// Merges rows into one with a reading for each place, whose length is the time that they cover.
class Rollup {
 public:
  void add(std::string_view row);
  [[nodiscard]] std::string bytes(Millis width) const;

 private:
  struct Cell {
    double value = 0;
    Millis covered = -1;
  };
  std::unordered_map<std::uint32_t, std::size_t> index_;
  std::vector<std::pair<std::uint32_t, std::array<Cell, metrics.size()>>> places_;
};

}  // namespace closwright::monitor
