#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/observed/observation.hpp"

namespace closwright::audit {

/// What a file or folder holds, the inputs of other simulators included. Throws InputError if it holds
/// nothing of a known kind.
formats::Observations inspect(const std::filesystem::path& path);

/// A model, a trace or an input of another simulator, with figures but no content. Nothing for any other
/// file. Throws InputError for one that is plainly of such a kind, and faulty.
std::optional<formats::Observation> inspect_simulator_input(const std::filesystem::path& path);

/// Lines that tell a person what was made of an observation, beyond its figures.
std::vector<std::string> understood(const formats::Observation& seen);

}  // namespace closwright::audit
