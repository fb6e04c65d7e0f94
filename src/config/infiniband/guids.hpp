#pragma once

#include "config/intent.hpp"

namespace closwright::config::infiniband {

/// Fills in the GUIDs that the inventory left open from the dumps that `config.guids` names, and adds a
/// finding for what does not match. Throws InputError for a path that holds no dump.
void find_guids(Intent& intent);

}  // namespace closwright::config::infiniband
