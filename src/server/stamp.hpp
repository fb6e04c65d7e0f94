#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <string>
#include <vector>

#include "monitor/samples.hpp"

namespace closwright::server {

/// It differs once one of the files has changed.
struct Stamp {
  explicit Stamp(const std::vector<std::filesystem::path>& files) {
    for (const std::filesystem::path& file : files) {
      struct stat status = {};
      ::stat(file.c_str(), &status);
      changed = std::max(changed, (status.st_ctim.tv_sec * 1000) + (status.st_ctim.tv_nsec / 1'000'000));
      text += std::to_string(status.st_ino) + " " + std::to_string(status.st_size) + " " +
              std::to_string(status.st_ctim.tv_sec) + " " + std::to_string(status.st_ctim.tv_nsec) + ";";
    }
  }

  std::string text;
  monitor::Millis changed = 0;  ///< The latest change.
};

}  // namespace closwright::server
