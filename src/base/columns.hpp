#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace closwright::base {

/// A table for a terminal. `sides` has a < for each column that stands left, and a > for each of the others.
std::string columns(const std::vector<std::vector<std::string>>& rows, std::string_view sides);

}  // namespace closwright::base
