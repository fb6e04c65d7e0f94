#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "base/limits.hpp"

namespace closwright::formats {

enum class Ns3File : std::uint8_t { config, topology, flows, trace };

/// Which of the simulator's inputs a file is, judged by how it starts. The file may still be faulty.
std::optional<Ns3File> recognise_ns3(const std::filesystem::path& path,
                                     base::Bytes most = base::limits::data_file);

}  // namespace closwright::formats
