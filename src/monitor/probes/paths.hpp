#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "audit/names.hpp"
#include "base/ipv4.hpp"
#include "cluster/routes.hpp"
#include "monitor/samples.hpp"

namespace closwright::monitor {

/// The ways that a probe can take through the routed Ethernet fabrics. It points into the intent, and may be
/// used by several threads at once.
class ProbePaths {
 public:
  struct Nic {
    std::uint32_t fabric = 0;
    cluster::NodeId node = 0;
    auto operator<=>(const Nic&) const = default;
  };

  struct Crossing {
    cluster::PortId port = 0;  ///< The one that sends.
    double chance = 1;         ///< Below 1, it is a guess.
  };

  /// Throws InputError for a fabric that has too many routes.
  explicit ProbePaths(const config::Intent& intent);

  [[nodiscard]] const config::Intent& intent() const { return *intent_; }
  [[nodiscard]] const cluster::Fabric& graph(std::uint32_t fabric) const;

  /// Null for a fabric that is not probed.
  [[nodiscard]] const cluster::Routes* routes(std::uint32_t fabric) const;

  /// Whether its switches choose anew for each packet or burst, so that a trace says nothing of the next.
  [[nodiscard]] bool scatters(std::uint32_t fabric) const;

  [[nodiscard]] std::optional<Nic> find(const Place& place) const;
  [[nodiscard]] const Place& place(Nic nic) const { return fabrics_[nic.fabric].places[nic.node]; }

  /// The links from one NIC to another that agree with a trace, which may be empty or have gaps.
  [[nodiscard]] std::vector<Crossing> between(Nic from, Nic to, std::span<const std::string> hops = {}) const;

  /// What a full trace of a path gives: the address at the far end of each port, but for the last.
  [[nodiscard]] std::vector<std::string> hops(std::uint32_t fabric,
                                              std::span<const cluster::PortId> path) const;

 private:
  struct Hop {
    cluster::NodeId node = 0;
    cluster::PortId sender = cluster::none;  ///< None for a loopback address.
  };
  struct Fabric {
    std::optional<cluster::Routes> routes;
    std::vector<Place> places;            ///< By NIC.
    std::vector<base::Ipv4> far_address;  ///< By port.
    std::unordered_map<base::Ipv4, Hop> hops;
  };

  [[nodiscard]] std::vector<Crossing> guess(Nic from, Nic to, const std::vector<Hop>& seen) const;

  const config::Intent* intent_;
  audit::Names names_;
  std::vector<Fabric> fabrics_;
  std::map<Place, Nic> nics_;
};

}  // namespace closwright::monitor
