#pragma once

#include <numeric>
#include <vector>

namespace closwright::importer::fabric {

/// Disjoint sets of positions.
class Sets {
 public:
  explicit Sets(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  int find(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(int a, int b) { parents_[find(a)] = find(b); }

 private:
  std::vector<int> parents_;
};

/// The key with the highest count, and of those the first. The map must not be empty.
template <class Counts>
auto commonest(const Counts& counts) {
  auto best = counts.begin();
  for (auto entry = best; entry != counts.end(); ++entry) best = entry->second > best->second ? entry : best;
  return best->first;
}

}  // namespace closwright::importer::fabric
