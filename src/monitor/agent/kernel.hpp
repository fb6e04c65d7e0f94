#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "monitor/agent/descriptor.hpp"

namespace closwright::monitor {

/// A file of sysfs, which stays open between reads.
class Attribute {
 public:
  explicit Attribute(std::filesystem::path path) : path_(std::move(path)) {}

  /// Its first line, until the next call. Empty if it cannot be read.
  std::string_view text();

  /// None for "N/A" and the like.
  std::optional<std::uint64_t> number();

  /// Lets go of a file that the path no longer leads to. One that was removed is noticed without this.
  void follow();

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::array<char, 64> buffer_{};
};

using Statistics = std::vector<std::pair<std::string, std::uint64_t>>;

/// What `ethtool -S` shows; it needs no privileges. Empty if the interface has none.
Statistics ethtool_statistics(const std::string& interface);

}  // namespace closwright::monitor
