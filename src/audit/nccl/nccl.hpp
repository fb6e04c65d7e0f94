#pragma once

#include "audit/report.hpp"
#include "audit/subject.hpp"

namespace closwright::audit {

/// Logs of nccl-tests and perftest: measured against expected, the causes of gaps, and slow nodes.
void check_nccl(const Subject& subject, Report& report);

/// Adds pair-tests.csv, the section `pair_tests` and its summary. Nothing without a description.
void add_pair_tests(const Subject& subject, Report& report);

}  // namespace closwright::audit
