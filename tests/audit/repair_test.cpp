#include "audit/cabling/repair.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "base/random.hpp"
#include "support/case_count.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;
using Graph = std::multiset<std::pair<Id, Id>>;

Graph graph_of(const std::vector<Wire>& wires) {
  Graph graph;
  for (const Wire& wire : wires) graph.insert(std::minmax(wire[0].node, wire[1].node));
  return graph;
}

/// Breadth first over every way to move one plug, remove a cable or add a planned one.
std::size_t fewest_steps(const Graph& from, const Graph& to, Id nodes) {
  std::map<Graph, std::size_t> steps{{from, 0}};
  for (std::deque<Graph> queue{from}; !steps.contains(to); queue.pop_front()) {
    const Graph& graph = queue.front();
    const auto reach = [&](const Graph& next) {
      if (steps.emplace(next, steps[graph] + 1).second) queue.push_back(next);
    };
    for (const auto& edge : graph) {
      Graph without = graph;
      without.erase(without.find(edge));
      reach(without);
      for (Id choice = 0; choice < 2 * nodes; ++choice) {
        Graph moved = without;
        moved.insert(std::minmax(choice % 2 == 0 ? edge.first : edge.second, choice / 2));
        reach(moved);
      }
    }
    for (auto edge = to.begin(); edge != to.end() && graph.size() < std::max(from.size(), to.size());
         ++edge) {
      Graph with = graph;
      with.insert(*edge);
      reach(with);
    }
  }
  return steps[to];
}

std::vector<Wire> random_wires(const std::vector<Plug>& sockets, std::size_t count, bool loops,
                               base::Random& random) {
  std::vector<Plug> plugs = sockets;
  random.shuffle(plugs);
  std::vector<Wire> wires;
  for (std::size_t i = 0; i + 1 < plugs.size() && wires.size() < count; i += 2) {
    if (loops || plugs[i].node != plugs[i + 1].node) wires.push_back({plugs[i], plugs[i + 1]});
  }
  return wires;
}

/// Does the work, never into a full socket, and gives the number of steps.
std::size_t carry_out(const Repair& repair, std::vector<Wire>& wires) {
  std::set<Id> full;
  for (const Wire& wire : wires) full.insert({wire[0].socket, wire[1].socket});
  const auto plug = [&](const Plug& to) { EXPECT_TRUE(to.socket != none && full.insert(to.socket).second); };
  std::size_t steps = repair.extra.size() + repair.missing.size();
  for (const Id cable : repair.extra) {
    for (const Plug& end : wires[cable]) full.erase(end.socket);
  }
  for (const Chain& chain : repair.chains) {
    steps += chain.moves.size();
    for (const Move& move : chain.moves) {
      full.erase(wires[move.cable].at(move.end).socket);
      if (!chain.cycle || &move != &chain.moves.front()) plug(move.to);
      wires[move.cable].at(move.end) = move.to;
    }
    if (chain.cycle) plug(chain.moves.front().to);
  }
  for (const auto cable : std::views::reverse(repair.extra)) wires.erase(wires.begin() + cable);
  for (const auto& [link, wire] : repair.missing) {
    plug(wire[0]);
    plug(wire[1]);
    wires.push_back(wire);
  }
  return steps;
}

/// Nodes have one socket, as a NIC has, or up to `most`.
std::vector<Plug> random_sockets(Id nodes, Id most, base::Random& random) {
  std::vector<Plug> sockets;
  for (Id node = 0; node < nodes; ++node) {
    for (std::uint64_t i = 1 + random.below(most); i > 0; --i)
      sockets.push_back({node, static_cast<Id>(sockets.size())});
  }
  return sockets;
}

TEST(Repair, TakesNoMoreStepsThanAnExhaustiveSearch) {
  constexpr Id nodes = 4;
  std::size_t most = 0;
  for (int seed = 0; seed < testing::case_count(150); ++seed) {
    base::Random random(seed, "small");
    const std::vector<Plug> sockets = random_sockets(nodes, 4, random);
    const std::vector<Wire> planned = random_wires(sockets, 4, false, random);
    std::vector<Wire> seen = random_wires(sockets, 3 + random.below(2), true, random);
    const std::size_t fewest = fewest_steps(graph_of(seen), graph_of(planned), nodes);
    ASSERT_EQ(carry_out(repair(seen, planned, [](Id) { return true; }), seen), fewest) << "seed " << seed;
    ASSERT_EQ(graph_of(seen), graph_of(planned)) << "seed " << seed;
    most = std::max(most, fewest);
  }
  EXPECT_GE(most, 4);
}

TEST(Repair, FindsTheBestOfAllPairingsOfCablesWithLinks) {
  for (int seed = 0; seed < testing::case_count(100); ++seed) {
    base::Random random(seed, "middle");
    const std::vector<Plug> sockets = random_sockets(10, 4, random);
    const std::vector<Wire> planned = random_wires(sockets, 6, false, random);
    std::vector<Wire> seen = random_wires(sockets, planned.size(), true, random);
    std::vector<std::size_t> order(planned.size());
    std::iota(order.begin(), order.end(), 0);
    int fewest = 100;
    do {
      int moves = 0;
      for (std::size_t i = 0; i < order.size(); ++i) {
        const auto& [a, b] = seen[i];
        const auto& [c, d] = planned[order[i]];
        moves += std::min((a.node != c.node) + (b.node != d.node), (a.node != d.node) + (b.node != c.node));
      }
      fewest = std::min(fewest, moves);
    } while (std::ranges::next_permutation(order).found);
    ASSERT_EQ(carry_out(repair(seen, planned, [](Id) { return true; }), seen), fewest) << "seed " << seed;
  }
}

TEST(Repair, MendsFabricsThatWereCabledAtRandom) {
  for (int seed = 0; seed < testing::case_count(100); ++seed) {
    base::Random random(seed, "large");
    const std::vector<Plug> sockets = random_sockets(40, 12, random);
    const std::vector<Wire> planned = random_wires(sockets, 100 + random.below(50), false, random);
    std::vector<Wire> seen = random_wires(sockets, 100 + random.below(50), true, random);
    carry_out(repair(seen, planned, [](Id) { return true; }), seen);
    ASSERT_EQ(graph_of(seen), graph_of(planned)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace closwright::audit::cabling
