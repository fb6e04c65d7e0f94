#pragma once

#include "base/finding.hpp"
#include "config/intent.hpp"

namespace closwright::config {

/// Sets each Ethernet switch's ACL rules, VRFs and routes against what it can hold.
base::Findings check_tables(const Intent& intent);

}  // namespace closwright::config
