#pragma once

#include "audit/audit.hpp"

namespace closwright::audit {

/// Sweeps, LLDP tables and cable sheets against the description. Without one, what was seen against a sheet;
/// without that too, against the fabric's own pattern.
void check_cabling(const Subject& subject, Report& report);

}  // namespace closwright::audit
