#pragma once

#include "audit/report.hpp"
#include "audit/subject.hpp"

namespace closwright::audit {

/// The QoS of switches and NICs, from NCCL's variables to each port's buffers.
void check_lossless(const Subject& subject, Report& report);

}  // namespace closwright::audit
