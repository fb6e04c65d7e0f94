#include "audit/audit.hpp"

namespace closwright::audit {

std::span<const Family> families() {
  static const std::vector<Family> all{
      // One to a line.
  };
  return all;
}

}  // namespace closwright::audit
