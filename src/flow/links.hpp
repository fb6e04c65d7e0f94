#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "workload/fault_clock.hpp"

namespace closwright::flow {

/// The shares of some traffic that meet each kind of trouble.
struct Harm {
  double loss = 0;  ///< Corrupted, at random.
  double dead = 0;  ///< Sent over a link that delivers nothing.
  double held = 0;  ///< Sent to a port that pauses without end.

  /// The next hop of the same traffic. Dead shares do not add up: what goes into a dead switch is the same
  /// traffic that would have come out of it.
  void then(const Harm& next) {
    loss += next.loss * (1 - loss);
    dead = std::max(dead, next.dead);
    held = std::max(held, next.held);
  }

  /// Another way, which this share of the traffic takes.
  void add(const Harm& other, double share) {
    loss += share * other.loss;
    dead += share * other.dead;
    held += share * other.held;
  }

  bool operator==(const Harm&) const = default;
};

/// The share of what it sends that go-back-N delivers, with this many packets under way.
inline double go_back_goodput(double loss, double packets) { return (1 - loss) / (1 + (loss * packets)); }

/// What each port can carry, and what it does to packets, as faults come and go.
class Links {
 public:
  explicit Links(const workload::Scenario& scenario);

  /// Bytes a second: its speed, or what a cap, credits and link-level retry leave of it. A dead link keeps
  /// it.
  [[nodiscard]] double capacity(cluster::PortId port) const { return capacities_[port]; }

  [[nodiscard]] bool ever_harmful() const { return !harms_.empty(); }
  [[nodiscard]] Harm harm(cluster::PortId port) const { return harms_.empty() ? Harm{} : harms_[port]; }
  [[nodiscard]] bool short_of_credits() const { return short_of_credits_; }

  /// Returns whether some port's harm has changed.
  bool set(cluster::PortId port, const workload::PortState& state, base::Time now);

  /// Adds for how long storms have held each port.
  void count_pauses(base::Time end, std::vector<workload::PortCounters>& ports) const;

 private:
  struct Pause {
    base::Time since = base::never;
    base::Time total{};
    base::Time longest{};
    void end(base::Time now);
  };

  bool set_harm(cluster::PortId port, const Harm& harm);

  const workload::Scenario& scenario_;
  std::size_t priorities_;
  bool pauses_work_;
  bool short_of_credits_ = false;
  std::vector<double> capacities_;
  std::vector<Harm> harms_;  ///< Empty until there is any.
  std::map<cluster::PortId, Pause> pauses_;
};

}  // namespace closwright::flow
