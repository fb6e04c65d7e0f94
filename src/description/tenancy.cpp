#include "description/declarations.hpp"

namespace closwright::description {

void declare_tenancy(Record<Description>& /*record*/) {}

}  // namespace closwright::description
