#pragma once

#include "tenancy/policy.hpp"
#include "workload/job_builder.hpp"

namespace closwright::workload {

/// Looks at the job that `builder` has just built for transfers that the tenants' isolation would stop. They
/// are an InputError in a tenant's job, and a warning in any other.
void check_borders(const tenancy::Policy& policy, const JobBuilder& builder);

}  // namespace closwright::workload
