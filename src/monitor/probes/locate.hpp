#pragma once

#include "monitor/probes/paths.hpp"

namespace closwright::monitor {

/// One place that loses probes.
struct SilentDrop {
  /// A link or a whole switch.
  struct Suspect {
    cluster::PortId port = cluster::none;  ///< One end of the link.
    bool one_way = false;                  ///< Only what that port sends is lost.
    cluster::NodeId node = cluster::none;  ///< The switch, if `port` is none.
  };

  std::uint32_t fabric = 0;
  std::vector<Suspect> suspects;  ///< The likeliest first; several if the probes cannot tell them apart.
  Millis since = 0;

  // Of the flows that lost probes and are laid to it:
  std::int64_t flows = 0;
  std::int64_t guessed = 0;  ///< Those that no trace shows to cross it.
  std::int64_t sent = 0;
  std::int64_t lost = 0;
};

/// The clearest first. Stray losses, and losses that are even over all paths, give none. `gather_flows` says
/// which probes count.
std::vector<SilentDrop> locate_drops(const ProbePaths& paths, std::span<const Probe> probes);

}  // namespace closwright::monitor
