#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "config/change/change.hpp"
#include "tenancy/edit.hpp"

namespace closwright::config {

struct TenantOptions {
  std::string user;           ///< For the log.
  std::filesystem::path out;  ///< Where the change of configs is written, if anywhere.
  bool dry_run = false;       ///< The description and its log stay as they are.
};

struct TenantChange {
  tenancy::Edit edit;
  std::filesystem::path file;
  std::filesystem::path log;
  TenantOptions options;
  std::optional<Change> configs;  ///< Absent if the description gives no configs; a finding says why.
};

/// Edits a description in place under its lock, logs that, and works out what changes on the devices.
/// Throws InputError, and has then changed neither the description nor its log.
TenantChange change_tenant(const std::filesystem::path& file, const tenancy::Request& request,
                           const TenantOptions& options);

nlohmann::ordered_json to_json(const TenantChange& change);
std::string summary(const TenantChange& change);

}  // namespace closwright::config
