#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "formats/ns3_tokens.hpp"

namespace closwright::formats {

struct Ns3Flow {
  int src = 0;  ///< A node id, as is `dst`.
  int dst = 0;
  int priority = 0;
  int port = 0;
  base::Bytes size = 0;
  base::Time start{};
  int line = 0;
};

struct Ns3Flows {
  std::string file;
  std::vector<Ns3Flow> list;
  Ns3Rest rest;
};

/// A count; then source, destination, class, UDP port, bytes and start in seconds for each flow.
Ns3Flows read_ns3_flows(const std::filesystem::path& path);

}  // namespace closwright::formats
