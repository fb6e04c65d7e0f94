#include "formats/observed/switch/config_db.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"

namespace closwright::formats {
namespace {

using namespace std::string_view_literals;

/// Counts the lines that the JSON parser has passed.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;  // NOLINT(readability-identifier-naming)
  using reference = char;       // NOLINT(readability-identifier-naming)

  const char* at;
  int* line;

  char operator*() const { return *at; }
  Cursor& operator++() {
    if (*at++ == '\n') ++*line;
    return *this;
  }
  bool operator==(const Cursor& other) const { return at == other.at; }
};

/// Each key becomes a statement, with its plain values as further words.
class Builder {
 public:
  explicit Builder(const Capture& capture) : line(capture.lines.front().number), capture_(capture) {}

  int line;
  Statement root;

  static bool null() { return true; }
  static bool binary(base::Json::binary_t& /*bytes*/) { return true; }
  static bool start_array(std::size_t /*size*/) { return true; }
  static bool end_array() { return true; }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return add(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return add(text); }
  bool string(std::string& value) { return add(value); }

  bool start_object(std::size_t /*size*/) {
    if (open_.size() > 16) fail("it is nested too deeply for a config_db.json");
    open_.push_back(last_);
    return true;
  }

  bool key(std::string& name) {
    last_ = &open_.back()->children.emplace_back();
    last_->line = line;
    last_->words.reserve(2);
    last_->words.push_back(name);
    return true;
  }

  bool end_object() {
    last_ = open_.back();
    open_.pop_back();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& token, const std::exception& /*error*/) {
    fail("the JSON is broken near " + base::quote(token));
  }

 private:
  bool add(const std::string& value) {
    last_->words.push_back(value);
    return true;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw base::InputError({capture_.path.string(), std::min(line, capture_.lines.back().number)}, cause,
                           "Save it again with 'show runningconfiguration all'.");
  }

  const Capture& capture_;
  std::vector<Statement*> open_;
  Statement* last_ = &root;
};

/// Redis has no lists, so it holds "ports@": "a,b". Its dumps wrap the fields in "value".
void unwrap(Statement& entry) {
  for (Statement& field : entry.children) {
    if (field.words.front() != "value" || entry.field("type") != "hash") continue;
    entry.children = std::vector(std::move(field.children));
    break;
  }
  std::erase_if(entry.children, [](const Statement& field) { return field.is("NULL NULL"); });
  for (Statement& field : entry.children) {
    if (!field.words.front().ends_with('@')) continue;
    const std::string values(field.word(1));
    field.words.resize(1);
    field.words.front().pop_back();
    for (const std::string_view value : base::split(values, ',')) field.words.emplace_back(value);
  }
}

}  // namespace

bool is_config_db(const Capture& capture) {
  if (!base::trim(capture.lines.front().text).starts_with('{')) return false;
  constexpr std::array tables{"\"DEVICE_METADATA"sv, "\"PORT"sv,         "\"BUFFER_POOL"sv,
                              "\"BUFFER_PG"sv,       "\"PORT_QOS_MAP"sv, "\"ACL_TABLE"sv,
                              "\"WRED_PROFILE"sv,    "\"INTERFACE"sv,    "\"ACL_RULE"sv};
  return std::ranges::any_of(capture.lines, [&](const Line& line) {
    return std::ranges::any_of(tables, [&](std::string_view table) {
      const std::size_t at = line.text.find(table);
      return at != std::string_view::npos && line.text.substr(at + table.size()).find_first_of("\"|") == 0;
    });
  });
}

Statement parse_config_db(const Capture& capture) {
  const std::string text = capture.text();
  Builder builder(capture);
  base::Json::sax_parse(Cursor{text.data(), &builder.line}, Cursor{text.data() + text.size(), &builder.line},
                        &builder);
  Statement root;
  std::map<std::string, std::size_t> places;
  for (Statement& item : builder.root.children) {
    const std::size_t bar = item.words.front().find('|');
    const auto [place, is_new] = places.emplace(item.words.front().substr(0, bar), root.children.size());
    if (is_new) root.children.push_back({item.line, {place->first}, {}});
    std::vector<Statement>& entries = root.children[place->second].children;
    if (bar == std::string::npos) {
      std::ranges::move(item.children, std::back_inserter(entries));
    } else {
      item.words.front().erase(0, bar + 1);
      entries.push_back(std::move(item));
    }
  }
  for (Statement& table : root.children) std::ranges::for_each(table.children, unwrap);
  return root;
}

}  // namespace closwright::formats
