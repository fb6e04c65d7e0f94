#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/finding.hpp"

namespace closwright::importer {

struct Import {
  std::string kind;     ///< The outside format, such as "ns-3".
  std::string summary;  ///< What was read, in a line.
  std::vector<base::OutputFile>
      files;                ///< The description first, then its side files. Nothing is written yet.
  base::Findings findings;  ///< Everything in the input that the description does not carry over.
};

/// Turns another tool's files into a description that is to be saved at `out`.
Import import_files(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out);

}  // namespace closwright::importer
