#include "formats/ns3_topology.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.hpp"

namespace closwright::formats {
namespace {

namespace limits = base::limits;

void refuse_simai_header(const Ns3Tokens& tokens) {
  if (!has_simai_header(tokens)) return;
  throw base::InputError(tokens.where(), "this is a topology of SimAI, not of the original simulator",
                         "Give it to 'closwright import' on the command line.");
}

/// The original's first line may hold a fourth number too, a switch's id, but then fewer ids follow it.
bool has_tor_count(const Ns3Tokens& tokens, std::int64_t switches) {
  const std::vector<std::string_view> ids = tokens.line(1, static_cast<std::size_t>(switches) + 1);
  return tokens.line(0, 5).size() == 4 && std::ssize(ids) == switches && std::ranges::all_of(ids, is_digits);
}

Ns3Link read_link(Ns3Tokens& tokens, std::int64_t nodes) {
  Ns3Link link{.a = static_cast<int>(tokens.integer("first node", 0, nodes - 1)),
               .line = tokens.where().line};
  link.b = static_cast<int>(tokens.integer("second node", 0, nodes - 1));
  if (link.a == link.b) {
    throw base::InputError(tokens.where(), fmt::format("this link joins node {} to itself", link.a),
                           "Correct one end, or remove the link and lower the count.");
  }
  link.rate = tokens.field("rate", [](auto word) { return parse_ns3_rate(word); });
  link.delay = tokens.field("delay", [](auto word) { return parse_ns3_time(word, limits::link_delay); });
  link.loss =
      tokens.field("loss rate", [](auto word) { return base::parse_number(word, 0, limits::link_loss); });
  return link;
}

}  // namespace

bool has_simai_header(const Ns3Tokens& tokens) {
  const std::vector<std::string_view> head = tokens.line(0, 7);
  return head.size() == 6 && !is_digits(head.back()) && std::all_of(head.begin(), head.end() - 1, is_digits);
}

void read_switch_ids(Ns3Tokens& tokens, std::string_view noun, std::int64_t count, Ns3Topology& topology) {
  for (std::int64_t i = 0; i < count; ++i) {
    tokens.start_record(noun, i, count);
    const auto id = static_cast<std::size_t>(tokens.integer("id", 0, std::ssize(topology.is_switch) - 1));
    if (topology.is_switch[id]) {
      throw base::InputError(tokens.where(), fmt::format("switch {} is listed twice", id),
                             "List each switch once, and check the count of switches.");
    }
    topology.is_switch[id] = true;
  }
}

void read_links(Ns3Tokens& tokens, std::int64_t count, Ns3Topology& topology) {
  for (std::int64_t i = 0; i < count; ++i) {
    tokens.start_record("link", i, count);
    topology.links.push_back(read_link(tokens, std::ssize(topology.is_switch)));
  }
  topology.rest = tokens.rest();
}

Ns3Topology read_ns3_topology(const std::filesystem::path& path) {
  Ns3Tokens tokens(path);
  const std::int64_t nodes = tokens.integer("count of nodes", 1, limits::gpus);
  refuse_simai_header(tokens);
  const std::int64_t switches = tokens.integer("count of switches", 0, nodes);
  Ns3Topology topology{.file = path.string(),
                       .is_switch = std::vector<bool>(static_cast<std::size_t>(nodes)),
                       .counts_tors = has_tor_count(tokens, switches)};
  if (topology.counts_tors) tokens.integer("count of top-of-rack switches", 0, switches);
  const std::int64_t links = tokens.integer("count of links", 0, limits::links);

  read_switch_ids(tokens, "switch", switches, topology);
  read_links(tokens, links, topology);
  return topology;
}

}  // namespace closwright::formats
