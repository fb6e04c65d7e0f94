#pragma once

#include "audit/report.hpp"
#include "audit/subject.hpp"

namespace closwright::audit {

/// How much may be simulated. It counts work and not seconds, so that every machine prices the same findings.
struct Budget {
  int runs = 48;
  double flow_work = 3e6;    ///< Links, transfers and operations, summed over the runs.
  double packet_hops = 1e8;  ///< The same for packets times links.
};

/// Simulates the description's jobs with each finding's effect alone, and puts the dearest first within each
/// severity. `overrides` are those that the description was loaded with. Does nothing if there are no jobs.
void price(const Subject& subject, const std::vector<std::string>& overrides, Report& report,
           Budget budget = {});

}  // namespace closwright::audit
