#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace closwright::base {

/// Slurm's notation: "h[01-03,07],login" is h01, h02, h03, h07 and login. A name may hold several ranges.
/// Throws ValueError if the list is malformed or would hold more than `most` names.
std::vector<std::string> expand_hostlist(std::string_view list, std::int64_t most);

/// The reverse, in the same order: runs of names that differ in a final number become a range.
std::string fold_hostlist(std::span<const std::string> names);

}  // namespace closwright::base
