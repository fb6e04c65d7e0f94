#pragma once

#include <string>

#include "importer/fabric/found.hpp"

namespace closwright::importer::fabric {

struct Described {
  std::string yaml;  ///< The sections `servers` and `fabrics`.
  std::string summary;
};

Described describe(const Found& found, const std::string& cables_file);

std::string cable_list(const Found& found);

/// Empty if no GUID is known.
std::string inventory(const Found& found);

}  // namespace closwright::importer::fabric
