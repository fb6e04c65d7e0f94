#pragma once

#include "formats/observed/switch/config.hpp"

namespace closwright::formats {

bool is_config_db(const Capture& capture);
Statement parse_config_db(const Capture& capture);

}  // namespace closwright::formats
