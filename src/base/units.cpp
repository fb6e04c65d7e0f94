#include "base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string_view>

namespace closwright::base {
namespace {

using Wide = __int128;
constexpr Wide picobits_per_byte = 8'000'000'000'000;

std::int64_t saturate(Wide value) {
  return static_cast<std::int64_t>(std::min<Wide>(value, std::numeric_limits<std::int64_t>::max()));
}

/// `units` rise by factors of 1,000.
std::string scaled(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.95 && unit + 1 != units.end(); ++unit) value /= 1000;
  return value >= 9999.5 ? fmt::format("{:.0f} {}", value, *unit) : fmt::format("{:.4g} {}", value, *unit);
}

/// `value / 10^digits` in decimal, without trailing zeros.
std::string decimal(std::int64_t value, std::size_t digits) {
  std::string text = fmt::format("{:0{}}", value, digits + 1);
  text.insert(text.size() - digits, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

Time from_seconds(double seconds) {
  const double picoseconds = seconds * 1e12;
  return picoseconds < static_cast<double>(never.count()) ? Time{std::llround(picoseconds)} : never;
}

Time wire_time(Bytes bytes, Rate rate) {
  return Time{saturate(divide_up<Wide>(bytes * picobits_per_byte, rate.bits_per_second))};
}

Bytes bytes_in(Time time, Rate rate) {
  return saturate(divide_up(Wide{time.count()} * rate.bits_per_second, picobits_per_byte));
}

std::string show(Time time) {
  return scaled(static_cast<double>(time.count()) / 1000, {"ns", "µs", "ms", "s"});
}

std::string show(Rate rate) {
  return scaled(static_cast<double>(rate.bits_per_second), {"b/s", "Kb/s", "Mb/s", "Gb/s", "Tb/s", "Pb/s"});
}

std::string show(Length length) { return scaled(length.metres, {"m", "km"}); }

std::string show_bytes(Bytes bytes) {
  return scaled(static_cast<double>(bytes), {"B", "KB", "MB", "GB", "TB", "PB"});
}

std::string exact(Time time) {
  if (time >= std::chrono::seconds{1}) return decimal(time.count(), 12) + "s";
  if (time >= std::chrono::microseconds{1}) return exact_us(time) + "us";
  return decimal(time.count(), 3) + "ns";
}

std::string exact(Rate rate) {
  return rate >= gbps(1) ? decimal(rate.bits_per_second, 9) + "G" : decimal(rate.bits_per_second, 6) + "Mb/s";
}

std::string exact_us(Time time) { return decimal(time.count(), 6); }

}  // namespace closwright::base
