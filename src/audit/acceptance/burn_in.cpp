#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "audit/acceptance/criteria.hpp"

namespace closwright::audit::acceptance {
namespace {

using Count = Tally::Count;

const Count* find(const Tally& tally, std::string_view name) {
  const auto found = std::ranges::find(tally.counts, name, &Count::name);
  return found == tally.counts.end() || !found->available ? nullptr : &*found;
}

/// What two readings of a port tell of the time between them.
struct Interval {
  bool reset = false;
  bool counts_traffic = false;
  bool moved = false;

  Interval(const Tally& before, const Tally& after) {
    for (const Count& now : after.counts) {
      const Count* then = find(before, now.name);
      // A short counter that is full is lower than its long twin, which perfquery -x prints under one name.
      if (then == nullptr || !now.available || now.saturated) continue;
      reset = reset || now.value < then->value;
      counts_traffic = counts_traffic || now.kind == Tally::traffic;
      moved = moved || now.value != then->value;
    }
  }
};

/// Collects what each pair of readings says. One that fails decides, and then one that casts doubt on all.
class Jury {
 public:
  explicit Jury(std::uint64_t most) : most_(most) {}

  void hear(const Tally& before, const Count& then, const Tally& after, const Count& now) {
    const std::vector<base::Location> both{before.where, after.where};
    if (before.guid != 0 && after.guid != 0 && before.guid != after.guid) {
      doubt_ = unchecked("The device was replaced during the burn-in.", both);
      return;
    }
    const Interval interval(before, after);
    // A counter that fell has counted all that it shows since.
    const bool fell = now.value < then.value && !now.saturated;
    const std::uint64_t rise = fell ? now.value : now.value - std::min(now.value, then.value);
    const std::string detail =
        fmt::format("{} +{}{} ({} to {})", now.name, rise, interval.reset || now.saturated ? " or more" : "",
                    then.value, now.value);
    if (rise > most_) {
      failure_ = judged(false, detail, both);
    } else if (interval.reset) {
      doubt_ = unchecked("The counters were reset during the burn-in.", both);
    } else if (now.saturated || then.saturated) {
      gap_ = unchecked("The counter is saturated. Clear it before the burn-in.", both);
    } else if (interval.counts_traffic && !interval.moved) {
      doubt_ = unchecked("No traffic was counted between the two readings.", both);
    } else {
      pass_ = judged(true, detail, both);
    }
  }

  /// ibqueryerrors leaves out a counter that is 0. That is enough to fail a link, and never to pass one.
  void hear_alone(const base::Location& query, const Tally& after, const Count& now) {
    if (now.value > most_)
      failure_ =
          judged(false, fmt::format("{} +{} (not listed before)", now.name, now.value), {query, after.where});
  }

  void lack(Mark why) {
    if (!gap_) gap_ = std::move(why);
  }

  [[nodiscard]] Mark verdict() const {
    for (const std::optional<Mark>* mark : {&failure_, &doubt_, &pass_, &gap_}) {
      if (*mark) return **mark;
    }
    return unchecked("No file from after the burn-in shows the counter.");
  }

 private:
  std::uint64_t most_;
  std::optional<Mark> failure_;
  std::optional<Mark> doubt_;
  std::optional<Mark> pass_;
  std::optional<Mark> gap_;
};

void weigh(const Case& given, Id end, const Tally& after, const Count& now, Jury& jury) {
  if (!now.available) {
    jury.lack(unchecked("The counter reads N/A.", {after.where}));
    return;
  }
  bool paired = false;
  if (given.before != nullptr) {
    for (const Tally& before : given.before->ends[end].tallies) {
      const Count* then = find(before, now.name);
      if (then != nullptr) jury.hear(before, *then, after, now);
      paired = paired || then != nullptr;
    }
    const std::optional<base::Location>& query = given.before->error_query;
    if (!paired && after.errors_only && query) jury.hear_alone(*query, after, now);
  }
  if (!paired) jury.lack(unchecked("No file from before the burn-in shows the counter.", {after.where}));
}

/// By the port's own clock, which mlxlink prints.
std::optional<Mark> by_port_clock(const Case& given, Id end, double least) {
  for (const auto& [now, where] : given.after.ends[end].modules) {
    for (const auto& [then, where_before] : given.before->ends[end].modules) {
      if (!now->minutes_counted || !then->minutes_counted) continue;
      const double span = (*now->minutes_counted - *then->minutes_counted) * 60;
      if (span < 0) return unchecked("The counters were reset during the burn-in.", {where_before, where});
      return judged(span >= least - 1e-6, show_span(span), {where_before, where});
    }
  }
  return std::nullopt;
}

}  // namespace

std::string show_span(double seconds) {
  // Cut off, so that a miss does not read as the threshold.
  const auto tenths = [](double value) { return std::floor((value * 10) + 1e-6) / 10; };
  if (seconds < 120) return fmt::format("{:g} s", tenths(seconds));
  return seconds < 7200 ? fmt::format("{:g} min", tenths(seconds / 60))
                        : fmt::format("{:g} h", tenths(seconds / 3600));
}

Mark judge_increase(const Case& given, Id end, std::size_t kind, std::uint64_t most) {
  if (!given.site.infiniband[given.site.layout.fabric_of(end / 2)] &&
      counter_names()[kind].ethtool[0].empty())
    return {};
  Jury jury(most);
  for (const Tally& after : given.after.ends[end].tallies) {
    for (const Count& now : after.counts) {
      if (now.kind == kind) weigh(given, end, after, now, jury);
    }
  }
  return jury.verdict();
}

Mark judge_burn_in(const Case& given, Id link, base::Time least) {
  if (given.before == nullptr) return unchecked("There are no files from before the burn-in.");
  const double seconds = base::to_seconds(least);
  const std::optional<Mark> a = by_port_clock(given, 2 * link, seconds);
  const std::optional<Mark> b = by_port_clock(given, (2 * link) + 1, seconds);
  if (a && b) return worse(*a, *b);
  if (a) return *a;
  if (b) return *b;
  const auto shows = [link](const Evidence& files) {
    return files.ends[std::size_t{2} * link].swept && files.ends[(std::size_t{2} * link) + 1].swept;
  };
  if (!shows(*given.before) || !shows(given.after))
    return unchecked("Neither mlxlink nor a dated sweep shows it both before and after.");
  const auto& start = *std::ranges::max_element(given.before->times, {}, &At<std::int64_t>::value);
  const auto& stop = *std::ranges::min_element(given.after.times, {}, &At<std::int64_t>::value);
  const auto span = static_cast<double>(stop.value - start.value);
  if (span < 0) return unchecked("The sweep from before is the later one.", {start.where, stop.where});
  return judged(span >= seconds, show_span(span) + " between the sweeps", {start.where, stop.where});
}

}  // namespace closwright::audit::acceptance
