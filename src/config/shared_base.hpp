#pragma once

#include "config/target.hpp"

namespace closwright::config {

/// Reports switches whose files took one management address from the base config, as happens when the saved
/// config of one switch serves for all.
void doubt_shared_management(const Intent& intent, Output& output);

}  // namespace closwright::config
