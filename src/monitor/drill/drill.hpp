#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/cluster.hpp"
#include "monitor/samples.hpp"

namespace closwright::description {
struct Description;
}

/// Simulated faults, played out as the counters that agents and collectors would send.
namespace closwright::monitor::drill {

enum class Kind : std::uint8_t {
  healthy,
  pfc_storm,
  pfc_deadlock,
  link_flap,
  link_down,
  degraded_link,
  bad_optics,
  hash_imbalance,
  incast,
  slow_nic,
  silent_drops,
  host_not_network,
  unknown,
  described  ///< The description's own `faults`.
};

/// From pfc-storm to unknown, these are the codes of the right verdicts.
inline constexpr std::array<std::string_view, 14> kind_names{
    "healthy",       "pfc-storm",        "pfc-deadlock",   "link-flap", "link-down",
    "degraded-link", "bad-optics",       "hash-imbalance", "incast",    "slow-nic",
    "silent-drops",  "host-not-network", "unknown",        "described"};

constexpr std::string_view name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

struct Timeline {
  Millis start = 0;
  Millis interval = 10'000;
  int intervals = 60;

  [[nodiscard]] Millis end() const { return start + (interval * intervals); }
};

struct Options {
  Kind kind = Kind::healthy;
  std::uint64_t seed = 1;
  std::string at;  ///< DEVICE or DEVICE:PORT. If empty, the seed chooses.
  Timeline timeline;
  /// For one of an endless row of drills: its jobs began then, and do not depend on the seed.
  std::optional<Millis> demo_since;
};

/// What a diagnosis should find. No batch holds any of it.
struct Truth {
  std::string code;  ///< Empty for a healthy run.
  /// Any of these is right: by real names and the plan's port labels. An empty port stands for a whole
  /// device.
  std::vector<Place> places;
  Millis since = 0;
  std::string story;  ///< For people.
  std::string job;    ///< The id of the job that suffers most, if any does.
};

/// It points to the description and the cluster that it is given.
class Drill {
 public:
  /// Runs the simulations. The fault begins between 40% and 70% of the timeline, and lasts to its end.
  /// Throws InputError if this cluster cannot have that fault, or not at that place.
  Drill(const description::Description& description, const cluster::Cluster& cluster, const Options& options);
  Drill(const Drill&) = delete;
  Drill& operator=(const Drill&) = delete;
  ~Drill();

  /// What is reported at the end of an interval, from 0. A job is reported as it begins and ends.
  [[nodiscard]] Batch batch(int interval) const;

  [[nodiscard]] const Truth& truth() const;

  /// The NICs among the readings' places.
  [[nodiscard]] std::vector<Place> nics() const;
  [[nodiscard]] bool infiniband() const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

/// The kinds from pfc_storm to unknown.
std::vector<Kind> shuffled_faults(std::uint64_t seed);

/// A drill of the first of `kinds` that the cluster can have. Throws the last one's InputError if there is
/// none.
std::unique_ptr<Drill> first_possible(const description::Description& description,
                                      const cluster::Cluster& cluster, Options options,
                                      const std::vector<Kind>& kinds);

}  // namespace closwright::monitor::drill
