#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "base/units.hpp"

namespace closwright::packet {

/// A time for each of a fixed set of things, and which is earliest. It is a tournament tree whose update
/// has no branch that depends on the times: a heap's would be mispredicted at every level.
class Earliest {
 public:
  explicit Earliest(std::size_t count = 1) : leaves_(std::bit_ceil(count)), nodes_(2 * leaves_) {}

  [[nodiscard]] base::Time time() const { return base::Time{nodes_[1].time}; }
  [[nodiscard]] std::uint32_t index() const { return static_cast<std::uint32_t>(nodes_[1].index); }
  [[nodiscard]] base::Time time_of(std::size_t index) const {
    return base::Time{nodes_[leaves_ + index].time};
  }

  void set(std::size_t index, base::Time time) {
    Node* nodes = nodes_.data();
    std::int64_t best_time = time.count();
    auto best_index = static_cast<std::int64_t>(index);
    std::size_t at = leaves_ + index;
    for (; at > 1; at /= 2) {
      nodes[at] = {best_time, best_index};
      const Node& rival = nodes[at ^ 1U];
      const std::int64_t lead = rival.time - best_time;
      const std::int64_t rival_wins = lead >> 63;
      best_time += lead & rival_wins;
      best_index ^= (best_index ^ rival.index) & rival_wins;
    }
    nodes[1] = {best_time, best_index};
  }

 private:
  struct Node {
    std::int64_t time = base::never.count();
    std::int64_t index = 0;
  };

  std::size_t leaves_;
  std::vector<Node> nodes_;
};

}  // namespace closwright::packet
