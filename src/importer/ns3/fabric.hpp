#pragma once

#include "importer/ns3/control.hpp"
#include "importer/ns3/lossless.hpp"

namespace closwright::importer::ns3 {

/// The fabric's `switch`.
std::string map_switch(Settings& settings, const Network& network, Gaps& gaps);

/// Its `acks`. `first_packet` is the smallest payload with which a flow begins.
std::string map_acks(Settings& settings, const Network& network, base::Bytes first_packet, Gaps& gaps);

void report_link_down(Settings& settings, Gaps& gaps);

}  // namespace closwright::importer::ns3
