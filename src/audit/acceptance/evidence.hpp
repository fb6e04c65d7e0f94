#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "audit/acceptance/site.hpp"
#include "formats/observed/host/optics.hpp"

namespace closwright::audit::acceptance {

/// What the sources call one of `description::error_counter_names`.
struct CounterNames {
  std::string_view infiniband;
  std::string_view sysfs;
  int bits = 0;                             ///< Of InfiniBand's short counter, which stops when it is full.
  std::array<std::string_view, 2> ethtool;  ///< None, if Ethernet has no such counter.
};
std::span<const CounterNames> counter_names();

/// One port's counters, as one command printed them.
struct Tally {
  static constexpr std::size_t traffic = SIZE_MAX;

  struct Count {
    std::string_view name;
    std::size_t kind = traffic;  ///< Otherwise its place in `counter_names`.
    std::uint64_t value = 0;
    bool available = true;
    bool saturated = false;
  };

  base::Location where;
  std::uint64_t guid = 0;
  bool errors_only = false;
  std::vector<Count> counts;
};

template <class T>
struct At {
  T value;
  base::Location where;
};

/// What the files of one moment show of a link's end.
struct EndEvidence {
  std::vector<Tally> tallies;
  std::vector<At<const formats::Module*>> modules;
  std::vector<At<std::string>> firmware;  ///< Of its adapter or switch.
  std::vector<At<base::Rate>> rates;
  std::optional<base::Location> down;
  bool swept = false;  ///< A dated sweep shows a cable in it.
};

/// It points into the subject's observations.
struct Evidence {
  std::vector<EndEvidence> ends;
  std::vector<base::Location> unplaced;  ///< Records of no known end.
  std::optional<base::Location> error_query;
  std::vector<At<std::int64_t>> times;  ///< The dates of its sweeps, in seconds.
};

/// The site learns the names and LIDs that the files tie together.
Evidence gather(const Subject& subject, Site& site);

/// The date in the heading of a sweep by ibnetdiscover or ibdiagnet.
std::optional<At<std::int64_t>> date_of(const base::Location& sweep);

}  // namespace closwright::audit::acceptance
