#include "formats/observed/host/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace closwright::formats::host {

Words words_of(std::string_view text) {
  constexpr std::string_view space = " \t\r";
  Words words;
  for (std::size_t at = text.find_first_not_of(space); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(space, at);
    const std::string_view word = base::trim(text.substr(at, end - at));
    if (!word.empty()) words.push_back(word);
    at = text.find_first_not_of(space, end);
  }
  return words;
}

std::optional<double> number_of(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> count_of(std::string_view text) {
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, hex ? 16 : 10);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<int> index_of(std::string_view text) {
  const std::optional<std::uint64_t> value = count_of(text);
  if (!value || *value > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*value);
}

std::optional<double> leading_number(std::string_view text) {
  text = base::trim(text);
  return number_of(text.substr(0, text.find_first_of(" \t[")));
}

Field field_of(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {};
  return {base::trim(text.substr(0, colon)), base::trim(text.substr(colon + 1))};
}

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view{} : text.substr(at + mark.size());
}

bool any_line_has(const Capture& capture, std::string_view part) {
  return std::ranges::any_of(capture.lines, [&](const Line& line) { return has(line.text, part); });
}

bool is_blank(std::string_view text) {
  return base::trim(text).find_first_not_of(" \t-=*#.`") == std::string_view::npos;
}

std::string subject_of(const Capture& capture, const Words& options) {
  const Words words = words_of(capture.command);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (std::ranges::count(options, words[i]) > 0) return std::string(words[i + 1]);
  }
  const std::string stem = capture.path.stem().string();
  for (const std::string_view tool : {"ethtool-S.", "ethtool-m.", "mlnx_qos.", "mlxlink."}) {
    if (stem.starts_with(tool)) return stem.substr(tool.size());
  }
  return {};
}

}  // namespace closwright::formats::host
