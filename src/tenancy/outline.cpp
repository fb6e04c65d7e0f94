#include "tenancy/outline.hpp"

#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <optional>
#include <sstream>

namespace closwright::tenancy {
namespace {

using Kind = Outline::Kind;

constexpr std::string_view blanks = " \t\r\n";

/// yaml-cpp says where each value begins. Where it ends is found here.
class Outliner : public YAML::EventHandler {
 public:
  explicit Outliner(std::string_view text) : text_(text) {}

  Outline root;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {
    const std::size_t after = open_.empty() ? 0 : open_.back().reached;
    const std::size_t next = skip_blanks(text_, after);
    for (const std::string_view word : {"~", "null", "Null", "NULL"}) {
      if (text_.substr(next, word_end(next) - next) != word) continue;
      add({.begin = next, .end = next + word.size()});
      return;
    }
    add({.begin = after, .end = after});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    const auto begin = static_cast<std::size_t>(mark.pos);
    add({.kind = Kind::alias, .begin = begin, .end = word_end(begin)});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& value) override {
    const std::size_t begin = after_properties(mark);
    add({.kind = Kind::scalar,
         .key = value,
         .key_begin = static_cast<std::size_t>(mark.pos),
         .begin = begin,
         .end = scalar_end(begin, value)});
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::list, '[', mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::map, '{', mark);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Outline value;
    std::size_t reached = 0;
    std::optional<Outline> key;
  };

  [[nodiscard]] char at(std::size_t place) const { return place < text_.size() ? text_[place] : '\0'; }

  [[nodiscard]] std::size_t word_end(std::size_t from) const {
    return std::min(text_.size(), text_.find_first_of(" \t\r\n,]}", from));
  }

  [[nodiscard]] std::size_t after_properties(const YAML::Mark& mark) const {
    auto place = static_cast<std::size_t>(mark.pos);
    while (at(place) == '&' || at(place) == '!') place = skip_blanks(text_, word_end(place));
    return place;
  }

  [[nodiscard]] std::size_t scalar_end(std::size_t place, std::string_view value) const {
    const char first = at(place);
    if (first == '"' || first == '\'') {
      for (++place; place < text_.size(); ++place) {
        const bool escapes = first == '"' ? at(place) == '\\' : at(place) == first && at(place + 1) == first;
        if (!escapes && at(place) == first) return place + 1;
        if (escapes) ++place;
      }
      return text_.size();
    }
    if (first == '|' || first == '>') place = std::min(text_.size(), text_.find('\n', place));
    // Without quotes, only white space differs between a value and its text.
    for (const char c : value) {
      if (blanks.find(c) == std::string_view::npos)
        place = std::min(text_.size() - 1, text_.find(c, place)) + 1;
    }
    return place;
  }

  void open(Kind kind, char bracket, const YAML::Mark& mark) {
    const std::size_t begin = after_properties(mark);
    const bool flow = at(begin) == bracket;
    open_.push_back({{.kind = kind, .flow = flow, .begin = begin}, begin + (flow ? 1 : 0)});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    done.value.end = done.reached;
    if (done.value.flow) {
      std::size_t place = skip_blanks(text_, done.reached);
      if (at(place) == ',') place = skip_blanks(text_, place + 1);
      done.value.end = std::min(text_.size(), place + 1);
    }
    add(std::move(done.value));
  }

  void add(Outline value) {
    if (open_.empty()) {
      if (value.kind != Kind::empty) root = std::move(value);
      return;
    }
    Open& parent = open_.back();
    parent.reached = value.end;
    if (parent.value.kind == Kind::map && !parent.key) {
      if (const std::size_t colon = skip_blanks(text_, value.end); at(colon) == ':')
        parent.reached = colon + 1;
      value.colon_end = parent.reached;
      parent.key = std::move(value);
      return;
    }
    if (parent.key) {
      value.key = parent.key->key;
      value.key_begin = parent.key->key_begin;
      value.colon_end = parent.key->colon_end;
      parent.key.reset();
    }
    parent.value.children.push_back(std::move(value));
  }

  std::string_view text_;
  std::vector<Open> open_;
};

}  // namespace

const Outline* Outline::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Outline::key);
  return found == children.end() ? nullptr : &*found;
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  at = text.find_first_not_of(blanks, at);
  while (at < text.size() && text[at] == '#') at = text.find_first_not_of(blanks, text.find('\n', at));
  return std::min(at, text.size());
}

Outline outline_of(const std::string& text) {
  Outliner outliner(text);
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  parser.HandleNextDocument(outliner);
  return std::move(outliner.root);
}

}  // namespace closwright::tenancy
