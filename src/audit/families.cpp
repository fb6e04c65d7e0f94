#include "audit/audit.hpp"
#include "audit/cabling/cabling.hpp"

namespace closwright::audit {

std::span<const Family> families() {
  static const std::vector<Family> all{
      // One to a line.
      {"cabling", check_cabling},
  };
  return all;
}

}  // namespace closwright::audit
