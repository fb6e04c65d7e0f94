#pragma once

#include "monitor/probes/paths.hpp"

namespace closwright::monitor {

/// The probes of two NICs and one source port, for as long as their path stayed the same.
struct ProbeFlow {
  ProbePaths::Nic from;
  ProbePaths::Nic to;
  std::int64_t sent = 0;
  std::int64_t lost = 0;
  Millis first_loss = 0;
  std::vector<std::string> hops;
  std::vector<std::string> hops_back;

  /// There and back.
  [[nodiscard]] std::vector<ProbePaths::Crossing> crossings(const ProbePaths& paths) const;
};

/// An agent that is not running answers nothing, which is no fault of the network. So a probe counts only if
/// its target's server reported probes of its own for that time. Probes of unknown NICs do not count either.
std::vector<ProbeFlow> gather_flows(const ProbePaths& paths, std::span<const Probe> probes);

/// What the traces show, as against what the plan expects.
struct ProbeCoverage {
  std::int64_t flows = 0;
  std::int64_t guessed = 0;  ///< Flows with a part of their path unknown.
  std::int64_t links = 0;
  std::int64_t links_covered = 0;  ///< Known to be crossed in both directions.
};

ProbeCoverage probe_coverage(const ProbePaths& paths, std::span<const Probe> probes);

}  // namespace closwright::monitor
