#pragma once

#include <set>
#include <string>
#include <vector>

#include "importer/fabric/found.hpp"

namespace closwright::importer::fabric {

/// The device that a file without a prompt was taken on, by the name of the file or its folder. One of the
/// `known` names, which are in lower case, is preferred.
std::string device_of_file(const std::string& file, const std::set<std::string>& known);

/// Each claim is a cable as the device at its end `a` sees it. The two views of one cable become one, with
/// each port as its own device spells it.
std::vector<Cable> pair_claims(std::vector<Cable> claims);

}  // namespace closwright::importer::fabric
