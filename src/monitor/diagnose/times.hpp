#pragma once

#include <string>
#include <string_view>

#include "monitor/samples.hpp"

namespace closwright::monitor {

/// "2025-03-01T03:20:00Z".
std::string show_time(Millis time);

/// Seconds since 1970, or a date and time such as 2025-03-01T03:20:00. That may leave out the seconds, have a
/// space for the T, and end in Z or an offset; without either it is in the local zone, which TZ sets.
/// Throws ValueError.
Millis parse_moment(std::string_view text);

/// "90s", "10m", "10min", "2h", "1d". Throws ValueError.
Millis parse_duration(std::string_view text);

}  // namespace closwright::monitor
