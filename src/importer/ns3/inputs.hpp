#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "importer/ns3/settings.hpp"

namespace closwright::importer::ns3 {

/// The files that the command line gives.
struct Inputs {
  std::filesystem::path config;
  std::optional<std::filesystem::path> topology;
  std::optional<std::filesystem::path> flows;
};

/// A folder's config.txt, or else every file in it that holds the simulator's keys, sorted.
std::vector<std::filesystem::path> configs_in(const std::filesystem::path& folder);

/// Tells the paths apart by their content. Throws InputError unless there is exactly one config.
Inputs sort_inputs(const std::vector<std::filesystem::path>& paths, Gaps& gaps);

/// The file that `key` names, if the key is there: from the working directory, as in ns-3; else from the
/// config's folder; else by its bare name in that folder. Throws InputError if it is in none of these places.
std::optional<std::filesystem::path> named_file(Settings& settings, std::string_view key, Gaps& gaps);

}  // namespace closwright::importer::ns3
