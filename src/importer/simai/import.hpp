#pragma once

#include "importer/import.hpp"

/// A topology of SimAI, with its SimAI.conf and a trace if they are given. docs/import.md has the mapping.
namespace closwright::importer::simai {

/// True of traces too, so that one without a topology is told what it lacks.
bool recognises(const std::filesystem::path& path);
Import import_run(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out);

}  // namespace closwright::importer::simai
