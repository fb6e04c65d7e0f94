#pragma once

#include "audit/report.hpp"
#include "audit/subject.hpp"

namespace closwright::audit {

/// Servers' ports, counters, optics and PCIe trees, against their peers and their own thresholds.
void check_health(const Subject& subject, Report& report);

}  // namespace closwright::audit
