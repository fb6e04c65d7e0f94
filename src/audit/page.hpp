#pragma once

#include "audit/report.hpp"

namespace closwright::audit {

/// The report's JSON, cut down to what a page shows. A list `x` that may be cut has its length in `x_total`.
nlohmann::ordered_json page_json(const Report& report);

}  // namespace closwright::audit
