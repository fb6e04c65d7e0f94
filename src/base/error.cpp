#include "base/error.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace closwright::base {

std::string Location::text() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }

InputError::InputError(const Location& where, std::string_view cause, std::string_view remedy)
    : runtime_error(
          fmt::format("{}: {}\n  {}", printable(where.text()), printable(cause), printable(remedy))) {}

}  // namespace closwright::base
