#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// What is not a text file is turned into text, so that every reader reads lines.
namespace closwright::formats {

/// Whether the folder stands for /sys/class/infiniband: it holds DEVICE/ports/NUMBER/state.
bool is_sysfs_tree(const std::filesystem::path& folder);

/// The tree as `grep -r .` prints it: "/sys/class/infiniband/mlx5_0/ports/1/state:4: ACTIVE".
std::string sysfs_text(const std::filesystem::path& folder);

struct Worksheet {
  std::string name;
  std::string text;  ///< A line for each row, with tabs between the cells.
};

/// The sheets of an XLSX file; none if it is something else. Throws InputError if it is damaged.
std::vector<Worksheet> worksheets(const std::filesystem::path& path);

}  // namespace closwright::formats
