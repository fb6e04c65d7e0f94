#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace closwright::base {

/// Simulated time, and spans of it, in picoseconds. It ends after 106 days.
using Time = std::chrono::duration<std::int64_t, std::pico>;
inline constexpr Time never = Time::max();

using Bytes = std::int64_t;

struct Rate {
  std::int64_t bits_per_second = 0;

  [[nodiscard]] constexpr double gbps() const { return static_cast<double>(bits_per_second) / 1e9; }
  [[nodiscard]] constexpr double bytes_per_second() const { return static_cast<double>(bits_per_second) / 8; }
  constexpr auto operator<=>(const Rate&) const = default;
};

struct Length {
  double metres = 0;
  constexpr auto operator<=>(const Length&) const = default;
};

constexpr Rate gbps(std::int64_t count) { return {count * 1'000'000'000}; }
constexpr Rate mbps(std::int64_t count) { return {count * 1'000'000}; }

constexpr double to_us(Time time) { return static_cast<double>(time.count()) / 1e6; }
constexpr double to_seconds(Time time) { return static_cast<double>(time.count()) / 1e12; }

/// The nearest picosecond; `never` where the value does not fit.
Time from_seconds(double seconds);

/// How long `bytes` take at `rate`, rounded up; `never` where that does not fit.
Time wire_time(Bytes bytes, Rate rate);

/// How many bytes `rate` carries in `time`, rounded up.
Bytes bytes_in(Time time, Rate rate);

template <class T>
constexpr T divide_up(T amount, T part) {
  return (amount + part - 1) / part;
}

/// For people: three or four significant digits and a fitting unit, as in "1.25 ms".
std::string show(Time time);
std::string show(Rate rate);
std::string show(Length length);
std::string show_bytes(Bytes bytes);

/// For files: every digit kept, so that the quantity parsers return the same value.
std::string exact(Time time);
std::string exact(Rate rate);

/// A count of microseconds with every digit kept and no unit.
std::string exact_us(Time time);

}  // namespace closwright::base
