#pragma once

#include "audit/lossless/tally.hpp"
#include "audit/subject.hpp"

namespace closwright::audit::health {

void check_ports(const Subject& subject, Tally& tally, Report& report);
void check_counters(const Subject& subject, Report& report);

}  // namespace closwright::audit::health
