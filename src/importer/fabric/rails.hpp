#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "importer/fabric/found.hpp"

namespace closwright::importer::fabric {

/// One cable between a server and a switch.
struct Access {
  End nic;
  End leaf;
  int cable = 0;
};

/// By server, in the order of its NICs.
std::map<int, std::vector<Access>> access_by_server(const Found& found, std::string_view fabric);

/// How many rails the fabric has; 0 unless nine in ten NICs share their leaf with NICs of the same position.
/// Only the servers of the commonest size count, since one that lacks a NIC numbers the others differently.
int count_rails(const Found& found, std::string_view fabric);

}  // namespace closwright::importer::fabric
