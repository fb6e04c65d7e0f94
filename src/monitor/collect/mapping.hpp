#pragma once

#include "monitor/client.hpp"
#include "monitor/collect/collector.hpp"

namespace closwright::monitor {

/// Takes in the series of a site's Prometheus that the file names. Throws InputError for a faulty file.
void collect_mapped(Collector& collector, const std::filesystem::path& file, const Endpoint& prometheus,
                    Millis period);

}  // namespace closwright::monitor
