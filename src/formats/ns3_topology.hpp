#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "formats/ns3_tokens.hpp"

namespace closwright::formats {

struct Ns3Link {
  int a = 0;
  int b = 0;
  base::Rate rate;
  base::Time delay{};
  double loss = 0;
  int line = 0;
};

struct Ns3Topology {
  std::string file;
  std::vector<bool> is_switch;  ///< By node id. Every other node is a host.
  std::vector<Ns3Link> links;
  bool counts_tors = false;  ///< The header is that of the PowerTCP fork, with a fourth number.
  Ns3Rest rest;
};

/// The counts of nodes, switches and links; the switches' ids; then two nodes, a rate, a delay and a loss
/// rate for each link.
Ns3Topology read_ns3_topology(const std::filesystem::path& path);

/// The parts that SimAI's topologies share. `is_switch` must have its size.
bool has_simai_header(const Ns3Tokens& tokens);
void read_switch_ids(Ns3Tokens& tokens, std::string_view noun, std::int64_t count, Ns3Topology& topology);
void read_links(Ns3Tokens& tokens, std::int64_t count, Ns3Topology& topology);

}  // namespace closwright::formats
