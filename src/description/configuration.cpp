#include "description/declarations.hpp"

namespace closwright::description {

void declare_configuration(Record<Description>& /*record*/) {}

}  // namespace closwright::description
