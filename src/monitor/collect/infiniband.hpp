#pragma once

#include "monitor/collect/collector.hpp"

namespace closwright::monitor {

/// Reads the ports of every switch in the subnet, with ibnetdiscover and perfquery. It resets no counter.
void collect_infiniband(Collector& collector, const Log& log);

}  // namespace closwright::monitor
