#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "description/nccl.hpp"

namespace closwright::description {

/// Work that another tool has recorded or generated.
struct Trace {
  enum class Format : std::uint8_t { automatic, chakra, simai };

  base::Location where;
  std::filesystem::path path;
  Format format = Format::automatic;
  Nccl nccl;
  bool replicate = false;
  std::optional<bool> control_dependencies;
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  std::optional<std::filesystem::path> groups_file;
};

}  // namespace closwright::description
