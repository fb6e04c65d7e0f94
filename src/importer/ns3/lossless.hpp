#pragma once

#include <string>

#include "importer/ns3/network.hpp"
#include "importer/ns3/settings.hpp"

namespace closwright::importer::ns3 {

/// The fabric's `pfc`.
std::string map_pfc(Settings& settings, const Network& network, Gaps& gaps);

/// Its `ecn`. `heeded` says whether senders react to marks.
std::string map_ecn(Settings& settings, const Network& network, bool heeded, Gaps& gaps);

}  // namespace closwright::importer::ns3
