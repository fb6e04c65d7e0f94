#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "config/change/change.hpp"
#include "config/drain.hpp"

namespace closwright::config {

/// The files of the folder change/: steps.txt, diff/, apply/STEP/ and back/STEP/.
std::vector<File> files_of(const Change& change);

/// Throws InputError if `folder` holds another change than the one in `files`, whose way back would be lost.
void keep_earlier_change(const std::filesystem::path& folder, const std::vector<File>& files);

std::string summary(const Change& change);
std::string summary(const Capacity& capacity);

nlohmann::ordered_json to_json(const Change& change);
nlohmann::ordered_json to_json(const Capacity& capacity);

}  // namespace closwright::config
