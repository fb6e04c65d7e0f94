#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace closwright::tenancy {

/// Where a YAML value stands in its text, in bytes.
struct Outline {
  enum class Kind : std::uint8_t { empty, scalar, alias, list, map };

  Kind kind = Kind::empty;
  bool flow = false;  ///< It is written in brackets or braces.
  std::string key;
  std::size_t key_begin = 0;
  std::size_t colon_end = 0;
  std::size_t begin = 0;  ///< After its anchor or tag.
  std::size_t end = 0;
  std::vector<Outline> children;

  [[nodiscard]] const Outline* find(std::string_view name) const;
};

/// `text` must be one valid document, without a byte-order mark.
Outline outline_of(const std::string& text);

/// The first place from `at` on that is neither white space nor a comment.
std::size_t skip_blanks(std::string_view text, std::size_t at);

}  // namespace closwright::tenancy
