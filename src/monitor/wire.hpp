#pragma once

#include <string>
#include <string_view>

#include "monitor/samples.hpp"

/// docs/serve.md says what each field means.
namespace closwright::monitor {

/// Values that are not finite are left out.
std::string to_wire(const Batch& batch);

/// Throws ValueError, which names the field, for anything that is unknown, missing or out of range.
Batch from_wire(std::string_view json);

/// One job as a batch has it.
JobRun job_from_wire(std::string_view json);

Millis now();

}  // namespace closwright::monitor
