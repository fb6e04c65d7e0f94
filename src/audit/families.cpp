#include "audit/audit.hpp"
#include "audit/cabling/cabling.hpp"
#include "audit/nccl/nccl.hpp"

namespace closwright::audit {

std::span<const Family> families() {
  static const std::vector<Family> all{
      // One to a line.
      {"cabling", check_cabling},
      {"nccl", check_nccl},
  };
  return all;
}

}  // namespace closwright::audit
