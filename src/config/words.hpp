#pragma once

#include <string>
#include <string_view>

namespace closwright::config {

constexpr bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// With an underscore for each character that is no letter, no digit and not in `kept`. For names that come
/// straight from the description, and for formats that allow less than the intent's names hold.
inline std::string plain_word(std::string_view text, std::string_view kept = ".-") {
  std::string word(text);
  for (char& c : word) {
    if (!is_alphanumeric(c) && kept.find(c) == std::string_view::npos) c = '_';
  }
  return word;
}

}  // namespace closwright::config
