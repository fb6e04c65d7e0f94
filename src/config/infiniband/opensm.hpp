#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/infiniband/subnets.hpp"

namespace closwright::config::infiniband {

inline constexpr const char* heading = "# Written by closwright.\n";

/// The settings and side files of one subnet manager, as they are gathered.
struct Manager {
  const Subnet& subnet;
  Output& output;
  std::vector<std::pair<std::string, std::string>> settings;
  bool engine_owns_levels = false;  ///< The routing engine needs the service levels to avoid deadlock.

  void set(std::string key, std::string value) { settings.emplace_back(std::move(key), std::move(value)); }

  /// Writes a file into the subnet's folder, and names it under `key`.
  void attach(std::string key, const std::string& name, const std::string& content) {
    const std::string path = subnet.folder + '/' + name;
    output.files.push_back({path, "", heading + content});
    set(std::move(key), "/etc/opensm/" + path);
  }
};

/// Picks the routing engines, and writes the files that they need.
void add_routing(Manager& manager);

/// The text of partitions.conf.
std::string partitions_of(const Manager& manager);

/// A script that disables the subnet's drained links.
File drain_script(const Subnet& subnet, Output& output);

/// For two such scripts, the second with the links enabled again that only the first drains.
std::optional<File> change_drains(const File& from, const File& to);

Target opensm_target();

}  // namespace closwright::config::infiniband
