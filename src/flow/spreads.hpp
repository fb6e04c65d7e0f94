#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "cluster/routes.hpp"

namespace closwright::flow {

/// Where traffic goes that every switch spreads evenly over its equal ports. One hop of it is a set of
/// ports with a share each. Flows between the same pods have the same hops, and each is worked out once.
class Spreads {
 public:
  using Shares = std::vector<std::pair<std::uint32_t, double>>;  ///< By rising port or node.

  Spreads(const cluster::Fabric& fabric, const cluster::Routes& routes) : fabric_(fabric), routes_(routes) {}

  /// Appends the hops between the leaves of two NICs that can reach each other, as indices into `hops()`.
  void trace(cluster::NodeId from, cluster::NodeId to, std::vector<std::uint32_t>& found);

  [[nodiscard]] const std::vector<const Shares*>& hops() const { return hops_.all; }

 private:
  struct Interned {
    std::map<Shares, std::uint32_t> index;
    std::vector<const Shares*> all;
    std::uint32_t add(Shares shares);
  };
  struct Step {
    std::uint32_t hop = 0;
    std::uint32_t place = 0;
  };

  Step step_from(std::uint32_t place, cluster::NodeId to);

  const cluster::Fabric& fabric_;
  const cluster::Routes& routes_;
  Interned hops_;
  Interned places_;                                ///< The switches that traffic is on between two hops.
  std::unordered_map<std::uint64_t, Step> steps_;  ///< By place and the leaf that it is heading for.
};

}  // namespace closwright::flow
