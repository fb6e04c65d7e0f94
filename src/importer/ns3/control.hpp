#pragma once

#include <string>

#include "importer/ns3/network.hpp"
#include "importer/ns3/settings.hpp"

namespace closwright::importer::ns3 {

struct Control {
  std::string name;  ///< For people.
  std::string yaml;  ///< The fabric's `frames` and `congestion_control`.
  bool uses_ecn = false;
};

/// Throws InputError for a congestion control that closwright does not have.
Control map_control(Settings& settings, const Network& network, base::Bytes mtu, Gaps& gaps);

}  // namespace closwright::importer::ns3
