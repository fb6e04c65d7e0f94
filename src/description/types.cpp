#include "description/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/ipv4.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace closwright::description::types {
namespace {

using Kind = Shape::Kind;

template <class Parser>
auto scalar(Kind kind, const std::string& label, const char* expected, Parser parser) {
  using T = decltype(parser(std::string()));
  return Type<T>{
      [expected, parser = std::move(parser)](const Value& value) { return parsed(value, expected, parser); },
      {kind, label}};
}

std::string checked_name(const std::string& text) {
  if (base::trim(text).empty() || std::ssize(text) > base::limits::name_bytes ||
      base::printable(text) != text) {
    throw base::ValueError(base::quote(text) + " cannot be a name",
                           fmt::format("Use 1 to {} bytes of text on one line.", base::limits::name_bytes));
  }
  return text;
}

}  // namespace

Type<std::string> text() {
  return scalar(Kind::text, "text", "text", [](const std::string& text) { return text; });
}

Type<std::string> name() { return scalar(Kind::text, "name", "a name", checked_name); }

Type<std::filesystem::path> file() {
  return {[](const Value& value) {
            const std::filesystem::path path = value.reading.folder / value.scalar("the path of a file");
            std::error_code ignored;
            const bool there =
                std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
            if (!there && !value.reading.is_unwritten(path)) {
              value.fail(fmt::format("there is no file '{}'", path.string()),
                         "Give the path relative to the description's folder.");
            }
            return value.reading.files.emplace_back(path);
          },
          {Kind::text, "path"}};
}

Type<bool> boolean() {
  return scalar(Kind::boolean, "`true` or `false`", "true or false", [](const std::string& text) {
    const std::string typed = base::lower(text);
    if (typed == "true" || typed == "yes" || typed == "on") return true;
    if (typed == "false" || typed == "no" || typed == "off") return false;
    throw base::ValueError(base::quote(text) + " is neither true nor false", "Write true or false.");
  });
}

Type<std::int64_t> large_integer(std::int64_t least, std::int64_t most) {
  constexpr std::int64_t worth_stating = 1'000'000'000;
  const std::string label = most > worth_stating
                                ? "whole number"
                                : fmt::format("{} to {}", base::grouped(least), base::grouped(most));
  return scalar(Kind::integer, label, "a whole number",
                [=](const std::string& text) { return base::parse_integer(text, least, most); });
}

Type<int> integer(int least, int most) {
  const Type<std::int64_t> wide = large_integer(least, most);
  return {[read = wide.read](const Value& value) { return static_cast<int>(read(value)); }, wide.shape};
}

Type<double> number(double least, double most) {
  return scalar(Kind::number, fmt::format("number, {:g} to {:g}", least, most), "a number",
                [=](const std::string& text) { return base::parse_number(text, least, most); });
}

Type<base::Bytes> size(base::Bytes least, base::Bytes most) {
  return scalar(Kind::quantity, "size", "a size",
                [=](const std::string& text) { return base::parse_size(text, least, most); });
}

Type<base::Rate> rate(base::Rate least) {
  return scalar(Kind::quantity, "rate", "a rate",
                [=](const std::string& text) { return base::parse_rate(text, least); });
}

Type<base::Time> time(base::Time least, base::Time most) {
  return scalar(Kind::quantity, "time", "a time",
                [=](const std::string& text) { return base::parse_time(text, least, most); });
}

Type<base::Length> length() { return scalar(Kind::quantity, "length", "a length", base::parse_length); }

Type<std::vector<std::string>> hostlist() {
  return scalar(Kind::text, "host list", "names in quotes, such as \"h[01-16]\"",
                [](const std::string& text) {
                  std::vector<std::string> names = base::expand_hostlist(text, base::limits::gpus);
                  std::ranges::for_each(names, checked_name);
                  return names;
                });
}

Type<std::uint32_t> ipv4_address() {
  return scalar(Kind::text, "IPv4 address", "an IPv4 address", [](const std::string& text) {
    if (const std::optional<base::Ipv4> address = base::parse_ipv4(text)) return *address;
    throw base::ValueError(base::quote(text) + " is not an IPv4 address", "Write it as 10.0.0.1.");
  });
}

Type<std::size_t> word(const std::vector<std::string>& words) {
  Type<std::size_t> type = scalar(Kind::choice, "", "a word", [=](const std::string& text) {
    const auto found = std::ranges::find(words, base::lower(text));
    if (found == words.end())
      throw base::ValueError(base::quote(text) + " is not known", base::suggest(text, words));
    return static_cast<std::size_t>(found - words.begin());
  });
  type.shape.choices = words;
  return type;
}

}  // namespace closwright::description::types
