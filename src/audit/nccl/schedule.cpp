#include "audit/nccl/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/disjoint_sets.hpp"
#include "base/random.hpp"
#include "cluster/routes.hpp"

namespace closwright::audit::nccl {
namespace {

using cluster::NodeId;
using cluster::none;
using cluster::PortId;
using description::LoadBalancing;
using Round = Schedule::Round;

constexpr double sure = std::numeric_limits<double>::infinity();

/// The NICs of each connected part, leaf by leaf.
std::vector<std::vector<NodeId>> parts_of(const cluster::Fabric& fabric) {
  base::DisjointSets<NodeId> sets(fabric.node_count());
  for (const cluster::Link& link : fabric.links) sets.join(link.a.node, link.b.node);
  std::map<NodeId, std::vector<NodeId>> by_root;
  for (NodeId node = fabric.first_switch(); node < fabric.node_count(); ++node) {
    for (const cluster::Port& port : fabric.ports_of(node)) {
      if (!fabric.is_switch(port.peer)) by_root[sets.find(node)].push_back(port.peer);
    }
  }
  std::vector<std::vector<NodeId>> parts;
  for (auto& [ignored, nics] : by_root) {
    if (nics.size() > 1) parts.push_back(std::move(nics));
  }
  return parts;
}

class Planner {
 public:
  Planner(const cluster::Fabric& fabric, const description::Fabric& spec)
      : fabric_(fabric),
        routes_(fabric),
        by_destination_(spec.load_balancing == LoadBalancing::destination),
        by_packet_(spec.load_balancing == LoadBalancing::spray ||
                   spec.load_balancing == LoadBalancing::reps ||
                   spec.load_balancing == LoadBalancing::adaptive),
        parts_(parts_of(fabric)),
        exposure_(fabric.ports().size()),
        share_(fabric.node_count()) {}

  Schedule plan() {
    constexpr std::size_t most_rounds = 64;
    Schedule schedule;
    Round first;
    for (const std::vector<NodeId>& nics : parts_) {
      const std::size_t turn = pair_halves(nics, 0, first);
      pair_halves(nics, turn + 1, schedule.confirmation);
    }
    if (schedule.confirmation == first) schedule.confirmation.clear();
    for (const auto& [a, b] : first) take(a, b);
    for (Round round = std::move(first); !round.empty() && schedule.rounds.size() < most_rounds;) {
      schedule.rounds.push_back(std::move(round));
      round = schedule.rounds.size() < most_rounds ? next_round() : Round{};
    }
    schedule.least_rounds = least_rounds();
    count(schedule);
    return schedule;
  }

 private:
  [[nodiscard]] bool same_server(NodeId a, NodeId b) const {
    return fabric_.endpoints[a].server == fabric_.endpoints[b].server;
  }

  /// Pairs the first half with the second, which in a tree takes every test over the top. The second is
  /// turned by the least number of places, from `turn` on, that leaves no server testing itself. Returns that
  /// number.
  std::size_t pair_halves(const std::vector<NodeId>& nics, std::size_t turn, Round& round) const {
    constexpr std::size_t most_turns = 256;
    const std::size_t half = nics.size() / 2;
    const auto partner = [&](std::size_t i, std::size_t by) { return nics[half + ((i + by) % half)]; };
    const auto is_sound = [&](std::size_t by) {
      for (std::size_t i = 0; i < half; ++i) {
        if (same_server(nics[i], partner(i, by))) return false;
      }
      return true;
    };
    for (std::size_t by = turn; by < turn + std::min(half, most_turns); ++by) {
      if (!is_sound(by)) continue;
      turn = by;
      break;
    }
    for (std::size_t i = 0; i < half; ++i) {
      if (!same_server(nics[i], partner(i, turn))) round.emplace_back(nics[i], partner(i, turn));
    }
    return turn;
  }

  /// Calls `visit` with each port that a queue pair may leave by, and the chance that it does.
  template <class Visit>
  void trace(NodeId from, NodeId to, const Visit& visit) {
    if (!routes_.reachable(from, to)) return;
    if (by_destination_) {
      for (const PortId port : routes_.path_by_destination(from, to)) visit(port, 1.0);
      return;
    }
    visit(fabric_.access_port(from), 1.0);
    std::vector<NodeId> front{routes_.leaf_of(from)};
    share_[front.front()] = 1;
    for (std::size_t next = 0; next < front.size(); ++next) {
      const NodeId at = front[next];
      const std::span<const cluster::Routes::LocalPort> choices = routes_.next_ports(at, to);
      const double each = std::exchange(share_[at], 0) / static_cast<double>(choices.size());
      for (const cluster::Routes::LocalPort choice : choices) {
        const PortId port = fabric_.port_ids(at).first + choice;
        visit(port, each);
        const NodeId peer = fabric_.ports()[port].peer;
        if (!fabric_.is_switch(peer)) continue;
        if (share_[peer] == 0) front.push_back(peer);
        share_[peer] += each;
      }
    }
  }

  void take(NodeId a, NodeId b) {
    const auto expose = [&](PortId port, double chance) {
      exposure_[port] += by_packet_ || chance > 1 - 1e-9 ? sure : -std::log1p(-chance);
    };
    trace(a, b, expose);
    trace(b, a, expose);
  }

  int gain_of(NodeId a, NodeId b) {
    int gain = 0;
    const auto note = [&](PortId port, double /*chance*/) { gain += exposure_[port] == 0 ? 1 : 0; };
    trace(a, b, note);
    trace(b, a, note);
    return gain;
  }

  /// Those across a link of its leaf that no test has crossed, and some by lot.
  std::vector<NodeId> candidates(NodeId nic, const std::vector<NodeId>& nics, const std::vector<bool>& busy) {
    constexpr int draws = 16;
    std::vector<NodeId> found;
    const cluster::IdRange ports = fabric_.port_ids(routes_.leaf_of(nic));
    for (PortId port = ports.first; port < ports.end; ++port) {
      const cluster::Port& hop = fabric_.ports()[port];
      if (exposure_[port] > 0 && exposure_[hop.reverse] > 0) continue;
      for (const cluster::Port& beyond : fabric_.ports_of(hop.peer)) {
        if (!fabric_.is_switch(beyond.peer) && !busy[beyond.peer]) found.push_back(beyond.peer);
      }
    }
    found.resize(std::min<std::size_t>(found.size(), draws));
    for (int draw = 0; draw < draws; ++draw) found.push_back(nics[random_.below(nics.size())]);
    return found;
  }

  /// Greedy: each free NIC takes the partner that adds most, if any adds something.
  Round next_round() {
    Round round;
    std::vector<bool> busy(fabric_.endpoints.size());
    auto missing = std::ranges::count(exposure_, 0.0);
    for (const std::vector<NodeId>& nics : parts_) {
      for (const NodeId nic : nics) {
        if (missing <= 0) return round;
        if (busy[nic] || (!by_destination_ && !lacks_nearby(nic))) continue;
        std::pair<int, NodeId> best{0, none};
        for (const NodeId other : candidates(nic, nics, busy)) {
          if (busy[other] || same_server(nic, other)) continue;
          if (const int gain = gain_of(nic, other); gain > best.first) best = {gain, other};
        }
        if (best.second == none) continue;
        take(nic, best.second);
        missing -= best.first;
        busy[nic] = busy[best.second] = true;
        round.emplace_back(nic, best.second);
      }
    }
    return round;
  }

  /// Whether a link of its leaf, or of a switch next to that, is still to be crossed.
  [[nodiscard]] bool lacks_nearby(NodeId nic) const {
    const auto lacks = [&](NodeId node) {
      const cluster::IdRange ports = fabric_.port_ids(node);
      return std::ranges::count(std::span(exposure_).subspan(ports.first, ports.size()), 0.0) > 0;
    };
    const NodeId leaf = routes_.leaf_of(nic);
    return lacks(leaf) || std::ranges::any_of(fabric_.ports_of(leaf),
                                              [&](const cluster::Port& port) { return lacks(port.peer); });
  }

  /// An odd NIC sits out a round. And where a test has one path, a leaf's NICs cross one uplink each a round.
  [[nodiscard]] int least_rounds() const {
    int least = 0;
    for (const std::vector<NodeId>& nics : parts_) least = std::max(least, nics.size() % 2 == 0 ? 1 : 2);
    for (NodeId node = fabric_.first_switch(); by_destination_ && node < fabric_.node_count(); ++node) {
      int nics = 0;
      int uplinks = 0;
      for (PortId port = fabric_.port_ids(node).first; port < fabric_.port_ids(node).end; ++port) {
        const NodeId peer = fabric_.ports()[port].peer;
        if (!fabric_.is_switch(peer)) {
          ++nics;
        } else if (fabric_.switch_at(peer).tier > fabric_.switch_at(node).tier && exposure_[port] > 0) {
          ++uplinks;
        }
      }
      if (nics > 0) least = std::max(least, base::divide_up(uplinks, nics));
    }
    return least;
  }

  void count(Schedule& schedule) const {
    for (PortId port = 0; port < exposure_.size(); ++port) {
      const PortId reverse = fabric_.ports()[port].reverse;
      if (reverse < port) continue;
      const double least = std::min(exposure_[port], exposure_[reverse]);
      if (least == 0 || least == sure) {
        ++(least == 0 ? schedule.unreached : schedule.certain);
        continue;
      }
      ++schedule.by_hash;
      schedule.exposures.insert(schedule.exposures.end(), {exposure_[port], exposure_[reverse]});
    }
  }

  const cluster::Fabric& fabric_;
  cluster::Routes routes_;
  bool by_destination_;
  bool by_packet_;
  std::vector<std::vector<NodeId>> parts_;
  std::vector<double> exposure_;  ///< By port.
  std::vector<double> share_;     ///< By node, while a path is traced.
  base::Random random_{0, "pair tests"};
};

}  // namespace

double Schedule::chance(int queue_pairs) const {
  double missed = 0;
  for (const double exposure : exposures) missed += std::exp(-exposure * queue_pairs);
  return std::max(0.0, 1 - missed);
}

Schedule schedule_of(const cluster::Fabric& fabric, const description::Fabric& spec) {
  return Planner(fabric, spec).plan();
}

}  // namespace closwright::audit::nccl
