#pragma once

#include "config/target.hpp"

namespace closwright::config {

/// NAME.nvue for each switch: `nv set` commands for Cumulus Linux 5.
Target cumulus_target();

}  // namespace closwright::config
