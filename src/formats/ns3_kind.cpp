#include "formats/ns3_kind.hpp"

#include <string>

#include "formats/ns3_config.hpp"
#include "formats/ns3_tokens.hpp"

namespace closwright::formats {
namespace {

constexpr std::size_t flow_fields = 6;

std::optional<std::int64_t> count_in(std::string_view word) {
  constexpr std::size_t longest = 18;
  if (!is_digits(word) || word.size() > longest) return std::nullopt;
  return std::stoll(std::string(word));
}

bool holds_config_key(Ns3Tokens& tokens) {
  for (std::string_view word = tokens.next(); !word.empty(); word = tokens.next()) {
    if (is_ns3_key(word)) return true;
  }
  return false;
}

}  // namespace

std::optional<Ns3File> recognise_ns3(const std::filesystem::path& path, base::Bytes most) {
  Ns3Tokens tokens(path, most);
  if (!is_digits(tokens.peek()))
    return holds_config_key(tokens) ? std::optional(Ns3File::config) : std::nullopt;

  // The usual first lines: three counts, PowerTCP's four, and SimAI's five with the name of a GPU.
  const std::vector<std::string_view> head = tokens.line(0, flow_fields + 1);
  if (head.size() == 3 || head.size() == 4 || (head.size() == 6 && !is_digits(head.back()))) {
    return Ns3File::topology;
  }
  const bool flow_follows = tokens.line(1, flow_fields + 1).size() == flow_fields;
  if (head.size() == 1 && flow_follows && !tokens.line(1, 3).back().ends_with('s')) return Ns3File::flows;

  // Any other layout: only a topology has a rate right after whole numbers.
  const std::optional<std::int64_t> count = count_in(tokens.next());
  std::int64_t numbers = 0;
  while (is_digits(tokens.peek())) {
    tokens.next();
    ++numbers;
  }
  if (tokens.peek().ends_with("ps") || tokens.peek().ends_with("/s")) return Ns3File::topology;
  if (tokens.peek().empty() && numbers == count) return Ns3File::trace;
  if (head.size() == 1 || head.size() > flow_fields) return Ns3File::flows;
  return std::nullopt;
}

}  // namespace closwright::formats
