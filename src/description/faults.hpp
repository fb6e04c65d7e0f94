#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"

namespace closwright::description {

struct Fault {
  enum class Kind : std::uint8_t { link_degrade, slow_gpu };

  base::Location where;
  Kind kind = Kind::link_degrade;
  base::Time at{};
  base::Time until = base::never;
  std::optional<int> gpu;
  std::vector<std::string> link;  ///< The names of its two devices.
  std::optional<std::string> switch_name;
  base::Rate speed;
  double factor = 1;
};

}  // namespace closwright::description
