#pragma once

#include <string>
#include <vector>

namespace closwright::importer::fabric {

/// Whether a device's name is a server's, and neither the names nor the number of its ports are a switch's.
bool is_named_like_a_server(const std::string& name, const std::vector<std::string>& ports);

}  // namespace closwright::importer::fabric
