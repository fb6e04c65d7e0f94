#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace closwright::base {

/// The numbers from 0, each at first in a set of its own. One member stands for each set.
template <class Id>
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), Id{0});
  }

  Id find(Id item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  /// The member that stood for `b`'s set stands for both.
  void join(Id a, Id b) { parents_[find(a)] = find(b); }

  /// The lower of the two that stood for the sets stands for both.
  void join_under_lowest(Id a, Id b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<Id> parents_;
};

}  // namespace closwright::base
