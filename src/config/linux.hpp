#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <string_view>
#include <utility>

/// What the targets for Linux switches and for servers share.
namespace closwright::config {

/// How each of their scripts goes on after its first comment.
inline constexpr std::string_view script_preamble = R"(set -euo pipefail

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "$1 is missing. Install $2."
}
)";

/// For a plain word. The kernel keeps 15 characters.
inline bool is_interface_name(std::string_view name) {
  return name.size() <= 15 && name.find('/') == std::string_view::npos &&
         name.find_first_not_of("0123456789") != std::string_view::npos;
}

template <class... Arguments>
void add_line(std::string& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Arguments>(arguments)...);
  text += '\n';
}

}  // namespace closwright::config
