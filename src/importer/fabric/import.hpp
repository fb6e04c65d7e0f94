#pragma once

#include "importer/import.hpp"

namespace closwright::importer::fabric {

/// Whether a file, or a file in a folder, tells of cables.
bool recognises(const std::filesystem::path& path);

Import import_cluster(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out);

}  // namespace closwright::importer::fabric
