#pragma once

#include <string>
#include <vector>

#include "config/target.hpp"

namespace closwright::config {

/// The files of one target.
struct Written {
  const Target* target = nullptr;
  std::vector<File> files;
};

struct Configs {
  std::vector<Written> targets;
  base::Findings findings;  ///< The intent's, and the targets'.
};

/// Runs the named targets on every fabric that they suit. Without names: each fabric's own dialect, and every
/// target that is no dialect. Throws InputError for a name that is not known, or that suits no fabric.
Configs write_configs(const Intent& intent, const std::vector<std::string>& names = {});

std::vector<std::string> target_names();

/// Below the output folder.
inline std::string path_of(const Target& target, const File& file) {
  return std::string(target.name) + '/' + file.path;
}

}  // namespace closwright::config
