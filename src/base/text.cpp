#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/encoding.hpp"

namespace closwright::base {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  static constexpr std::array<std::string_view, 6> spaces{" ", "\t", "\r", "\n", "\u00a0", "\u3000"};
  const auto plain = [](char c) { return c > ' ' && c < '\x7f'; };
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.empty() || (plain(text.front()) && plain(text.back()))) break;
    for (const std::string_view space : spaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::size_t length = utf8_length(text);
    const bool c1_control = length == 2 && first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0;
    const bool escaped = length == 0 || first < 0x20 || first == 0x7f || c1_control;
    result += escaped ? fmt::format("\\x{:02x}", first) : text.substr(0, length);
    text.remove_prefix(escaped ? 1 : length);
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 80;
  if (text.size() <= longest) return fmt::format("'{}'", text);
  std::size_t end = longest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;
  return fmt::format("'{}…'", text.substr(0, end));
}

std::string join(std::span<const std::string> items, std::string_view last, std::size_t most) {
  std::string result;
  const std::size_t shown = std::min(items.size(), most);
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) result += i + 1 == items.size() ? fmt::format(" {} ", last) : ", ";
    result += items[i];
  }
  if (shown < items.size()) result += fmt::format(" {} {} more", last, items.size() - shown);
  return result;
}

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t at = text.size(); at > sign + 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string counted(std::int64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", grouped(count), noun,
                     noun.ends_with("ch") || noun.ends_with("ss") ? "es" : "s");
}

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> choices) {
  constexpr std::size_t longest = 64;
  const std::string typed = lower(word.substr(0, longest));
  std::optional<std::string> best;
  std::size_t least = 1 + std::max<std::size_t>(1, (typed.size() + 1) / 3);
  for (const std::string& choice : choices) {
    const std::string candidate = lower(choice);
    const bool contained = std::min(typed.size(), candidate.size()) >= 4 &&
                           (candidate.find(typed) != std::string::npos || typed.starts_with(candidate));
    const std::size_t distance = std::min(edit_distance(typed, candidate), contained ? 2 : longest);
    if (distance < least || (contained && !best)) {
      least = distance;
      best = choice;
    }
  }
  return best;
}

std::string suggest(std::string_view word, std::span<const std::string> choices) {
  const std::optional<std::string> guess = nearest(word, choices);
  if (guess && choices.size() == 1) return fmt::format("Did you mean '{}'?", *guess);
  if (guess) return fmt::format("Did you mean '{}'? The choices are {}.", *guess, join(choices));
  return fmt::format("Use {}.", join(choices, "or"));
}

}  // namespace closwright::base
