#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "simulation/simulate.hpp"

namespace closwright::simulation {

nlohmann::ordered_json to_json(const Result& result, const cluster::Cluster& cluster);

/// A few lines for a terminal, without the findings.
std::string summary(const Result& result);

/// The sizes of a collective, as nccl-tests prints them.
std::string sweep_table(const JobResult& job);

/// One row for each flow, or connection of a collective, in input order.
std::string flows_csv(const Result& result);

/// One row for each direction of each link of the fabrics that ran.
std::string links_csv(const Result& result, const cluster::Cluster& cluster);

}  // namespace closwright::simulation
