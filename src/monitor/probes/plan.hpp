#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/ipv4.hpp"
#include "monitor/samples.hpp"

namespace closwright::monitor {

class ProbePaths;

/// Not RoCE's own port, whose packets a NIC keeps from the kernel. Both lie below Linux's ephemeral ports.
inline constexpr int probe_port = 14'791;
inline constexpr int first_source_port = 14'800;
inline constexpr int most_source_ports = 64;

/// How often an agent sends on each flow, unless it is told otherwise.
inline constexpr Millis probe_interval = 500;

struct ProbeEnd {
  Place place;
  base::Ipv4 address = 0;
  bool operator==(const ProbeEnd&) const = default;
};

/// It answers on `probe_port`. It has one flow to each target from each of its source ports.
struct ProbingNic : ProbeEnd {
  int dscp = 0;
  int source_ports = 0;  ///< So many, from `first_source_port` on.
  std::vector<ProbeEnd> targets;
  bool operator==(const ProbingNic&) const = default;
};

struct ProbePlan {
  std::vector<ProbingNic> nics;
  std::int64_t links = 0;          ///< Of the routed Ethernet fabrics.
  std::int64_t links_reached = 0;  ///< Those that a probe can cross.
  double chance = 0;  ///< At least this, that each of those is crossed in every direction that can be.

  [[nodiscard]] std::int64_t flows() const;

  /// One server's NICs, by its real name in any case and with any domain. It says nothing of the others.
  [[nodiscard]] ProbePlan share(std::string_view server) const;
};

/// Only servers that may talk probe each other. The same description gives the same plan.
ProbePlan plan_probes(const ProbePaths& paths);

/// As JSON, which docs/agent.md describes.
std::string write_probe_plan(const ProbePlan& plan);

/// Only the NICs are read. Throws ValueError.
ProbePlan read_probe_plan(std::string_view json);

}  // namespace closwright::monitor
