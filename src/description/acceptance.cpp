#include "description/declarations.hpp"

namespace closwright::description {

void declare_acceptance(Record<Description>& /*record*/) {}

}  // namespace closwright::description
