#pragma once

#include "formats/observed/observation.hpp"
#include "tenancy/verify/cabling.hpp"
#include "tenancy/verify/result.hpp"

namespace closwright::tenancy::verify {

/// Holds what OpenSM would program in one subnet against what is wished for. `options` may be null.
void judge_partitions(const Cabling::Subnet& subnet, const formats::Observation& partitions,
                      const formats::Observation* options, const Wishes& wishes, Result& result);

}  // namespace closwright::tenancy::verify
