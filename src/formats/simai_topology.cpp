#include "formats/simai_topology.hpp"

namespace closwright::formats {

bool is_simai_topology(const std::filesystem::path& path) {
  try {
    return has_simai_header(Ns3Tokens(path));
  } catch (const base::InputError&) {
    return false;  // It is not text.
  }
}

SimaiTopology read_simai_topology(const std::filesystem::path& path) {
  namespace limits = base::limits;
  Ns3Tokens tokens(path);
  SimaiTopology topology;
  topology.file = path.string();
  const std::int64_t nodes = tokens.integer("count of nodes", 1, limits::gpus);
  topology.gpus_per_server = static_cast<int>(tokens.integer("GPUs in a server", 1, limits::gpus_per_server));
  const std::int64_t nvswitches = tokens.integer("count of NVSwitches", 0, nodes);
  const std::int64_t switches = tokens.integer("count of switches", 0, nodes - nvswitches);
  const std::int64_t links = tokens.integer("count of links", 0, limits::links);
  topology.gpu_type = tokens.next();

  topology.is_switch.resize(static_cast<std::size_t>(nodes));
  read_switch_ids(tokens, "NVSwitch", nvswitches, topology);
  topology.is_nvswitch = topology.is_switch;
  read_switch_ids(tokens, "switch", switches, topology);
  read_links(tokens, links, topology);
  return topology;
}

}  // namespace closwright::formats
