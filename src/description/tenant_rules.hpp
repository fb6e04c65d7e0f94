#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "description/description.hpp"
#include "description/tenancy.hpp"
#include "description/value.hpp"

namespace closwright::description {

/// The tenants, then the services.
inline std::span<const Tenant> members_of(const Description& description) {
  return description.tenancy ? description.tenancy->all : std::span<const Tenant>();
}

/// `name`, if it needs no quoting in any config. Throws ValueError if not.
std::string checked_tenant_name(const std::string& name);

/// The id of a tenant that gives none, unless another has it.
int id_from_name(std::string_view name);

/// The id after this one; the first follows the last.
constexpr int next_id(int id) { return id == Tenant::last_id ? Tenant::first_id : id + 1; }

/// 0 is for lossy traffic, 6 for congestion notifications and 7 for control.
constexpr bool is_data_priority(int priority) { return priority >= 1 && priority <= 5; }

/// Checks the rules that span several tenants, and gives each its id.
void settle_tenancy(Tenancy& tenancy, const Value& root);

/// Gives jobs their tenant's priority, and turns floors into the weights of every fabric's `classes`.
void settle_classes(Description& description, const Value& root);

std::set<int> priorities_of(const Job& job);

/// Those that tenants have. One that names none counts with the usual one.
std::set<int> priorities_of_tenants(const Description& description);

[[noreturn]] void fail_member(const Value& root, const Tenant& member, std::string_view key,
                              const std::string& cause, const std::string& remedy);

}  // namespace closwright::description
