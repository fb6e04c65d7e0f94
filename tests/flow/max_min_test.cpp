#include "flow/max_min.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/random.hpp"

namespace closwright::flow {
namespace {

constexpr double no_ceiling = std::numeric_limits<double>::infinity();

void solve(MaxMin& solver) {
  solver.solve([](FlowId) {});
}

TEST(MaxMin, AFlowHeldElsewhereLeavesItsShareToTheOthers) {
  // Link 0 (10) carries a and b; link 1 (2) carries b. So b gets 2, and a the other 8.
  const std::vector<Use> a{{0, 1, 1}};
  const std::vector<Use> b{{0, 1, 1}, {1, 1, 1}};
  MaxMin solver({10, 2}, 2);
  solver.add(0, a, no_ceiling);
  solver.add(1, b, no_ceiling);
  solve(solver);
  EXPECT_DOUBLE_EQ(solver.rate(0), 8);
  EXPECT_DOUBLE_EQ(solver.rate(1), 2);
  EXPECT_EQ(solver.bottleneck(1), 1U);

  solver.set_capacity(1, 100);
  solve(solver);
  EXPECT_DOUBLE_EQ(solver.rate(0), 5);
  solver.remove(1);
  solve(solver);
  EXPECT_DOUBLE_EQ(solver.rate(0), 10);
}

TEST(MaxMin, AChangeSolvesOnlyWhatItReaches) {
  // A hundred flows, each held to 1 by a link of its own, all cross one link that has room to spare.
  std::vector<double> capacities(102, 1);
  capacities[0] = 1000;
  std::vector<std::vector<Use>> uses;
  MaxMin solver(capacities, 101);
  for (FlowId id = 0; id <= 100; ++id) uses.push_back({{0, 1, 1}, {id + 1, 1, 1}});
  for (FlowId id = 0; id < 100; ++id) solver.add(id, uses[id], no_ceiling);
  EXPECT_EQ(solver.solve([](FlowId) {}), 100U);
  solver.add(100, uses[100], no_ceiling);
  EXPECT_EQ(solver.solve([](FlowId) {}), 1U);
  solver.remove(7);
  EXPECT_EQ(solver.solve([](FlowId) {}), 0U);
}

struct Demand {
  std::vector<Use> uses;
  double ceiling = no_ceiling;
};

/// The definition: nothing is overloaded, and each flow is at its ceiling or fastest on a full resource.
bool is_max_min(const MaxMin& solver, const std::vector<double>& capacities,
                const std::map<FlowId, Demand>& flows) {
  constexpr double slack = 1e-6;
  std::vector<double> load(capacities.size());
  std::vector<double> top(capacities.size());
  for (const auto& [id, flow] : flows) {
    for (const Use& use : flow.uses) {
      load[use.resource] += solver.rate(id) * use.amount;
      top[use.resource] = std::max(top[use.resource], solver.rate(id));
    }
  }
  for (std::size_t i = 0; i < load.size(); ++i) {
    if (load[i] > capacities[i] + slack) return false;
  }
  return std::ranges::all_of(flows, [&](const auto& entry) {
    const double rate = solver.rate(entry.first);
    if (rate > entry.second.ceiling - slack) return rate < entry.second.ceiling + slack;
    return std::ranges::any_of(entry.second.uses, [&](const Use& use) {
      return load[use.resource] > capacities[use.resource] - slack && rate > top[use.resource] - slack;
    });
  });
}

Demand any_demand(base::Random& random, std::size_t resources) {
  Demand demand{.ceiling = random.below(4) == 0 ? 0.1 + random.uniform() : no_ceiling};
  for (std::uint64_t hops = 1 + random.below(4); hops > 0; --hops) {
    const auto resource = static_cast<ResourceId>(random.below(resources));
    if (std::ranges::count(demand.uses, resource, &Use::resource) > 0) continue;
    demand.uses.push_back({resource, 1, random.below(2) == 0 ? 1 : 0.1 + (3 * random.uniform())});
  }
  return demand;
}

TEST(MaxMin, StaysFairThroughRandomChanges) {
  constexpr FlowId most_flows = 80;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    base::Random random(seed, "max-min");
    std::vector<double> capacities(2 + random.below(40));
    for (double& capacity : capacities) capacity = static_cast<double>(1 + random.below(4));
    MaxMin solver(capacities, most_flows);
    std::map<FlowId, Demand> flows;
    for (int step = 0; step < 600; ++step) {
      const auto id = static_cast<FlowId>(random.below(most_flows));
      if (random.below(10) == 0) {
        const auto resource = static_cast<ResourceId>(random.below(capacities.size()));
        solver.set_capacity(resource, capacities[resource] = 0.5 + (4 * random.uniform()));
      } else if (flows.contains(id)) {
        solver.remove(id);
        flows.erase(id);
      } else {
        const Demand& demand = flows[id] = any_demand(random, capacities.size());
        solver.add(id, demand.uses, demand.ceiling);
      }
      if (random.below(2) == 0) continue;
      solve(solver);
      ASSERT_TRUE(is_max_min(solver, capacities, flows)) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace closwright::flow
