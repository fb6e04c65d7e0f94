#pragma once

#include <span>

#include "simulation/simulate.hpp"

/// Findings in plain words, from what a run left behind.
namespace closwright::simulation {

struct Evidence : workload::Scenario {
  const workload::Outcome& outcome;
  std::span<const JobResult> jobs;
  bool by_flows = false;  ///< The flow engine ran, so there are no queues to judge by.

  [[nodiscard]] std::string place_of(cluster::PortId port) const { return cluster.place_of(port, fabric); }
  [[nodiscard]] const std::string& owner_of(cluster::PortId port) const {
    return cluster.name_of(fabric.ports()[port].node, fabric);
  }
};

void explain(const Evidence& evidence, base::Findings& findings);

/// What the description's faults did.
void explain_faults(const Evidence& evidence, base::Findings& findings);

/// Where the flow engine may be wrong, or was.
void explain_engines(const Evidence& evidence, base::Findings& findings);

/// Flows that met on one port: by ECMP's choice, or because they have one receiver.
void explain_sharing(const Evidence& evidence, base::Findings& findings);

}  // namespace closwright::simulation
