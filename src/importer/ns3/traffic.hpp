#pragma once

#include <string>

#include "formats/ns3_flows.hpp"
#include "importer/ns3/network.hpp"

namespace closwright::importer::ns3 {

struct Traffic {
  std::string flows_csv;
  std::int64_t flows = 0;
  base::Bytes smallest = base::limits::size;
};

/// The flows in file order, between GPU numbers. `stop` is the end of the run.
Traffic map_traffic(const formats::Ns3Flows& flows, const Network& network, base::Time stop, Gaps& gaps);

}  // namespace closwright::importer::ns3
