#pragma once

#include <cstdint>
#include <string_view>

#include "base/limits.hpp"
#include "base/units.hpp"

/// Quantities as people write them. Each parser throws ValueError for text that is not a quantity of its
/// kind between `least` and `most`.
namespace closwright::base {

/// "4096", "10MB", "1.5 GiB".
Bytes parse_size(std::string_view text, Bytes least = 0, Bytes most = limits::size);

/// "400G", "400Gb/s", "400 Gbps", "50GB/s".
Rate parse_rate(std::string_view text, Rate least = limits::slowest_rate, Rate most = limits::fastest_rate);

/// "500ns", "1us", "1µs", "2.5 s".
Time parse_time(std::string_view text, Time least = {}, Time most = limits::time);

/// "3m", "80 km".
Length parse_length(std::string_view text);

/// "0.2", "1e-3", "20%", "1/256".
double parse_number(std::string_view text, double least, double most);

/// "128", "1e6", "128.0".
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);

}  // namespace closwright::base
