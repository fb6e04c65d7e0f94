#pragma once

#include <filesystem>

#include "base/finding.hpp"
#include "description/node.hpp"

namespace closwright::description {

/// A Hugging Face config.json as the keys of a model, each at the line that it came from.
Node read_hugging_face(const std::filesystem::path& path, base::Findings& findings);

}  // namespace closwright::description
