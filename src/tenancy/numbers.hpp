#pragma once

#include <string_view>
#include <vector>

#include "description/description.hpp"

/// The ids and traffic classes that are left for a new tenant.
namespace closwright::tenancy {

/// The first free one from that of its name on. Of `freed`, the oldest, and only if there is no other.
/// Throws ValueError if all are taken.
int choose_id(std::string_view name, const description::Description& description,
              const std::vector<int>& freed);

/// The priorities that a floor can have, the best first: no tenant, job or `classes` entry has them.
std::vector<int> free_priorities(const description::Description& description);

}  // namespace closwright::tenancy
