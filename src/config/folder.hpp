#pragma once

#include <filesystem>
#include <vector>

#include "config/run.hpp"

namespace closwright::config {

/// The targets' files, each with its path below the output folder.
std::vector<File> files_of(Configs&& configs);

/// Whether the folder has this very file already.
bool is_saved(const std::filesystem::path& folder, const File& file);

/// Puts all the files into `folder`, or none: if one cannot be written, the folder is left as it was and
/// InputError is thrown. None of `inputs` is replaced by other content. Other files stay, and those among
/// them that lie in a subfolder which this run writes to are reported in `findings`.
void save_folder(const std::filesystem::path& folder, const std::vector<File>& files,
                 const std::vector<std::filesystem::path>& inputs, base::Findings& findings);

}  // namespace closwright::config
