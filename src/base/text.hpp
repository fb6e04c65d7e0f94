#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace closwright::base {

/// Without leading and trailing white space, no-break and ideographic spaces included.
std::string_view trim(std::string_view text);

std::string lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Control characters and invalid UTF-8 spelled out as \xNN, so that text cannot steer a terminal.
std::string printable(std::string_view text);

/// In single quotes, and cut short if long, for a message.
std::string quote(std::string_view text);

/// "a, b and c". Beyond `most` items: "a, b and 5 more".
std::string join(std::span<const std::string> items, std::string_view last = "and", std::size_t most = 24);

/// 1234567 as "1,234,567".
std::string grouped(std::int64_t number);

/// "1 flow", "2,000 flows", "3 switches".
std::string counted(std::int64_t count, std::string_view noun);

/// The choice that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word, std::span<const std::string> choices);

/// A remedy for a word that is not among `choices`: the nearest one, and the list.
std::string suggest(std::string_view word, std::span<const std::string> choices);

}  // namespace closwright::base
