#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "plan/plan.hpp"

namespace closwright::plan {

nlohmann::ordered_json to_json(const Plan& plan);

/// A few lines for a terminal, without the findings.
std::string summary(const Plan& plan);

/// One row for each link of every fabric, in the form that `topology: {kind: file}` reads.
std::string cables_csv(const cluster::Cluster& cluster);

std::string bom_csv(const Plan& plan);

}  // namespace closwright::plan
