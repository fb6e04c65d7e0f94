#pragma once

#include <exception>
#include <string>

namespace closwright::base {

/// Of an InputError, the place and cause without the remedy.
inline std::string first_line(const std::exception& error) {
  const std::string text = error.what();
  return text.substr(0, text.find('\n'));
}

}  // namespace closwright::base
