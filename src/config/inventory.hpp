#pragma once

#include "config/target.hpp"

namespace closwright::config {

/// Writes an inventory with a row for each device and NIC, and all that is known of them, to be filled in.
Target inventory_target();

}  // namespace closwright::config
