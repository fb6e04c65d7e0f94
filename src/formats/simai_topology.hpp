#pragma once

#include "formats/ns3_topology.hpp"

namespace closwright::formats {

/// SimAI's extension of the ns-3 topology. Every node that is not a switch is a GPU.
struct SimaiTopology : Ns3Topology {
  int gpus_per_server = 1;
  std::string gpu_type;
  std::vector<bool> is_nvswitch;  ///< By node id. These are switches too.
};

/// Whether a file starts like one. It may still be faulty.
bool is_simai_topology(const std::filesystem::path& path);

/// The counts of nodes, GPUs in a server, NVSwitches, other switches and links, and the type of GPU; the
/// switches' ids, NVSwitches first; then the links.
SimaiTopology read_simai_topology(const std::filesystem::path& path);

}  // namespace closwright::formats
