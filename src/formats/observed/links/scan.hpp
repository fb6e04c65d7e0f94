#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "formats/observed/observation.hpp"

namespace closwright::formats::links {

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return has(text, part); });
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline std::string_view unquoted(std::string_view text) {
  text = base::trim(text);
  return text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2)
                                                                       : text;
}

/// Takes a line apart from the left. White space before each piece is skipped. A piece that is not there
/// is empty or 0, and clears `ok`.
class Scan {
 public:
  explicit Scan(std::string_view text) : rest(text) {}

  bool accept(std::string_view start) {
    skip_space();
    if (!rest.starts_with(start)) return false;
    rest.remove_prefix(start.size());
    return true;
  }

  void expect(std::string_view start) { ok = accept(start) && ok; }

  std::string_view word() {
    skip_space();
    const std::string_view found = rest.substr(0, rest.find_first_of(" \t"));
    rest.remove_prefix(found.size());
    return found;
  }

  /// What stands before `mark`. Both are taken.
  std::string_view until(std::string_view mark) { return cut(rest.find(mark), mark.size()); }
  std::string_view until_last(std::string_view mark) { return cut(rest.rfind(mark), mark.size()); }

  /// Hexadecimal after "0x", whatever the `radix`.
  std::uint64_t number(int radix = 10) {
    if (accept("0x")) radix = 16;
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value, radix);
    ok = ok && error == std::errc();
    rest.remove_prefix(end - rest.data());
    return value;
  }

  /// A LID or a port: 16 bits.
  int small(int radix = 10) {
    const std::uint64_t value = number(radix);
    ok = ok && value <= UINT16_MAX;
    return static_cast<int>(value & UINT16_MAX);
  }

  std::string_view rest;
  bool ok = true;

 private:
  void skip_space() {
    while (!rest.empty() && (rest.front() == ' ' || rest.front() == '\t')) rest.remove_prefix(1);
  }

  std::string_view cut(std::size_t at, std::size_t length) {
    ok = ok && at != std::string_view::npos;
    if (at == std::string_view::npos) return {};
    const std::string_view before = rest.substr(0, at);
    rest.remove_prefix(at + length);
    return before;
  }
};

/// The text as one number, or nothing.
inline std::optional<std::uint64_t> whole_number(std::string_view text, int radix = 10) {
  Scan scan(base::trim(text));
  const std::uint64_t value = scan.number(radix);
  return scan.ok && scan.rest.empty() ? std::optional(value) : std::nullopt;
}

/// ibnetdiscover -s prints one for each step of its sweep.
inline bool is_progress(std::string_view text) { return text.starts_with("DR path "); }

/// Whether one of the first lines fits, trimmed. Progress and warnings may run long, and do not count.
template <class Fits>
bool early(const Capture& capture, const Fits& fits) {
  int left = 200;
  for (const Line& line : capture.lines) {
    const std::string_view text = base::trim(line.text);
    if (text.empty() || is_progress(text) || text.starts_with("ibwarn") || text.starts_with("src/")) continue;
    if (fits(text)) return true;
    if (--left == 0) break;
  }
  return false;
}

/// Gives each line that is not blank to `understand`, trimmed, and notes those that it refuses.
template <class Understand>
void each_line(const Capture& capture, Observation& seen, const Understand& understand) {
  for (const Line& line : capture.lines) {
    const std::string_view text = base::trim(line.text);
    if (!text.empty() && !understand(text, line.number)) seen.skip(line);
  }
}

}  // namespace closwright::formats::links
