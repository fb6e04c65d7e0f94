#pragma once

#include "audit/cabling/survey.hpp"

namespace closwright::audit::cabling {

/// Without a plan: what breaks the fabric's own pattern. It may be meant, so these are warnings.
void check_pattern(const Survey& survey, Report& report);

/// Part of that: NICs on another leaf than their like, and servers that lack a link that their like have.
void check_rails(const Survey& survey, Report& report);

void report_inactive(const Survey& survey, Report& report);

/// "100 Gb/s (2xHDR)"
std::string speed_of(const Cable& cable);

Finding degraded(const Cable& cable, const Step::Spot& a, const Step::Spot& b, const std::string& expected);

/// An odd one out is one of at most a quarter.
inline bool is_rare(std::size_t odd, std::size_t all) { return 4 * odd <= all; }

}  // namespace closwright::audit::cabling
