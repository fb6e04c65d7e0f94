#include "audit/audit.hpp"
#include "audit/cabling/cabling.hpp"
#include "audit/health/health.hpp"
#include "audit/lossless/lossless.hpp"
#include "audit/nccl/nccl.hpp"

namespace closwright::audit {

std::span<const Family> families() {
  static const std::vector<Family> all{
      // One to a line.
      {"cabling", check_cabling},
      {"nccl", check_nccl},
      {"lossless", check_lossless},
      {"health", check_health},
  };
  return all;
}

}  // namespace closwright::audit
