#include <algorithm>
#include <fstream>

#include "formats/observed/not_text.hpp"

namespace closwright::formats {

namespace fs = std::filesystem;

bool is_sysfs_tree(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& device : fs::directory_iterator(folder, ignored)) {
    for (const fs::directory_entry& port : fs::directory_iterator(device.path() / "ports", ignored)) {
      if (fs::exists(port.path() / "state", ignored)) return true;
    }
  }
  return false;
}

std::string sysfs_text(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> files;
  // In a live tree each device is a link, and the links below it lead all round the machine.
  for (const fs::directory_entry& device : fs::directory_iterator(folder, ignored)) {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(device, fs::directory_options::skip_permission_denied, ignored)) {
      if (entry.is_regular_file(ignored)) files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  std::string text;
  for (const fs::path& file : files) {
    const std::string name = "/sys/class/infiniband/" + file.lexically_relative(folder).string();
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
      if (line.ends_with('\r')) line.pop_back();
      if (!line.empty()) text.append(name).append(":").append(line).append("\n");
    }
  }
  return text;
}

}  // namespace closwright::formats
