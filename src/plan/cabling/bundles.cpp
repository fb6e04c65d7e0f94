#include "plan/cabling/bundles.hpp"

#include <algorithm>
#include <numeric>

#include "base/disjoint_sets.hpp"

namespace closwright::plan {

Bundles::Bundles(const Cages& cages) : links_(cages.of_link.size()), starts_{0} {
  base::DisjointSets<std::uint32_t> sets(cages.all.size());
  for (const auto& [a, b] : cages.of_link) sets.join(a, b);

  std::vector<std::uint32_t> bundle_of_root(cages.all.size(), cluster::none);
  for (const auto& ends : cages.of_link) {
    std::uint32_t& bundle = bundle_of_root[sets.find(ends[0])];
    if (bundle == cluster::none) {
      bundle = static_cast<std::uint32_t>(size());
      starts_.push_back(0);
    }
    ++starts_[bundle + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::uint32_t> next = starts_;
  for (cluster::LinkId link = 0; link < links_.size(); ++link)
    links_[next[bundle_of_root[sets.find(cages.of_link[link][0])]]++] = link;
}

std::optional<Assembly> assembly_for(std::span<const cluster::LinkId> bundle, const Cages& cages) {
  const auto [a, b] = cages.of_link[bundle.front()];
  const auto rank = [&](std::uint32_t cage) { return std::pair(cages.all[cage].used, cages.all[cage].ways); };
  const std::uint32_t centre = rank(a) >= rank(b) ? a : b;
  const Cage& hub = cages.all[centre];
  if (hub.used != bundle.size() || hub.co_packaged() || hub.between_sites) return std::nullopt;

  int widest = 0;
  int narrowest = hub.ways;
  for (const cluster::LinkId link : bundle) {
    const auto [one, other] = cages.of_link[link];
    const Cage& far = cages.all[one == centre ? other : one];
    if (far.co_packaged()) return std::nullopt;
    widest = std::max<int>(widest, far.used);
    narrowest = std::min<int>(narrowest, far.used == hub.used ? far.ways : far.used);
  }
  // All legs of a splitter are alike.
  if (narrowest < widest || hub.ways % narrowest != 0) return std::nullopt;
  return Assembly{hub.speed, hub.ways / narrowest};
}

}  // namespace closwright::plan
