#pragma once

#include "audit/lossless/site.hpp"

namespace closwright::audit::lossless {

/// NCCL's variables that keep it off the planned NICs. What a test's log shows is left to the rules for logs.
void check_variables(const Subject& subject, const Site& site, Tally& tally);

}  // namespace closwright::audit::lossless
