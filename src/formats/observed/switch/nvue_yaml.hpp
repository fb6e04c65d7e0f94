#pragma once

#include "formats/observed/observation.hpp"

namespace closwright::formats {

/// Cumulus Linux's startup.yaml, or the output of `nv config show`, as the SwitchConfig of the same commands.
Reader nvue_yaml_reader();

}  // namespace closwright::formats
