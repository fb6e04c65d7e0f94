#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/observed/observation.hpp"

/// What the readers of servers' files share.
namespace closwright::formats::host {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view text);

/// Of the whole text. Neither infinite nor NaN.
std::optional<double> number_of(std::string_view text);

/// Of the whole text: decimal, or hexadecimal after 0x.
std::optional<std::uint64_t> count_of(std::string_view text);

/// The same where it fits an int.
std::optional<int> index_of(std::string_view text);

/// Of the first word, as in "41.00 degrees C".
std::optional<double> leading_number(std::string_view text);

struct Field {
  std::string_view key;
  std::string_view value;
};

/// "key : value", split at the first colon. Both are empty without one.
Field field_of(std::string_view text);

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// What follows `mark`; empty without it.
std::string_view after(std::string_view text, std::string_view mark);

bool any_line_has(const Capture& capture, std::string_view part);

/// Empty, or a rule of dashes, stars or the like.
bool is_blank(std::string_view text);

/// The word after one of `options` in the capture's command, or else the middle of a file name such as
/// "ethtool-S.eth0.txt". Empty if neither tells.
std::string subject_of(const Capture& capture, const Words& options);

}  // namespace closwright::formats::host
