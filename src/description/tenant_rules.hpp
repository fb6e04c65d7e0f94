#pragma once

#include <string>
#include <string_view>

#include "description/description.hpp"
#include "description/tenancy.hpp"
#include "description/value.hpp"

namespace closwright::description {

/// `name`, if it needs no quoting in any config. Throws ValueError if not.
std::string checked_tenant_name(const std::string& name);

/// The id of a tenant that gives none, unless another has it.
int id_from_name(std::string_view name);

/// The id after this one; the first follows the last.
constexpr int next_id(int id) { return id == Tenant::last_id ? Tenant::first_id : id + 1; }

/// 0 is for lossy traffic, 6 for congestion notifications and 7 for control.
constexpr bool is_data_priority(int priority) { return priority >= 1 && priority <= 5; }

/// Checks the rules that span several tenants, and gives each its id.
void settle_tenancy(Tenancy& tenancy, Description& description, const Value& root);

}  // namespace closwright::description
