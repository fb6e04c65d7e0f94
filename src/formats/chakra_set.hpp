#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "formats/chakra.hpp"

namespace closwright::formats {

/// The files PREFIX.RANK.et of one run.
struct ChakraSet {
  std::string prefix;
  std::map<int, std::filesystem::path> files;  ///< By rank. Empty if there is none.
  int given = 0;                               ///< The rank of the file that was named, or else the lowest.

  [[nodiscard]] std::string name_of(std::size_t rank) const;
};

/// From their prefix, their folder or any one of them. A file without a rank in its name is a set of one.
ChakraSet find_chakra_set(const std::filesystem::path& path);

/// The ranks of process groups, by name. No ranks means all.
using ChakraGroups = std::map<std::string, std::vector<int>>;

/// Those that PyTorch has recorded in a trace.
ChakraGroups groups_in(const ChakraTrace& trace);

/// ASTRA-sim's JSON file of communicator groups.
ChakraGroups read_chakra_groups(const std::filesystem::path& path);

}  // namespace closwright::formats
