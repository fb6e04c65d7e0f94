#include <gmock/gmock.h>

#include <functional>

#include "base/random.hpp"
#include "monitor/probes/flows.hpp"
#include "monitor/probes/locate.hpp"
#include "monitor/probes/plan.hpp"
#include "support/intended.hpp"
#include "support/scratch.hpp"

namespace closwright::monitor {
namespace {

using cluster::PortId;
using ::testing::HasSubstr;
using testing::plain_fabric;

struct Probed : testing::Intended {
  explicit Probed(const std::string& yaml, const std::vector<std::string>& overrides = {})
      : Intended(yaml, overrides), paths(intent), plan(plan_probes(paths)) {}

  /// Runs the plan under a hash that it does not know. `loss` is by sending port.
  [[nodiscard]] std::vector<Probe> run(const std::function<double(PortId)>& loss, std::uint64_t seed = 1,
                                       int sent = 120) const {
    base::Random random(seed, "test");
    std::vector<Probe> probes;
    for (const ProbingNic& nic : plan.nics) {
      for (const ProbeEnd& target : nic.targets) {
        for (int port = 0; port < nic.source_ports; ++port) {
          Probe& probe = probes.emplace_back(Probe{nic.place, target.place, port, {0, 60'000}, sent});
          double kept = 1;
          const auto way = [&](const Place& from, const Place& to) {
            const cluster::FlowKey key(static_cast<std::uint32_t>(random.next()), 0, 0, 0);
            const auto path = paths.routes(0)->path(paths.find(from)->node, paths.find(to)->node, key);
            for (const PortId each : path) kept *= 1 - loss(each);
            return paths.hops(0, path);
          };
          probe.hops = way(probe.from, probe.to);
          probe.hops_back = way(probe.to, probe.from);
          for (int i = 0; i < sent && kept < 1; ++i) probe.lost += random.uniform() < kept ? 0 : 1;
        }
      }
    }
    return probes;
  }

  [[nodiscard]] PortId uplink(const std::string& name) const { return box(name).ports.back().id; }
  [[nodiscard]] cluster::LinkId link(PortId port) const { return fabric().ports()[port].link; }

  ProbePaths paths;
  ProbePlan plan;
};

auto on(PortId bad, double rate, double elsewhere = 0) {
  return [=](PortId port) { return port == bad ? rate : elsewhere; };
}

TEST(ProbePlan, CoversEveryLinkWithFewFlows) {
  for (const auto& [servers, ports] : {std::pair(32, 8), std::pair(128, 8), std::pair(512, 32)}) {
    const Probed probed(plain_fabric(servers, ports));
    EXPECT_EQ(probed.plan.links_reached, std::ssize(probed.fabric().links));
    EXPECT_GE(probed.plan.chance, 0.999);
    EXPECT_LE(probed.plan.flows(), 16 * servers);
    const ProbeCoverage coverage = probe_coverage(probed.paths, probed.run(on(0, 0)));
    EXPECT_EQ(coverage.links_covered, probed.plan.links);
    EXPECT_EQ(coverage.guessed, 0);
  }
}

TEST(ProbePlan, ReachesTheLinksOfADragonfly) {
  const Probed probed(plain_fabric(72, 7, "dragonfly"));
  EXPECT_EQ(probe_coverage(probed.paths, probed.run(on(0, 0))).links_covered,
            std::ssize(probed.fabric().links));
}

TEST(ProbePlan, StaysInsideTenants) {
  const Probed probed(plain_fabric(32, 8) + "tenants: {a: {servers: 'h-[1-4]'}, b: {servers: 'h-[5-8]'}}\n");
  ASSERT_EQ(probed.plan.nics.size(), 8);
  for (const ProbingNic& nic : probed.plan.nics) {
    for (const ProbeEnd& target : nic.targets)
      EXPECT_EQ(nic.place.device < "h-5", target.place.device < "h-5");
  }
  // Each tenant fills one leaf, so only the servers' own links are crossed.
  EXPECT_EQ(probed.plan.links_reached, 8);
}

TEST(ProbePlan, AShareSurvivesJson) {
  const Probed probed(plain_fabric(32, 8));
  const ProbePlan share = probed.plan.share("H-7.example.org");
  ASSERT_EQ(share.nics.size(), 1);
  EXPECT_EQ(share.nics[0].address, probed.intent.hosts[6].nics[0].address->address);
  EXPECT_EQ(share.nics[0].dscp, 26);
  EXPECT_EQ(read_probe_plan(write_probe_plan(share)).nics, share.nics);
  const auto refusal = [](const std::string& json) {
    return testing::refusal([&] { return read_probe_plan(json); });
  };
  EXPECT_THAT(refusal("{"), HasSubstr("not JSON"));
  EXPECT_THAT(refusal(std::string(100'000, '[')), HasSubstr("nested"));
  EXPECT_THAT(refusal(R"({"nics": [{"address": "224.0.0.1"}]})"), HasSubstr("one host's"));
}

TEST(ProbePaths, AHiddenHopIsGuessedAmongThoseThatFit) {
  const Probed probed(plain_fabric(32, 8));  // 8 leaves and 4 spines.
  const auto path = probed.paths.routes(0)->path(0, 31, {});
  std::vector<std::string> hops = probed.paths.hops(0, path);
  const auto chances = [&] {
    std::vector<double> all;
    for (const auto crossing : probed.paths.between({0, 0}, {0, 31}, hops)) all.push_back(crossing.chance);
    return all;
  };
  hops[1] = "";  // The last leaf's port still shows the spine.
  EXPECT_THAT(chances(), ::testing::ElementsAre(1, 1, 1, 1));
  hops[2] = "";
  EXPECT_THAT(chances(), ::testing::ElementsAre(1, .25, .25, .25, .25, .25, .25, .25, .25, 1));
}

TEST(Locator, NamesAnyLinkAtHighAndLowRates) {
  const Probed probed(plain_fabric(128, 8));
  base::Random random(1, "links");
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const auto bad = static_cast<PortId>(random.below(probed.fabric().ports().size()));
    const double rate = std::array{1.0, 0.2, 0.02}[seed % 3];
    const auto drops = locate_drops(probed.paths, probed.run(on(bad, rate, 1e-5), seed));
    ASSERT_EQ(drops.size(), 1) << seed;
    ASSERT_EQ(drops[0].suspects.size(), 1) << seed;
    EXPECT_EQ(probed.link(drops[0].suspects[0].port), probed.link(bad)) << seed;
    EXPECT_TRUE(!drops[0].suspects[0].one_way || drops[0].suspects[0].port == bad) << seed;
    EXPECT_EQ(drops[0].guessed, 0);
  }
}

TEST(Locator, NamesASwitchOnceAndTwoLinksApart) {
  const Probed probed(plain_fabric(32, 8));
  const cluster::NodeId spine = probed.box("spine-2").node;
  auto drops = locate_drops(probed.paths, probed.run([&](PortId port) {
    return probed.fabric().ports()[port].node == spine ? 0.1 : 0;
  }));
  ASSERT_EQ(drops.size(), 1);
  EXPECT_EQ(drops[0].suspects[0].node, spine);

  const std::vector<PortId> bad{probed.uplink("leaf-1"), probed.uplink("leaf-5")};
  drops = locate_drops(probed.paths,
                       probed.run([&](PortId port) { return std::ranges::count(bad, port) * 0.3; }));
  ASSERT_EQ(drops.size(), 2);
  EXPECT_THAT(bad, ::testing::UnorderedElementsAre(drops[0].suspects[0].port, drops[1].suspects[0].port));
  EXPECT_TRUE(drops[0].suspects[0].one_way);
}

TEST(Locator, NoiseNamesNothingAndHidesNothing) {
  const Probed probed(plain_fabric(32, 8));
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const double noise = std::array{1e-5, 1e-4, 1e-3, 1e-2}[seed % 4];
    std::vector<Probe> probes = probed.run(on(0, noise, noise), seed);
    probes[seed].lost = probes[seed].sent;
    EXPECT_EQ(locate_drops(probed.paths, probes).size(), 0) << seed;
    const auto drops = locate_drops(probed.paths, probed.run(on(probed.uplink("leaf-3"), 0.3, noise), seed));
    ASSERT_EQ(drops.size(), 1) << seed;
    EXPECT_EQ(drops[0].suspects[0].port, probed.uplink("leaf-3"));
  }
}

TEST(Locator, WithoutTracesAllUplinksOfTheLeafAreSuspects) {
  const Probed probed(plain_fabric(32, 8));
  std::vector<Probe> probes = probed.run(on(probed.uplink("leaf-3"), 1));
  for (Probe& probe : probes) probe.hops = probe.hops_back = {};
  const auto drops = locate_drops(probed.paths, probes);
  ASSERT_EQ(drops.size(), 1);
  EXPECT_EQ(drops[0].guessed, drops[0].flows);
  std::vector<cluster::LinkId> links;
  for (const auto& suspect : drops[0].suspects) links.push_back(probed.link(suspect.port));
  EXPECT_THAT(links, ::testing::AllOf(::testing::SizeIs(4),
                                      ::testing::Contains(probed.link(probed.uplink("leaf-3")))));
}

TEST(Locator, AStoppedAgentIsNoFaultOfItsLink) {
  const Probed probed(plain_fabric(32, 8));
  std::vector<Probe> probes = probed.run(on(probed.fabric().access_port(0), 1));
  EXPECT_EQ(locate_drops(probed.paths, probes).size(), 1);
  std::erase_if(probes, [](const Probe& probe) { return probe.from.device == "h-1"; });
  EXPECT_EQ(locate_drops(probed.paths, probes).size(), 0);
}

}  // namespace
}  // namespace closwright::monitor
