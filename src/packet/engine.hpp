#pragma once

#include "workload/run.hpp"

namespace closwright::packet {

/// The setting of a fabric that this engine cannot run, or nothing.
std::string missing_model(const description::Fabric& spec);

/// Simulates a program packet by packet. Throws InputError for a scenario that this engine cannot run.
workload::Outcome simulate(const workload::Scenario& scenario, const workload::RunOptions& options);

}  // namespace closwright::packet
