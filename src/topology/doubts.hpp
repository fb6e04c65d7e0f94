#pragma once

#include <vector>

#include "formats/cable_list.hpp"
#include "topology/kinds.hpp"

/// Warnings about input that can be built, but is unlikely to be what was meant.
namespace closwright::topology {

/// Settings of a finished fabric that none of its ports uses.
void doubt_settings(const Site& site);

/// A cable list, beside the fabric that was built from it: one link for each cable.
void doubt_cables(const std::vector<formats::Cable>& cables, const std::string& file, const Site& site);

}  // namespace closwright::topology
