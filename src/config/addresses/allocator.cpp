#include "config/addresses/allocator.hpp"

#include <fmt/core.h>

#include <optional>
#include <unordered_map>

#include "base/text.hpp"

namespace closwright::config {
namespace {

/// Hands out the places from 0 to `capacity`, each once.
class Places {
 public:
  explicit Places(std::uint64_t capacity) : capacity_(capacity) {}

  [[nodiscard]] bool is_free(std::uint64_t place) const { return !next_.contains(place); }

  /// The first free place from `wanted` on, going round at the end. There must be one.
  std::uint64_t take(std::uint64_t wanted) {
    std::uint64_t place = wanted % capacity_;
    for (auto step = next_.find(place); step != next_.end(); step = next_.find(place)) {
      if (const auto beyond = next_.find(step->second); beyond != next_.end()) step->second = beyond->second;
      place = step->second;
    }
    next_.emplace(place, (place + 1) % capacity_);
    return place;
  }

 private:
  std::uint64_t capacity_;
  std::unordered_map<std::uint64_t, std::uint64_t> next_;  ///< From a taken place, towards a free one.
};

std::string extent(const Pool& pool) {
  const auto last = static_cast<std::uint32_t>(pool.first + (pool.capacity * pool.block) - 1);
  return pool.numbers ? fmt::format("{} to {}", pool.first, last)
                      : fmt::format("{} to {}", base::dotted(pool.first), base::dotted(last));
}

std::optional<std::uint64_t> kept_place(const Pool& pool, const Request& request, const Places& places,
                                        Ledger& ledger, bool lenient) {
  std::optional<std::uint64_t> kept;
  for (const Holder& holder : request.holders) {
    Ledger::Entry* entry = ledger.find(holder);
    if (entry == nullptr) continue;
    const auto fail = [&](const std::string& cause, const char* remedy) {
      throw base::InputError(entry->where, fmt::format("{} {}", base::printable(holder.text()), cause),
                             remedy);
    };
    const std::uint64_t place = (entry->value - pool.first) / pool.block;
    const bool inside = entry->value >= pool.first && place < pool.capacity;
    // A cable that has moved now joins two ports that had different networks, and a block goes to the first
    // claim.
    const bool stale =
        (kept && *kept != place) || (inside && !places.is_free(place) && holder.kind == "link");
    if (stale || (!inside && lenient)) {
      entry->used = false;
      continue;
    }
    if (!inside)
      fail(fmt::format("lies outside {}, which {} has for it", extent(pool), pool.key),
           "Change the pool, or delete the row to get a new address.");
    if (!places.is_free(place)) fail("has what another row has too", "Delete one of the two rows.");
    kept = place;
  }
  return kept;
}

}  // namespace

Allocation allocate(const Pool& pool, const std::vector<Request>& requests, Ledger& ledger, bool lenient) {
  if (requests.size() > pool.capacity) {
    const std::string unit = pool.block == 1 ? "" : fmt::format(" blocks of {} addresses", pool.block);
    throw base::InputError(pool.where,
                           fmt::format("{} is exhausted: it has room for {}{}, and {} are needed", pool.key,
                                       base::grouped(static_cast<std::int64_t>(pool.capacity)), unit,
                                       base::grouped(std::ssize(requests))),
                           fmt::format("Give it a larger pool. The first to go without is {}.",
                                       base::printable(requests[pool.capacity].holders.front().text())));
  }
  Places places(pool.capacity);
  std::vector<std::optional<std::uint64_t>> kept;
  kept.reserve(requests.size());
  for (const Request& request : requests) {
    const std::optional<std::uint64_t> place = kept_place(pool, request, places, ledger, lenient);
    if (place) places.take(*place);
    kept.push_back(place);
  }
  Allocation allocation;
  allocation.starts.reserve(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const std::optional<std::uint64_t>& own = kept[i];
    const std::uint64_t place = own ? *own : places.take(requests[i].wanted);
    allocation.crowded |= !own && place != requests[i].wanted % pool.capacity;
    allocation.starts.push_back(static_cast<std::uint32_t>(pool.first + (place * pool.block)));
  }
  return allocation;
}

}  // namespace closwright::config
