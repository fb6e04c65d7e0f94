#pragma once

#include <cstdint>
#include <optional>

namespace closwright::monitor {

/// Turns a device's running count into increases.
class Counter {
 public:
  /// With `bits`, it stops when these are all ones, as InfiniBand's do. Without, it wraps.
  explicit Counter(unsigned bits = 0) : ceiling_(bits == 0 ? 0 : ~std::uint64_t{0} >> (64 - bits)) {}

  /// None for a first value, for the one after an unknown one, and for as long as it stays saturated. A fall
  /// is a wrap at 32 or 64 bits if that makes an increase of at most `most`, and else a reset to zero.
  std::optional<std::uint64_t> advance(std::optional<std::uint64_t> value, double most);

  [[nodiscard]] bool saturated() const { return ceiling_ != 0 && last_ == ceiling_; }

 private:
  std::uint64_t ceiling_;
  std::optional<std::uint64_t> last_;
};

}  // namespace closwright::monitor
