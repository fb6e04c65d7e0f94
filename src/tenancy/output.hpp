#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tenancy/edit.hpp"

/// docs/tenants.md says what each field means.
namespace closwright::tenancy {

/// `file` is how the command that undoes it names the description.
nlohmann::ordered_json to_json(const Edit& edit, const std::filesystem::path& file);
std::string summary(const Edit& edit, bool dry_run);

/// The tenants, the services and what is free. Adds its doubts to `findings`.
nlohmann::ordered_json listing(const description::Description& description, const cluster::Cluster& cluster,
                               base::Findings& findings);
std::string listing_summary(const nlohmann::ordered_json& listing);

}  // namespace closwright::tenancy
