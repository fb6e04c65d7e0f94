#pragma once

#include "config/intent.hpp"
#include "tenancy/verify/verify.hpp"

namespace closwright::config {

/// It points into the intent. Throws InputError without tenants, or for too many servers.
tenancy::verify::Site site_to_verify(const Intent& intent);

/// The configs that `config` would write, as read back. An empty `dialect` is each fabric's own.
std::vector<formats::Observation> own_configs(const Intent& intent, const std::string& dialect,
                                              base::Findings& findings);

}  // namespace closwright::config
