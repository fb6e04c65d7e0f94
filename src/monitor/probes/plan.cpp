#include "monitor/probes/plan.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/random.hpp"
#include "config/intent.hpp"
#include "monitor/probes/paths.hpp"

namespace closwright::monitor {
namespace {

using cluster::NodeId;
using cluster::none;
using cluster::PortId;

constexpr int targets_per_nic = 4;
constexpr double accepted_miss = 1e-3;  // The chance that some link of a fabric has no flow.
constexpr double certain = 1e3;         // Stands for -log(0).

/// NICs that are joined by switches, and may all talk to each other.
struct Circle {
  std::vector<NodeId> nics;
  std::set<std::pair<NodeId, NodeId>> pairs;
  /// With one source port, exp(-weight) is the chance that none of its flows leaves by the port.
  std::vector<std::pair<PortId, double>> weights;
};

class Planner {
 public:
  Planner(const ProbePaths& paths, std::uint32_t index)
      : paths_(paths),
        index_(index),
        graph_(paths.graph(index)),
        routes_(*paths.routes(index)),
        nics_(graph_.endpoints.size()),
        circle_of_(graph_.endpoints.size(), none),
        weight_(graph_.ports().size()),
        scratch_(graph_.ports().size()) {}

  /// Returns a bound on the chance that a link is missed.
  double add_to(ProbePlan& plan) {
    form_circles();
    for (Circle& circle : circles_) {
      for (int round = 0; round < targets_per_nic; ++round) pair_up(circle, round);
      weigh(circle, circle.pairs);
    }
    add_neighbours();

    const auto reached = std::ranges::count_if(weight_, [](double weight) { return weight > 0; });
    const double wanted = std::log(static_cast<double>(reached + 1) / accepted_miss);
    std::vector<double> total(weight_.size());
    for (const Circle& circle : circles_) {
      double ports = 1;
      for (const auto& entry : circle.weights)
        ports = std::max(ports, std::ceil(wanted / weight_[entry.first]));
      ports = std::min<double>(ports, most_source_ports);
      for (const auto& [port, weight] : circle.weights) total[port] += ports * weight;
      write(circle, static_cast<int>(ports), plan);
    }
    double miss = 0;
    for (PortId port = 0; port < total.size(); ++port) {
      const PortId reverse = graph_.ports()[port].reverse;
      if (total[port] > 0) miss += std::exp(-total[port]);
      if (port < reverse && total[port] + total[reverse] > 0) ++plan.links_reached;
    }
    plan.links += std::ssize(graph_.links);
    return miss;
  }

 private:
  /// By server: a number that those share who may talk on any port, or `none`.
  [[nodiscard]] std::vector<std::uint32_t> parties() const {
    const config::Intent& intent = paths_.intent();
    std::vector<std::uint32_t> party(intent.hosts.size(), intent.fabrics[index_].isolated ? none : 0);
    if (!intent.fabrics[index_].isolated) return party;
    const auto add = [&](const std::vector<cluster::ServerId>& servers) {
      for (const cluster::ServerId server : servers) party[server] = servers.front();
    };
    for (const tenancy::Member& member : intent.policy.members) {
      if (member.groups.empty()) add(member.servers);
      std::ranges::for_each(member.groups, add);
    }
    return party;
  }

  void form_circles() {
    const std::vector<std::uint32_t> party = parties();
    std::map<std::uint32_t, std::vector<std::uint32_t>> known;
    for (const config::Host& host : paths_.intent().hosts) {
      if (party[host.server] == none) continue;
      std::vector<std::uint32_t>& own = known[party[host.server]];
      for (const config::Nic& nic : host.nics) {
        if (nic.fabric != index_ || !nic.address || nic.standby || routes_.leaf_of(nic.node) == none)
          continue;
        auto found = std::ranges::find_if(own, [&](std::uint32_t circle) {
          return routes_.reachable(nic.node, circles_[circle].nics.front());
        });
        if (found == own.end()) {
          found = own.insert(own.end(), static_cast<std::uint32_t>(circles_.size()));
          circles_.emplace_back();
        }
        circles_[*found].nics.push_back(nic.node);
        circle_of_[nic.node] = *found;
        nics_[nic.node] = &nic;
      }
    }
  }

  /// A server would deliver to its own NIC without the network.
  [[nodiscard]] bool apart(NodeId a, NodeId b) const {
    return graph_.endpoints[a].server != graph_.endpoints[b].server;
  }

  /// In a ring that is ordered by leaf, each NIC takes the one that is at least a leaf further on.
  void pair_up(Circle& circle, int round) const {
    base::Random random(static_cast<std::uint64_t>(round), "probes", circle.nics.front());
    const std::uint64_t salt = random.next();
    std::vector<NodeId> ring = circle.nics;
    std::ranges::sort(ring, {}, [&](NodeId nic) {
      return std::pair(base::mix(salt + routes_.leaf_of(nic)), base::mix(salt + nic));
    });
    std::map<NodeId, std::size_t> on_leaf;
    std::size_t shift = 0;
    for (const NodeId nic : ring) shift = std::max(shift, ++on_leaf[routes_.leaf_of(nic)]);
    shift = 2 * shift > ring.size() ? ring.size() / 2 : shift + random.below(ring.size() - (2 * shift) + 1);
    for (std::size_t i = 0; i < ring.size(); ++i) {
      for (std::size_t step = 0; step < ring.size(); ++step) {
        const NodeId target = ring[(i + shift + step) % ring.size()];
        if (!apart(ring[i], target)) continue;
        circle.pairs.emplace(ring[i], target);
        break;
      }
    }
  }

  void weigh(Circle& circle, const std::set<std::pair<NodeId, NodeId>>& pairs) {
    struct Route {
      NodeId from = 0;
      NodeId to = 0;
      int count = 0;
    };
    std::map<std::pair<NodeId, NodeId>, Route> by_leaves;
    std::vector<PortId> touched;
    const auto add = [&](PortId port, double weight) {
      if (scratch_[port] == 0) touched.push_back(port);
      scratch_[port] += weight;
    };
    for (const auto& [a, b] : pairs) {
      for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
        ++by_leaves.try_emplace({routes_.leaf_of(from), routes_.leaf_of(to)}, Route{from, to})
              .first->second.count;
        add(graph_.access_port(from), certain);
        add(graph_.ports()[graph_.access_port(to)].reverse, certain);
      }
    }
    for (const auto& [leaves, route] : by_leaves) {
      for (const auto [port, chance] : paths_.between({index_, route.from}, {index_, route.to}))
        add(port, route.count * (chance < 1 ? -std::log1p(-chance) : certain));
    }
    for (const PortId port : touched) {
      weight_[port] += scratch_[port];
      circle.weights.emplace_back(port, std::exchange(scratch_[port], 0));
    }
  }

  /// Where leaves are joined directly, as in a Dragonfly, pairs drawn by chance leave links out.
  void add_neighbours() {
    for (PortId id = 0; id < weight_.size(); ++id) {
      const cluster::Port port = graph_.ports()[id];
      if (!graph_.is_switch(port.node) || !graph_.is_switch(port.peer)) continue;
      const auto circle_at = [&](NodeId node) { return graph_.is_switch(node) ? none : circle_of_[node]; };
      for (const cluster::Port& near : graph_.ports_of(port.node)) {
        if (weight_[id] >= 1) break;
        if (circle_at(near.peer) == none) continue;
        const auto others = graph_.ports_of(port.peer);
        if (std::ranges::all_of(others, [&](const cluster::Port& far) { return graph_.is_switch(far.peer); }))
          break;
        Circle& circle = circles_[circle_at(near.peer)];
        for (const cluster::Port& far : others) {
          if (circle_at(far.peer) != circle_at(near.peer) || !apart(near.peer, far.peer)) continue;
          if (!circle.pairs.emplace(near.peer, far.peer).second) continue;
          weigh(circle, {{near.peer, far.peer}});
          break;
        }
      }
    }
  }

  void write(const Circle& circle, int source_ports, ProbePlan& plan) const {
    const auto end_of = [&](NodeId nic) {
      return ProbeEnd{paths_.place({index_, nic}), nics_[nic]->address->address};
    };
    const std::vector<config::TrafficClass>& classes = paths_.intent().fabrics[index_].classes;
    NodeId last = none;
    for (const auto& [from, to] : circle.pairs) {
      if (from != std::exchange(last, from)) {
        const auto own = std::ranges::find(classes, nics_[from]->priority, &config::TrafficClass::priority);
        plan.nics.push_back({end_of(from), own == classes.end() ? 0 : own->dscp, source_ports});
      }
      plan.nics.back().targets.push_back(end_of(to));
    }
  }

  const ProbePaths& paths_;
  std::uint32_t index_;
  const cluster::Fabric& graph_;
  const cluster::Routes& routes_;
  std::vector<const config::Nic*> nics_;
  std::vector<std::uint32_t> circle_of_;
  std::vector<Circle> circles_;
  std::vector<double> weight_;  ///< By port, of all circles.
  std::vector<double> scratch_;
};

}  // namespace

ProbePlan plan_probes(const ProbePaths& paths) {
  ProbePlan plan;
  double miss = 0;
  for (std::uint32_t index = 0; index < paths.intent().fabrics.size(); ++index) {
    if (paths.routes(index) != nullptr) miss += Planner(paths, index).add_to(plan);
  }
  plan.chance = plan.nics.empty() ? 0 : std::max(0.0, 1 - miss);
  return plan;
}

}  // namespace closwright::monitor
