#pragma once

#include "importer/import.hpp"

/// A run of the ns-3 RDMA simulator that the HPCC authors published. docs/import.md has the mapping.
namespace closwright::importer::ns3 {

bool recognises(const std::filesystem::path& path);
Import import_run(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out);

}  // namespace closwright::importer::ns3
