#include "formats/observed/terminal.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace closwright::formats {
namespace {

using namespace std::string_view_literals;
constexpr std::size_t none = std::string_view::npos;

/// The position of the last byte of the escape sequence that starts at `at`.
std::size_t end_of_escape(std::string_view text, std::size_t at) {
  if (at + 1 == text.size() || text[at + 1] == '\n') return at;
  const char kind = text[at + 1];
  if (kind == '(' || kind == ')') return at + 2;
  if (kind != '[' && kind != ']') return at + 1;
  for (std::size_t i = at + 2; i < text.size(); ++i) {
    if (text[i] == '\n' || text[i] == '\x1b') return i - 1;
    if (kind == ']' ? text[i] == '\a' : text[i] >= '@') return i;
  }
  return text.size();
}

/// The cells that "ESC [ 42 D" moves the cursor to the left, with which pagers wipe their marks.
std::size_t steps_left(std::string_view escape) {
  if (!escape.starts_with("\x1b[") || !escape.ends_with('D') || escape.size() > 6) return 0;
  std::size_t steps = 0;
  for (const char c : escape.substr(2, escape.size() - 3)) steps = (steps * 10) + (c & 0xf);
  return std::max<std::size_t>(steps, 1);
}

void apply_controls(std::string& text) {
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::size_t back = 0;
    if (text[i] == '\x1b') {
      const std::size_t last = end_of_escape(text, i);
      back = steps_left(std::string_view(text).substr(i, last + 1 - i));
      i = last;
    } else if (text[i] == '\b') {
      back = 1;
    } else if (text[i] != '\a') {
      clean += text[i];
    }
    for (; back > 0 && !clean.empty() && clean.back() != '\n'; --back) clean.pop_back();
  }
  text = std::move(clean);
}

void replace_all(std::string& text, std::string_view mark, std::string_view with) {
  std::size_t at = text.find(mark);
  if (at == none) return;
  std::string clean;
  std::size_t from = 0;
  for (; at != none; at = text.find(mark, from)) {
    clean.append(text, from, at - from).append(with);
    from = at + mark.size();
  }
  text = clean.append(text, from);
}

struct Prompt {
  std::string_view device;
  std::string_view command;
};

std::string_view leading_name(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '-' && c != '_' && c != '.' && c < 0x80;
  });
  return {text.begin(), end};
}

/// "leaf1" of "ssh -l admin leaf1 lldpctl": that is where the output comes from.
std::string_view ssh_target(std::string_view command) {
  if (!command.starts_with("ssh ")) return {};
  bool is_value = false;
  for (const std::string_view word : base::split(command.substr(4), ' ')) {
    if (word.empty() || std::exchange(is_value, false)) continue;
    if (!word.starts_with('-')) return leading_name(word.substr(word.find('@') + 1));
    is_value = word.size() == 2 && "bcDEeFIiJLlmOopRSWw"sv.find(word[1]) != none;
  }
  return {};
}

/// "user@host:~$ ", "[user@host dir]# " and "(env) user@host:mgmt:~$ ".
std::optional<Prompt> shell_prompt(std::string_view text) {
  if (text.starts_with('(') && text.find(") ") != none) text.remove_prefix(text.find(") ") + 2);
  const bool bracket = text.starts_with('[');
  text.remove_prefix(bracket ? 1 : 0);
  const std::size_t user = leading_name(text).size();
  if (user == 0 || !text.substr(user).starts_with('@')) return {};
  const std::string_view host = leading_name(text.substr(user + 1));
  text.remove_prefix(user + 1 + host.size());
  const std::size_t sign = text.find_first_of("$#>");
  if (host.empty() || sign == none) return {};
  const std::string_view place = text.substr(0, sign);
  const bool fits =
      bracket ? place.ends_with(']') : place.empty() || place.starts_with(':') || place.starts_with(" ~");
  if (!fits) return {};
  return Prompt{host, base::trim(text.substr(sign + 1))};
}

bool asks_a_switch(std::string_view command) {
  const std::string_view verb = command.substr(0, command.find(' '));
  const auto shortens = [&](std::string_view word) { return verb.size() >= 2 && word.starts_with(verb); };
  return verb.size() < command.size() &&
         std::ranges::any_of(std::array{"show"sv, "display"sv, "terminal"sv, "screen-length"sv}, shortens);
}

/// "leaf1#", "leaf1(config)#", "leaf1>", "<leaf1>" and "[~leaf1]". As XML and INI look alike, it takes a
/// command that switches know, or the device of the prompt before.
std::optional<Prompt> switch_prompt(std::string_view text, std::string_view known) {
  std::string_view signs = "#>";
  if (text.starts_with('<') || text.starts_with('[')) {
    signs = text.starts_with('<') ? ">" : "]";
    text.remove_prefix(text.starts_with("[~") || text.starts_with("[*") ? 2 : 1);
  }
  const std::string_view host = leading_name(text);
  text.remove_prefix(host.size());
  if (text.starts_with('(') && text.find(')') != none) text.remove_prefix(text.find(')') + 1);
  if (host.empty() || text.empty() || signs.find(text.front()) == none) return {};
  const std::string_view command = base::trim(text.substr(1));
  if (host != known && !asks_a_switch(command)) return {};
  return Prompt{host, command};
}

/// "$ ibstat". "# ibstat" is a comment unless the text begins with a prompt.
std::optional<Prompt> bare_prompt(std::string_view text, bool in_session) {
  if (!text.starts_with("$ ") && !(in_session && text.starts_with("# "))) return {};
  const std::string_view command = base::trim(text.substr(2));
  constexpr std::array tools{"ibstat"sv,    "ibnetdiscover"sv, "iblinkinfo"sv, "ibqueryerrors"sv,
                             "perfquery"sv, "lldpctl"sv,       "lldpcli"sv,    "ethtool"sv,
                             "mlnx_qos"sv,  "show_gids"sv,     "nvidia-smi"sv, "mlxlink"sv,
                             "scontrol"sv,  "sudo"sv};
  if (text.starts_with('#') && std::ranges::count(tools, command.substr(0, command.find(' '))) == 0)
    return {};
  return Prompt{{}, command};
}

}  // namespace

void clean_terminal_text(std::string& text) {
  if (text.find('\x1b') != none || text.find('\b') != none) apply_controls(text);
  replace_all(text, "\u00a0", " ");  // As in text that is pasted from a page.
  for (const auto mark :
       {"  ---- More ----"sv, "---- More ----"sv, " --More-- "sv, "--More--"sv, "---(more)---"sv}) {
    if (text.find(mark.substr(mark.find_first_not_of(" -"))) != none) replace_all(text, mark, "");
  }
}

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back({text.substr(0, end), number});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::vector<Capture> split_at_prompts(const std::filesystem::path& path, std::span<const Line> lines) {
  std::vector<Capture> captures;
  Prompt current;
  std::size_t first = lines.size();  // Of the lines that are not blank.
  std::size_t last = 0;
  bool prompted = false;
  const auto close = [&] {
    if (first == lines.size()) return;
    captures.push_back({path, std::string(current.device), std::string(current.command),
                        lines.subspan(first, last + 1 - first)});
    first = lines.size();
  };
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view text = base::trim(lines[i].text);
    if (text.empty()) continue;
    std::optional<Prompt> prompt = shell_prompt(text);
    if (!prompt) prompt = switch_prompt(text, current.device);
    if (!prompt) prompt = bare_prompt(text, prompted || first == lines.size());
    if (prompt) {
      close();
      current = *prompt;
      if (const std::string_view remote = ssh_target(current.command); !remote.empty())
        current.device = remote;
      prompted = true;
    } else {
      first = std::min(first, i);
      last = i;
    }
  }
  close();
  return captures;
}

}  // namespace closwright::formats
