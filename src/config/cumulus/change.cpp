#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/text.hpp"
#include "config/cumulus/commands.hpp"

namespace closwright::config::cumulus {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view verb = "nv set ";

/// As a shell cuts them, with their quotes left on. Each is a view into `text`.
Words words_of(std::string_view text) {
  Words words;
  char quote = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (quote == 0 && (text[i] == ' ' || text[i] == '\t'))) {
      if (i > start) words.push_back(text.substr(start, i - start));
      start = i + 1;
    } else if (text[i] == '\\' && quote != '\'' && i + 1 < text.size()) {
      ++i;
    } else if (text[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[i] == '\'' || text[i] == '"')) {
      quote = text[i];
    }
  }
  return quote == 0 ? words : Words();
}

std::string_view up_to(std::string_view path, std::string_view word) {
  return path.substr(0, word.data() + word.size() - path.data());
}

Words paths_in(std::string_view text) {
  Words paths;
  for (const std::string_view line : base::split(text, '\n')) {
    if (line.starts_with(verb)) paths.push_back(line.substr(verb.size()));
  }
  return paths;
}

/// Whether word `i` names an object, or one of several values, and not the one value of a setting.
bool is_member(const Words& words, std::size_t i) {
  constexpr std::array<std::string_view, 10> kinds{
      "acl",          "rule", "neighbor",      "network", "aggregate-route",
      "route-target", "list", "traffic-class", "server",  "user"};
  if (i == 0) return false;
  const std::string_view kind = words[i - 1];
  if (i == 1) return kind == "interface" || kind == "vrf" || kind == "acl";
  if (i == 2 && words[0] == "qos") return kind == "pfc" || kind == "congestion-control";
  if (i == 3 && words[1] == "policy") return true;
  if (kind == "switch-priority") return words[1] == "pfc";
  if (kind == "traffic-class") return i + 1 < words.size();
  if (kind == "address") return words[0] == "interface";
  return std::ranges::count(kinds, kind) > 0;
}

/// "swp1-3,7" as its four names. Anything else stays whole.
std::vector<std::string> expand(std::string_view list) {
  if (list.find("swp") == std::string_view::npos) return {std::string(list)};
  constexpr std::string_view digits = "0123456789";
  std::vector<std::string> names;
  std::string_view stem;
  for (const std::string_view item : base::split(list, ',')) {
    const std::size_t dash = item.find('-');
    const std::string_view head = item.substr(0, dash);
    const std::size_t number = head.find_last_not_of(digits) + 1;
    if (number > 0) stem = head.substr(0, number);
    const std::optional<int> first = small_number(head.substr(number));
    const std::optional<int> last =
        dash == std::string_view::npos ? first : small_number(item.substr(dash + 1));
    constexpr int most = 512;
    if (!first || !last || *last < *first || *last > most || !stem.starts_with("swp")) {
      names.push_back(std::string(number == 0 ? stem : "") + std::string(item));
      continue;
    }
    for (int i = *first; i <= *last; ++i) names.push_back(fmt::format("{}{}", stem, i));
  }
  return names;
}

/// One for each interface and setting.
std::vector<std::string> read_base(const Base& base) {
  std::vector<std::string> paths;
  int number = 0;
  for (const std::string_view raw : base::split(base.text, '\n')) {
    ++number;
    const std::string_view line = base::trim(raw);
    if (line.empty() || line.starts_with('#') || line == "nv config apply" || line == "nv config save")
      continue;
    const Words words = words_of(line);
    if (words.size() < 4 || words[0] != "nv" || words[1] != "set") {
      throw base::InputError(
          {base.file, number}, base::quote(line) + " is no whole `nv set` command",
          "Name the output of `nv config show -o commands`, with each command on one line.");
    }
    std::string rest;
    for (std::size_t i = 4; i < words.size(); ++i) rest.append(" ").append(words[i]);
    for (const std::string& name :
         words[2] == "interface" ? expand(words[3]) : std::vector{std::string(words[3])})
      paths.push_back(fmt::format("{} {}{}", words[2], name, rest));
  }
  return paths;
}

/// What a command decides alone: all but its value. A port has one address, and an ACL is one whole.
std::string_view setting_of(std::string_view path) {
  const Words words = words_of(path);
  if (words[0] == "acl") return up_to(path, words[1]);
  const std::size_t last = words.size() - 1;
  const bool port_address = words[0] == "interface" && words[1] != "lo" && words[last - 1] == "address";
  return is_member(words, last) && !port_address ? path : up_to(path, words[last - 1]);
}

}  // namespace

std::string kept_of(const Fitting& fit, const Base& base, const std::string& ours) {
  const Words planned = paths_in(ours);
  const std::unordered_set<std::string_view> same(planned.begin(), planned.end());
  std::unordered_set<std::string_view> settings;
  for (const std::string_view path : planned) settings.insert(setting_of(path));
  std::string kept;
  std::vector<std::string> replaced;
  for (const std::string& path : read_base(base)) {
    if (same.contains(path)) continue;
    const Words words = words_of(path);
    const bool bridges_routed_port = words.size() > 2 && words[0] == "interface" && words[2] == "bridge" &&
                                     settings.contains(fmt::format("interface {} ip address", words[1]));
    // NVIDIA's RoCE preset brings maps, PFC and a lossless pool of its own, and a switch has only one such
    // pool.
    if (settings.contains(setting_of(path)) || path.starts_with("qos roce") || bridges_routed_port) {
      replaced.push_back(path);
    } else {
      kept.append(verb).append(path) += '\n';
    }
  }
  if (!replaced.empty()) {
    fit.report(
        "base-conflict", base::Severity::warning,
        fmt::format("The plan replaces {} of the base config, such as {}.",
                    base::counted(std::ssize(replaced), "command"), base::quote(replaced.front())),
        "Take them out of the base config, or change the description. If the switch has them, unset them.");
  }
  return kept;
}

// A line that has gone is unset at the largest object that has gone with it, or else at its setting. Whatever
// else was below that is set again. NVUE applies all of it in one step.
std::optional<File> change(const File& from, const File& to) {
  const Words before = paths_in(from.content);
  const Words after = paths_in(to.content);
  const std::unordered_set<std::string_view> old(before.begin(), before.end());
  std::unordered_set<std::string_view> standing;
  for (const std::string_view path : after) {
    for (const std::string_view word : words_of(path)) standing.insert(up_to(path, word));
  }
  std::string text(heading);
  std::unordered_set<std::string_view> unset;
  for (const std::string_view path : before) {
    if (standing.contains(path)) continue;
    const Words words = words_of(path);
    // The management port may hold much that no file knows of.
    std::size_t end = path.starts_with("interface eth0 ") ? 2 : 1;
    while (end < words.size() && (!is_member(words, end) || standing.contains(up_to(path, words[end]))))
      ++end;
    if (end == words.size()) end = std::max<std::size_t>(words.size() - 2, 1);
    const std::string_view gone = up_to(path, words[end]);
    if (unset.insert(gone).second) text.append("nv unset ").append(gone) += '\n';
  }
  for (const std::string_view path : after) {
    const auto is_unset = [&](std::string_view word) { return unset.contains(up_to(path, word)); };
    if (!old.contains(path) || std::ranges::any_of(words_of(path), is_unset))
      text.append(verb).append(path) += '\n';
  }
  return File{to.path, to.device, text};
}

}  // namespace closwright::config::cumulus
