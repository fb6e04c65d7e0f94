#include "audit/spelling.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

namespace closwright::audit {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_separator(char c) { return c == '-' || c == '_' || c == ' ' || c == '.' || c == '/'; }

std::string_view take_digits(std::string_view& text) {
  const std::string_view run = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(run.size());
  return run.substr(std::min(run.find_first_not_of('0'), run.size() - 1));
}

std::optional<int> take_number(std::string_view& text) {
  int number = 0;
  if (text.empty() || !is_digit(text[0])) return std::nullopt;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number > 1'000'000) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

std::string written_out(std::string stem) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 19> forms{
      {{"et", "ethernet"},
       {"eth", "ethernet"},
       {"port", ""},
       {"p", ""},
       {"gi", "ge"},
       {"gigabitethernet", "ge"},
       {"te", "10ge"},
       {"xge", "10ge"},
       {"tengigabitethernet", "10ge"},
       {"wge", "25ge"},
       {"twentyfivegige", "25ge"},
       {"fge", "40ge"},
       {"fortygige", "40ge"},
       {"hu", "100ge"},
       {"hge", "100ge"},
       {"hundredgige", "100ge"},
       {"twohundredgige", "200ge"},
       {"fourhundredgige", "400ge"},
       {"eighthundredgige", "800ge"}}};
  std::erase_if(stem, is_separator);
  const auto form = std::ranges::find_if(forms, [&](const auto& pair) { return pair.first == stem; });
  return form == forms.end() ? stem : std::string(form->second);
}

/// Some stems hold digits of their own: 400GE1/0/1, mlx5_3.
std::size_t stem_length(std::string_view name) {
  const std::size_t letters = std::min(name.find_first_not_of(digits), name.size());
  if (letters > 0) return name.substr(letters).starts_with("ge") ? letters + 2 : 0;
  if (const std::size_t bar = name.rfind('_'); bar < name.size() - 1 && is_digit(name[bar + 1]))
    return bar + 1;
  return std::min(name.find_first_of(digits), name.size());
}

}  // namespace

std::string name_key(std::string_view name) {
  const std::string low = base::lower(base::trim(name));
  std::string key;
  for (std::string_view rest = low; !rest.empty();) {
    if (is_digit(rest[0])) {
      if (!key.empty() && is_digit(key.back())) key += '-';
      key += take_digits(rest);
      continue;
    }
    if (!is_separator(rest[0])) key += rest[0];
    rest.remove_prefix(1);
  }
  return key;
}

std::string_view without_domain(std::string_view name) {
  const std::size_t dot = name.find('.');
  if (dot == 0 || name.find_first_not_of("0123456789.") == std::string_view::npos) return name;
  return name.substr(0, dot);
}

PortSpelling spell_port(std::string_view name) {
  const std::string low = base::lower(base::trim(name));
  PortSpelling spelling;
  if (low.empty()) return spelling;
  std::string_view rest = low;
  const std::size_t length = stem_length(rest);
  spelling.stem = written_out(low.substr(0, length));
  rest.remove_prefix(length);
  while (const std::optional<int> number = take_number(rest)) {
    spelling.numbers.push_back(*number);
    if (rest.size() < 2 || rest[0] != '/' || !is_digit(rest[1])) break;
    rest.remove_prefix(1);
  }
  // A SONiC switch has both eth0 and Ethernet0.
  if (low.substr(0, length) == "eth" && spelling.numbers.size() == 1) spelling.stem = "eth";
  if (rest.size() == 2 && is_digit(rest[1]) && (rest[0] == 's' || (rest[0] == ':' && rest[1] != '0'))) {
    spelling.part = rest[1] - (rest[0] == 's' ? '0' : '1');
  } else if (rest.size() == 1 && rest[0] >= 'a' && rest[0] <= 'h') {
    spelling.part = rest[0] - 'a';
  } else {
    spelling.rest = rest;
  }
  return spelling;
}

std::string PortSpelling::key() const {
  std::string text = stem;
  for (const int number : numbers) (text += '/') += std::to_string(number);
  if (part) (text += ':') += std::to_string(*part);
  return text + rest;
}

bool naturally_before(std::string_view a, std::string_view b) {
  const bool plainly = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view x = take_digits(a);
      const std::string_view y = take_digits(b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
      continue;
    }
    if (a[0] != b[0]) return a < b;
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return a.empty() && b.empty() ? plainly : a.empty();
}

}  // namespace closwright::audit
