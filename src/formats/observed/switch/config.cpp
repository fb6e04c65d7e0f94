#include "formats/observed/switch/config.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "formats/observed/switch/config_db.hpp"

namespace closwright::formats {
namespace {

using Dialect = SwitchConfig::Dialect;
constexpr std::size_t none = std::string_view::npos;
constexpr std::size_t deepest = 32;

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/// Each of `marks` is a word by itself. Where there are `comments`, one may begin at any word.
std::vector<std::string> words_of(std::string_view text, bool comments, std::string_view marks = {}) {
  std::vector<std::string> words;
  words.reserve(std::min<std::size_t>(std::ranges::count(text, ' ') + 1, 16));
  const auto is_mark = [&](char c) { return !marks.empty() && marks.find(c) != none; };
  for (std::size_t at = 0; at < text.size();) {
    const char first = text[at];
    if (comments && first == '#') break;
    const std::size_t close = first == '"' || first == '\'' ? text.find(first, at + 1) : none;
    std::size_t end = at + 1;
    if (close != none) {
      words.emplace_back(text.substr(at + 1, close - at - 1));
      end = close + 1;
    } else if (!is_blank(first)) {
      while (!is_mark(first) && end < text.size() && !is_blank(text[end]) && !is_mark(text[end])) ++end;
      words.emplace_back(text.substr(at, end - at));
    }
    at = end;
  }
  return words;
}

[[noreturn]] void fail(const Capture& capture, const Line& line, std::string_view cause) {
  throw base::InputError(capture.at(line), cause, "Save the whole config from the switch again.");
}

void parse_commands(const Capture& capture, Statement& root) {
  root.children.reserve(capture.lines.size());
  for (const Line& line : capture.lines) {
    Statement statement{line.number, words_of(line.text, true), {}};
    if (statement.is("sudo")) statement.words.erase(statement.words.begin());
    if (statement.is("nv set *")) statement.words.erase(statement.words.begin(), statement.words.begin() + 2);
    if (!statement.words.empty()) root.children.push_back(std::move(statement));
  }
}

void parse_blocks(const Capture& capture, Dialect dialect, Statement& root) {
  std::vector<std::pair<std::size_t, Statement*>> open;
  bool in_banner = false;
  for (const Line& line : capture.lines) {
    const std::size_t indent = line.text.find_first_not_of(" \t");
    if (in_banner) {
      in_banner = base::trim(line.text) != "EOF";
      continue;
    }
    // Comware indents the commands of the top level that follow a bare '#'.
    if (base::trim(line.text) == "#" && indent == 0 && dialect != Dialect::shell) open.clear();
    if (indent == none || line.text[indent] == '!' || line.text[indent] == '#') continue;
    Statement statement{line.number, words_of(line.text, false), {}};
    if (statement.words.empty() ||
        statement.is_any({"exit", "exit-address-family", "exit-vrf", "exit-vni", "quit", "return", "end"}))
      continue;
    in_banner = dialect == Dialect::eos && indent == 0 && statement.is("banner");
    while (!open.empty() && open.back().first >= indent) open.pop_back();
    if (open.size() > deepest) fail(capture, line, "it is indented too deeply for a switch's config");
    Statement& parent = open.empty() ? root : *open.back().second;
    open.emplace_back(indent, &parent.children.emplace_back(std::move(statement)));
  }
  if (in_banner) fail(capture, capture.lines.back(), "a banner has no EOF");
}

void parse_braces(const Capture& capture, Statement& root) {
  std::vector<Statement*> open{&root};
  Statement current;
  int inline_depth = 0;
  const auto finish = [&] {
    if (!current.words.empty()) open.back()->children.push_back(std::exchange(current, {}));
  };
  for (const Line& line : capture.lines) {
    for (std::string& word : words_of(line.text, true, "{};,()|&")) {
      if (word == "{" && inline_depth == 0 && current.is_any({"table", "chain", "set", "map", "flowtable"})) {
        if (open.size() > deepest) fail(capture, line, "its braces are nested too deeply");
        finish();
        open.push_back(&open.back()->children.back());
      } else if (word == "}" && inline_depth == 0) {
        if (open.size() == 1) fail(capture, line, "this brace closes nothing");
        finish();
        open.pop_back();
      } else if (word == ";" && inline_depth == 0) {
        finish();
      } else {
        inline_depth += static_cast<int>(word == "{") - static_cast<int>(word == "}");
        if (current.words.empty()) current.line = line.number;
        current.words.push_back(std::move(word));
      }
    }
    if (!current.words.empty() && current.words.back() == "\\") {
      current.words.pop_back();
    } else if (inline_depth == 0) {
      finish();
    }
  }
  if (open.size() > 1 || inline_depth > 0) fail(capture, capture.lines.back(), "a brace is never closed");
}

std::string host_of(const SwitchConfig& config) {
  const Statement& root = config.root;
  if (config.dialect == Dialect::sonic) {
    const Statement* table = root.find("DEVICE_METADATA");
    const Statement* own = table != nullptr ? table->find("localhost") : nullptr;
    return own != nullptr ? std::string(own->field("hostname")) : "";
  }
  const auto last = std::find_if(root.children.rbegin(), root.children.rend(), [](const Statement& each) {
    return each.is_any({"hostname *", "sysname *", "system hostname *"});
  });
  return last == root.children.rend() ? "" : last->words.back();
}

void read(const Capture& capture, Observation& seen) {
  auto config = std::make_shared<SwitchConfig>(parse_config(capture, config_dialect(capture).value()));
  seen.kind = std::string(name_of(config->dialect)) + "-config";
  if (!config->host.empty()) seen.device = config->host;
  if (config->dialect == Dialect::sonic) {
    const Statement* ports = config->root.find("PORT");
    seen.figures.emplace_back("ports", ports != nullptr ? ports->children.size() : 0);
  }
  seen.content = std::move(config);
}

}  // namespace

bool Statement::is(std::string_view pattern, std::size_t from) const {
  for (; !pattern.empty(); ++from) {
    if (from >= words.size()) return false;
    const std::string& own = words[from];
    const bool any = pattern.front() == '*';
    const std::size_t size = any ? 1 : own.size();
    if (size > pattern.size() || (size < pattern.size() && pattern[size] != ' ')) return false;
    if (!any && !pattern.starts_with(own)) return false;
    pattern.remove_prefix(std::min(size + 1, pattern.size()));
  }
  return true;
}

bool Statement::is_any(std::initializer_list<std::string_view> patterns, std::size_t from) const {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return is(pattern, from); });
}

bool Statement::has(std::string_view wanted) const { return std::ranges::find(words, wanted) != words.end(); }

std::string_view Statement::after(std::string_view key) const {
  return word(static_cast<std::size_t>(std::ranges::find(words, key) - words.begin()) + 1);
}

const Statement* Statement::find(std::string_view pattern) const {
  const auto found = std::ranges::find_if(children, [&](const Statement& each) { return each.is(pattern); });
  return found == children.end() ? nullptr : &*found;
}

std::string_view Statement::field(std::string_view name) const {
  const Statement* found = find(name);
  return found != nullptr ? found->word(1) : std::string_view();
}

std::string Statement::text() const {
  std::string all;
  for (const std::string& each : words) all.append(all.empty() ? "" : " ").append(each);
  return all;
}

std::string_view name_of(Dialect dialect) {
  constexpr std::array<std::string_view, 8> names{"sonic",  "cumulus", "frr",      "eos",
                                                  "huawei", "h3c",     "nftables", "shell"};
  return names.at(static_cast<std::size_t>(dialect));
}

std::optional<Dialect> config_dialect(const Capture& capture) {
  if (is_config_db(capture)) return Dialect::sonic;
  const auto begins = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(capture.lines, [&](const Line& line) {
      const std::string_view text =
          line.text.substr(std::min(line.text.find_first_not_of(" \t"), line.text.size()));
      return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
    });
  };
  if (begins({"nv set ", "sudo nv set "})) return Dialect::cumulus;
  if (capture.lines.front().text.starts_with("#!") && begins({"ip link set "})) return Dialect::shell;
  if (begins({"table inet ", "table ip ", "table netdev ", "table bridge "})) return Dialect::nftables;
  if (begins({"frr defaults ", "frr version ", "service integrated-vtysh-config"})) return Dialect::frr;
  if (begins({"sysname "})) {
    const bool comware = begins({"port link-mode ", "acl advanced ", "address-family ", "lldp global enable",
                                 "version 7.", "version 9."});
    return comware ? Dialect::h3c : Dialect::huawei;
  }
  if (begins({"service routing protocols model ", "transceiver qsfp default-mode "})) return Dialect::eos;
  // NX-OS looks alike, and turns its features on by name.
  if (begins({"interface Ethernet"}) && begins({"hostname "}) && !begins({"feature ", "version "}))
    return Dialect::eos;
  if (begins({"router bgp "}) && begins({"exit-address-family"}) && !begins({"version "}))
    return Dialect::frr;
  return {};
}

SwitchConfig parse_config(const Capture& capture, Dialect dialect) {
  SwitchConfig config;
  config.dialect = dialect;
  if (dialect == Dialect::sonic) {
    config.root = parse_config_db(capture);
  } else if (dialect == Dialect::cumulus) {
    parse_commands(capture, config.root);
  } else if (dialect == Dialect::nftables) {
    parse_braces(capture, config.root);
  } else {
    parse_blocks(capture, dialect, config.root);
  }
  if (dialect != Dialect::shell) config.host = host_of(config);
  return config;
}

constexpr Reader switch_config_reader{
    "switch-config", [](const Capture& capture) { return config_dialect(capture).has_value(); }, read};

}  // namespace closwright::formats
