#pragma once

#include <vector>

#include "config/change/change.hpp"

namespace closwright::config {

/// Sorts the edits that lead from one intent to another into steps that are safe to take one after the other.
std::vector<Step> order_edits(const Intent& from, const Intent& to, std::vector<Edit> edits);

/// Findings about addresses and cables that are not where they were.
base::Findings find_moves(const Intent& from, const Intent& to);

}  // namespace closwright::config
