#include "config/cli/tree.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace closwright::config::cli {
namespace {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.find_first_not_of(' ', word.size()), text.size()));
  return word;
}

struct Match {
  std::string words;
  std::vector<std::string_view> stars;
};

std::optional<Match> match(std::string_view pattern, std::string_view line) {
  if (line.empty() || (pattern.front() != '*' && pattern.front() != line.front())) return {};
  Match found;
  while (!pattern.empty()) {
    const std::string_view wanted = take_word(pattern);
    const std::string_view word = take_word(line);
    if (wanted.ends_with('*')) {
      if (word.empty() || !word.starts_with(wanted.substr(0, wanted.size() - 1))) return {};
      found.stars.push_back(word);
    } else if (word != wanted) {
      return {};
    }
    if (!found.words.empty()) found.words += ' ';
    found.words += word;
  }
  return found;
}

std::string fill(std::string_view form, std::string_view line, const Match& found) {
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at) {
    if (form[at] != '$') {
      text += form[at];
      continue;
    }
    const auto index = static_cast<std::size_t>(form.at(++at) - '0');
    text += index == 0 ? line : found.stars.at(index - 1);
  }
  return text;
}

bool only_leaves(std::string_view line, const Syntax& syntax) {
  return line == syntax.exit || line == "end" || line == "return" || line == "commit" ||
         line == "exit-address-family" || line == "exit-vrf" || line == "exit-vni";
}

/// A config copied from a terminal lies between two prompts: "<leaf1>display ..." or "leaf1#show ...".
bool is_prompt(std::string_view line) {
  const std::string_view word = take_word(line);
  return word.starts_with('<') || word.starts_with('[') || word.find('#') != std::string_view::npos;
}

/// What ends a command whose text runs over several lines; empty for any other command.
std::string_view terminator_of(std::string_view line) {
  if (line == "banner login" || line == "banner motd") return "EOF";
  if (!line.starts_with("header ")) return {};
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    if (word == "file") return {};
    if (word != "header" && word != "login" && word != "shell" && word != "motd" && word != "legal" &&
        word != "incoming" && word != "information") {
      const std::string_view mark = word.substr(0, 1);
      const bool closed = line.empty() ? word.size() > 1 && word.ends_with(mark) : line.ends_with(mark);
      return closed ? std::string_view{} : mark;
    }
  }
  return {};
}

void print_block(std::string& text, const Block& block, const Syntax& syntax, std::size_t depth) {
  const std::size_t indent = depth * static_cast<std::size_t>(syntax.indent);
  text.append(indent, ' ').append(block.line) += '\n';
  for (const Block& child : block.children) print_block(text, child, syntax, depth + 1);
  if (syntax.closes && !block.children.empty()) text.append(indent, ' ').append(syntax.exit) += '\n';
}

}  // namespace

Meaning meaning_of(std::string_view line, std::string_view parent, const Syntax& syntax) {
  std::string_view plain = line;
  const bool negated = take_word(plain) == syntax.negation;
  if (!negated) plain = line;
  const auto undo = [&](std::string_view words) {
    return negated ? std::string(plain) : std::string(syntax.negation).append(" ").append(words);
  };
  for (const Command& command : syntax.commands) {
    if (command.within.empty() != parent.empty() || !parent.starts_with(command.within)) continue;
    const std::optional<Match> found = match(command.pattern, plain);
    if (!found) continue;
    return {found->words, command.role, std::string(found->stars.empty() ? "" : found->stars.front()),
            negated || command.undo.empty() ? undo(found->words) : fill(command.undo, line, *found),
            fill(command.wipes, line, *found)};
  }
  return {std::string(plain), Role::setting, "", undo(plain), ""};
}

Block parse(std::string_view text, const Syntax& syntax, const std::string& file) {
  // No dialect nests nearly so deep, and the functions on trees recurse.
  constexpr std::size_t deepest = 16;
  Block config;
  std::vector<std::pair<std::size_t, Block*>> open;
  std::unordered_map<std::string_view, std::size_t> tops;
  std::string_view terminator;
  int number = 0;
  int last_top = 0;
  for (std::string_view raw : base::split(text, '\n')) {
    ++number;
    if (raw.ends_with('\r')) raw.remove_suffix(1);
    const std::string_view line = base::trim(raw);
    if (!terminator.empty()) {
      open.back().second->line.append("\n").append(raw);
      if (line.ends_with(terminator)) terminator = {};
      continue;
    }
    // Comware indents the commands of the system view, and ends each block with a bare mark.
    if (raw.starts_with('#') && line.size() == 1) open.clear();
    if (line.empty() || line.front() == '!' || line.front() == '#' || only_leaves(line, syntax)) continue;
    if (is_prompt(line)) continue;

    const std::size_t indent = raw.find_first_not_of(" \t");
    while (!open.empty() && (open.back().first >= indent || open.size() == deepest)) open.pop_back();
    if (!open.empty()) {
      open.emplace_back(indent, &open.back().second->add(std::string(line)));
      continue;
    }
    const auto [entry, is_new] = tops.try_emplace(line, config.children.size());
    if (is_new) config.add(std::string(line));
    open.emplace_back(indent, &config.children[entry->second]);
    terminator = terminator_of(line);
    last_top = number;
  }
  if (!terminator.empty()) {
    throw base::InputError({file, last_top},
                           "this banner has no end, so it would swallow the commands after it",
                           "End it with " + base::quote(terminator) + ".");
  }
  return config;
}

std::string print(const Block& config, const Syntax& syntax, std::string_view header) {
  std::string text;
  for (const std::string_view line : base::split(header, '\n'))
    text.append(1, syntax.comment).append(" ").append(line) += '\n';
  bool apart = true;
  for (const Block& block : config.children) {
    if (apart || !block.children.empty()) text.append(1, syntax.comment) += '\n';
    print_block(text, block, syntax, 0);
    apart = !block.children.empty();
  }
  text.append(1, syntax.comment) += '\n';
  if (!syntax.end.empty()) text.append(syntax.end) += '\n';
  return text;
}

}  // namespace closwright::config::cli
