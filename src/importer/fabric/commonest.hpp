#pragma once

namespace closwright::importer::fabric {

/// The key with the highest count, and of those the first. The map must not be empty.
template <class Counts>
auto commonest(const Counts& counts) {
  auto best = counts.begin();
  for (auto entry = best; entry != counts.end(); ++entry) best = entry->second > best->second ? entry : best;
  return best->first;
}

}  // namespace closwright::importer::fabric
