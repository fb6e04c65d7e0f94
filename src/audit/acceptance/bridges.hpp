#pragma once

#include <vector>

#include "audit/acceptance/site.hpp"

namespace closwright::audit::acceptance {

/// The links that every path between two NICs crosses, whatever the switches' routes and hashes are.
class Bridges {
 public:
  explicit Bridges(const cabling::Layout& layout);

  /// Those between the nodes of two sockets. None, if no path joins them.
  [[nodiscard]] std::vector<Id> between(Id a, Id b) const;

 private:
  struct Node {
    Id parent = none;  ///< In a spanning tree. A root is its own.
    Id link = none;
    int depth = 0;
  };

  /// The tree's links between two nodes.
  [[nodiscard]] std::vector<Id> path(Id a, Id b) const;

  const cabling::Layout& layout_;
  std::vector<Node> nodes_;
  std::vector<bool> bridge_;  ///< By link.
};

}  // namespace closwright::audit::acceptance
