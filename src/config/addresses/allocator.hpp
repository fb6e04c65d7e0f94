#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/addresses/ledger.hpp"

namespace closwright::config {

/// Equal blocks of addresses, or AS numbers.
struct Pool {
  std::string key;  ///< The description's, for messages.
  base::Location where;
  std::uint32_t first = 0;
  std::uint64_t capacity = 0;  ///< In blocks.
  std::uint64_t block = 1;
  bool numbers = false;
};

struct Request {
  /// Those under which the ledger may have it. More than one share a block: a link's ends, or a tier's
  /// switches.
  std::vector<Holder> holders;
  /// The block that its place in the fabric gives it, whatever the fabric's size.
  std::uint64_t wanted = 0;
};

struct Allocation {
  std::vector<std::uint32_t> starts;  ///< By request.
  bool crowded = false;               ///< Some did not get the block that they wanted.
};

/// What the ledger holds is kept. The others are served in their order, so a later one never moves an earlier
/// one. A row of the ledger that lies outside the pool is an error, unless `lenient`. So is a pool that is
/// too small.
Allocation allocate(const Pool& pool, const std::vector<Request>& requests, Ledger& ledger,
                    bool lenient = false);

}  // namespace closwright::config
