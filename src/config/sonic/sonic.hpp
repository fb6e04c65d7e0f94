#pragma once

#include "config/target.hpp"

namespace closwright::config {

/// NAME/config_db.json for each switch.
Target sonic_target();

}  // namespace closwright::config
