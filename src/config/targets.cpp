#include <algorithm>

#include "config/addresses/ledger.hpp"
#include "config/target.hpp"

namespace closwright::config {

std::span<const Target> targets() {
  static const std::vector<Target> all{
      // One to a line.
      addresses_target(),
  };
  return all;
}

const Target* find_target(std::string_view name) {
  const auto found = std::ranges::find(targets(), name, &Target::name);
  return found == targets().end() ? nullptr : &*found;
}

}  // namespace closwright::config
