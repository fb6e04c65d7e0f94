#pragma once

#include <string>
#include <string_view>

namespace closwright::config {

/// As `diff -u` gives it, for texts that end in a line end.
std::string unified_diff(const std::string& path, std::string_view from, std::string_view to);

}  // namespace closwright::config
