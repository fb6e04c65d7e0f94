#include "formats/observed/parallel_shell.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.hpp"

namespace closwright::formats {
namespace {

std::string_view host_of(std::string_view text) {
  const auto end = std::ranges::find_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_' && c != '.'; });
  const std::string_view host(text.begin(), end);
  const std::string_view rest(end, text.end());
  // A bare number is a rank of srun, and clush signs its own errors.
  const bool fits = host.find_first_not_of("0123456789") != std::string_view::npos && host != "clush";
  return fits && (rest == ":" || rest.starts_with(": ")) ? host : "";
}

}  // namespace

std::vector<Capture> split_by_host(const Capture& capture, std::deque<std::vector<Line>>& store) {
  constexpr std::size_t one_stray_in = 5;
  std::map<std::string_view, std::vector<Line>> hosts;
  std::size_t strays = 0;
  std::size_t prefixed = 0;
  for (const Line& line : capture.lines) {
    if (base::trim(line.text).empty()) continue;
    const std::string_view host = host_of(line.text);
    ++(host.empty() ? strays : prefixed);
    if (strays * one_stray_in > capture.lines.size()) return {};
    const std::string_view text =
        host.empty() ? line.text : line.text.substr(std::min(host.size() + 2, line.text.size()));
    if (!base::trim(text).empty() || hosts.contains(host)) hosts[host].push_back({text, line.number});
  }
  // In a list of "key: value", the keys do not repeat.
  if (prefixed < 2 * hosts.size()) return {};
  std::string command = capture.command;
  std::erase_if(command, [](char c) { return c == '\'' || c == '"'; });
  std::vector<Capture> captures;
  captures.reserve(hosts.size());
  for (auto& [host, lines] : hosts) {
    while (base::trim(lines.back().text).empty()) lines.pop_back();
    captures.push_back({capture.path, std::string(host), command, store.emplace_back(std::move(lines))});
  }
  return captures;
}

}  // namespace closwright::formats
