#include "formats/observed/switch/config_db.hpp"

#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace closwright::formats {
namespace {

using namespace std::string_view_literals;

/// Each key becomes a statement, with its plain values as further words. Numbers come as their text.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  explicit Builder(const Capture& capture)
      : capture_(capture),
        text_(capture.text()),
        stream_(text_.c_str()),
        line_(capture.lines.front().number) {}

  Statement read() && {
    constexpr unsigned flags =
        unsigned{rapidjson::kParseIterativeFlag} | unsigned{rapidjson::kParseNumbersAsStringsFlag};
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream_, *this);
    if (result.IsError()) {
      const std::string_view rest = std::string_view(text_).substr(std::min(result.Offset(), text_.size()));
      count_lines(text_.size() - rest.size());
      fail(rest.empty() ? "the JSON is broken off"
                        : "the JSON is broken near " + base::quote(rest.substr(0, rest.find('\n'))));
    }
    return std::move(root_);
  }

  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): RapidJSON's
  // names.
  bool Bool(bool value) { return add(value ? "true" : "false"); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) { return add({text, size}); }

  bool StartObject() {
    if (open_.size() > 16) fail("it is nested too deeply for a config_db.json");
    // The entries of a table mostly have the same fields.
    last_->children.reserve(open_.size() == 2 ? fields_ : 0);
    open_.push_back(last_);
    return true;
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    count_lines(stream_.Tell());
    last_ = &open_.back()->children.emplace_back();
    last_->line = line_;
    last_->words.reserve(2);
    return add({text, size});
  }

  bool EndObject(rapidjson::SizeType /*members*/) {
    last_ = open_.back();
    open_.pop_back();
    fields_ = open_.size() == 2 ? last_->children.size() : 0;
    return true;
  }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

 private:
  bool add(std::string_view word) {
    last_->words.emplace_back(word);
    return true;
  }

  void count_lines(std::size_t end) {
    for (; counted_ < end; ++counted_) line_ += text_[counted_] == '\n' ? 1 : 0;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw base::InputError({capture_.path.string(), std::min(line_, capture_.lines.back().number)}, cause,
                           "Save it again with 'show runningconfiguration all'.");
  }

  const Capture& capture_;
  std::string text_;
  rapidjson::StringStream stream_;
  int line_;
  std::size_t counted_ = 0;
  std::size_t fields_ = 0;
  Statement root_;
  std::vector<Statement*> open_;
  Statement* last_ = &root_;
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
  Statement items = Builder(capture).read();
  Statement root;
  std::map<std::string, std::size_t> places;
  for (Statement& item : items.children) {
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
