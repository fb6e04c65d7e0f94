#include <gmock/gmock.h>

#include <map>

#include "audit/accepted.hpp"
#include "audit/audit.hpp"
#include "audit/pricing.hpp"
#include "audit/spelling.hpp"
#include "base/text.hpp"
#include "formats/observed/wiring.hpp"
#include "plan/plan.hpp"
#include "support/scratch.hpp"

namespace closwright::audit {
namespace {

using formats::Wiring;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;
using End = std::pair<std::string, std::string>;

/// h1 to h8 with two rails. leaf-1 and leaf-2 serve h1 to h4 on ports 1 to 4, and each leaf has two links to
/// each of two spines.
constexpr const char* rails = R"(
servers: {h: {names: "h[1-8]", gpus: 2, nics: 2, nic_speed: 100G}}
fabrics: {net: {switch: {ports: 8, speed: 100G}, topology: rail-optimized}}
)";

/// A description's cables, to be changed and then seen in several ways.
class Site {
 public:
  explicit Site(const std::string& yaml = rails, const std::vector<std::string>& overrides = {})
      : description_(description::load(scratch_.write("c.yaml", yaml), overrides)),
        planned_(plan::plan_cluster(description_)) {
    for (const cluster::Fabric& fabric : planned_.cluster.fabrics) {
      const auto end = [&](cluster::LinkEnd at) {
        return End(planned_.cluster.name_of(at.node, fabric), fabric.port_labels[at.label]);
      };
      for (const cluster::Link& link : fabric.links) join(end(link.a), end(link.b));
    }
  }

  void join(const End& a, const End& b) { peers[peers[a] = b] = a; }
  End unplug(const End& end) {
    const End far = peers.at(end);
    peers.erase(end);
    peers.erase(far);
    return far;
  }
  void cross(const End& a, const End& b) {
    const End far = unplug(a);
    join(a, unplug(b));
    join(b, far);
  }

  /// The cables that touch a device whose name begins with `prefix`.
  void see(Wiring::Source source, const std::string& prefix = "") {
    auto wiring = std::make_shared<Wiring>();
    wiring->source = source;
    std::map<End, int> known;
    const auto end_of = [&](const End& at) {
      const bool server = at.first[0] == 'h';
      const bool card = server && source == Wiring::Source::infiniband;
      const End spelled = spell(at);
      const auto [entry, is_new] = known.emplace(card ? at : End(at.first, ""), known.size());
      if (is_new) {
        Wiring::Device& device = wiring->devices.emplace_back();
        if (source != Wiring::Source::intended)
          device.kind = server ? Wiring::Kind::host : Wiring::Kind::network_switch;
        (card ? device.host : device.name) = spelled.first;
        device.complete = at.first.starts_with(prefix);
        if (card) device.kind = Wiring::Kind::adapter;
        if (card) device.adapter = spelled.second;
        if (source == Wiring::Source::infiniband) device.guid = known.size();
      }
      return Wiring::End{entry->second, card ? "1" : spelled.second};
    };
    for (const auto& [a, b] : peers) {
      if (!a.first.starts_with(prefix) || (b.first.starts_with(prefix) && b < a)) continue;
      wiring->links.push_back(
          {end_of(a), end_of(b),
           base::gbps(std::max(slow[a], slow[b]) > 0 ? std::max(slow[a], slow[b]) : 100)});
      wiring->links.back().line = static_cast<int>(wiring->links.size());
    }
    seen_.all.push_back({.kind = "test", .where = {"seen"}, .content = wiring});
  }

  Report run(bool with_plan = true, Budget budget = {}) {
    if (seen_.all.empty()) see(Wiring::Source::infiniband);
    const Subject subject =
        with_plan ? Subject(seen_, &description_, &planned_.cluster, &planned_.plan) : Subject(seen_);
    Report report = audit(subject);
    price(subject, {}, report, budget);
    seen_ = {};
    return report;
  }

  Finding priced(Effect effect) {
    Report report;
    report.findings.emplace_back().effect = std::move(effect);
    price(Subject({}, &description_, &planned_.cluster), {}, report);
    return report.findings[0];
  }

  std::map<End, End> peers;
  std::map<End, int> slow;
  std::function<End(const End&)> spell = [](const End& end) { return end; };

 private:
  testing::Scratch scratch_;
  description::Description description_;
  plan::Planned planned_;
  formats::Observations seen_;
};

std::vector<std::string> codes(const Report& report) {
  std::vector<std::string> all;
  all.reserve(report.findings.size());
  for (const Finding& finding : report.findings) all.push_back(finding.code);
  return all;
}

std::pair<std::int64_t, std::int64_t> tally(const Report& report, const std::string& what = "links of net") {
  const auto check = std::ranges::find(report.checks, what, &Check::what);
  return check == report.checks.end() ? std::pair(-1L, -1L) : std::pair(check->checked, check->not_checked);
}

TEST(Spelling, JoinsWhatIsOneAndKeepsApartWhatIsNot) {
  EXPECT_EQ(name_key("GPU-007"), name_key("gpu7"));
  EXPECT_NE(name_key("leaf-1-11"), name_key("leaf-11-1"));
  EXPECT_EQ(without_domain("10.0.0.1"), "10.0.0.1");
  EXPECT_EQ(port_key("Et1/1"), port_key("Ethernet1/01"));
  EXPECT_EQ(port_key("HGE1/0/3"), port_key("HundredGigE1/0/3"));
  EXPECT_EQ(port_key("Port 7"), port_key("7"));
  EXPECT_NE(port_key("eth0"), port_key("Ethernet0"));
  EXPECT_NE(port_key("swp1s0"), port_key("swp1s1"));
  EXPECT_THAT(spell_port("400GE1/0/17:2").numbers, ElementsAre(1, 0, 17));
  EXPECT_EQ(spell_port("400GE1/0/17:2").part, 1);
  EXPECT_THAT(spell_port("mlx5_10").numbers, ElementsAre(10));
  EXPECT_TRUE(naturally_before("leaf-2", "leaf-10"));
}

TEST(Cabling, ThePlanIsClean) {
  const Report report = Site().run();
  EXPECT_THAT(codes(report), IsEmpty());
  EXPECT_EQ(tally(report), std::pair(32L, 0L));
}

TEST(Cabling, CrossedRailsAreExchangedAtTheServer) {
  Site site;
  site.cross({"h3", "1"}, {"h3", "2"});
  const Report report = site.run();
  ASSERT_THAT(codes(report), ElementsAre("swapped-cables"));
  EXPECT_THAT(report.findings[0].message, HasSubstr("wrong rail: 2 for 1"));
  EXPECT_EQ(report.findings[0].remedy, "Exchange the plugs in h3 port 1 and h3 port 2.");
}

TEST(Cabling, OtherPortsOfTheSameSwitchesAreOneNote) {
  Site site;
  site.cross({"leaf-1", "1"}, {"leaf-1", "2"});
  site.cross({"leaf-2", "5"}, {"leaf-2", "8"});
  const Report report = site.run();
  ASSERT_THAT(codes(report), ElementsAre("other-port"));
  EXPECT_EQ(report.findings[0].severity, base::Severity::note);
  EXPECT_EQ(report.findings[0].evidence.size(), 4);
}

TEST(Cabling, MissingExtraAndSlowLinks) {
  Site site;
  site.unplug({"h1", "1"});
  site.join({"spine-1", "20"}, {"spine-2", "20"});
  site.join({"leaf-4", "20"}, {"stranger", "1"});
  site.slow[{"h8", "2"}] = 50;
  const Report report = site.run();
  EXPECT_THAT(codes(report),
              UnorderedElementsAre("missing-link", "extra-link", "extra-link", "degraded-link"));
  EXPECT_EQ(report.count(base::Severity::warning), 1);
}

TEST(Cabling, ADeviceThatIsOffIsOneFinding) {
  Site site;
  for (int port = 1; port <= 8; ++port) site.unplug({"spine-2", std::to_string(port)});
  const Report report = site.run();
  ASSERT_THAT(codes(report), ElementsAre("missing-link"));
  EXPECT_THAT(report.findings[0].message, HasSubstr("spine-2 is not there: 8 links"));
}

TEST(Cabling, EverySpellingGivesTheSameFindingAndKey) {
  Site site;
  site.cross({"h3", "1"}, {"h3", "2"});
  const std::string key = site.run().findings.at(0).key;
  const std::vector<std::function<End(int)>> manners{
      [](int n) { return End("Ethernet" + std::to_string(8 * (n - 1)), "mlx5_" + std::to_string(n - 1)); },
      [](int n) { return End("Ethernet" + std::to_string(4 * (n - 1)), "HCA-" + std::to_string(n)); },
      [](int n) { return End("Et" + std::to_string(n) + "/1", n == 1 ? "mlx5_4" : "mlx5_10"); },
      [](int n) { return End("swp" + std::to_string(n), n == 1 ? "enp94s0np0" : "enp24s0np0"); },
      [](int n) { return End("100GE1/0/" + std::to_string(n), "ib" + std::to_string(n - 1)); }};
  for (const auto& manner : manners) {
    site.spell = [&](const End& end) {
      const End ports = manner(std::stoi(end.second));
      return end.first[0] == 'h' ? End("H00" + end.first.substr(1) + ".example.org", ports.second)
                                 : End(end.first, ports.first);
    };
    for (const char* name : {"leaf-1", "leaf-2", "leaf-3", "leaf-4", "spine-1", "h3"})
      site.see(Wiring::Source::lldp, name);
    Report report = site.run();
    std::erase_if(report.findings,
                  [](const Finding& finding) { return finding.code == "nic-names-learned"; });
    ASSERT_THAT(codes(report), ElementsAre("swapped-cables")) << manner(2).first;
    EXPECT_EQ(report.findings[0].key, key);
    EXPECT_EQ(tally(report), std::pair(32L, 0L));
  }
}

TEST(Cabling, SwitchesAndCardsWithoutNamesAreFoundByTheirNeighbours) {
  Site site;
  site.cross({"h3", "1"}, {"h3", "2"});
  site.spell = [](const End& end) {
    if (end.first == "h5" || end.first == "h6") return End("localhost", "mlx5_" + end.second);
    return end.first[0] == 'h' ? end : End(end.first[0] == 'l' ? "" : "switch", end.second);
  };
  const Report report = site.run();
  ASSERT_THAT(codes(report), ElementsAre("swapped-cables", "matched-by-neighbours"));
  EXPECT_THAT(report.findings[0].message, HasSubstr("h3 port 1 goes to leaf-2 port 3"));
  EXPECT_EQ(tally(report, "NICs by their server's name or their GUID"), std::pair(12L, 4L));
}

TEST(Cabling, FilesOfAnotherClusterAreNoPass) {
  Site site;
  site.spell = [](const End& end) { return End("other-" + end.first, end.second); };
  const Report report = site.run();
  EXPECT_THAT(codes(report), ElementsAre("no-match"));
  EXPECT_EQ(tally(report), std::pair(0L, 32L));
}

TEST(Cabling, AManagementSwitchIsNotTakenForALeaf) {
  Site site;
  site.peers.clear();
  for (const std::string number : {"1", "2", "3", "4"}) site.join({"h" + number, "eth0"}, {"oob", number});
  site.see(Wiring::Source::lldp, "h");
  const Report report = site.run();
  EXPECT_EQ(tally(report), std::pair(0L, 32L));
  EXPECT_EQ(report.count(base::Severity::error), 0);
}

TEST(Cabling, WhatWasNotSeenIsNotMissing) {
  Site site;
  site.unplug({"h1", "1"});
  site.unplug({"h1", "2"});
  site.see(Wiring::Source::lldp, "leaf-1");
  Report report = site.run();
  EXPECT_THAT(codes(report), ElementsAre("missing-link"));
  EXPECT_EQ(tally(report), std::pair(8L, 24L));

  site.see(Wiring::Source::intended, "h5");
  report = site.run();
  EXPECT_THAT(codes(report), IsEmpty());
  EXPECT_EQ(tally(report), std::pair(2L, 30L));

  // No server speaks LLDP.
  for (const char* name : {"h2", "h3", "h4"}) site.unplug({name, "1"});
  site.see(Wiring::Source::lldp, "leaf-1");
  EXPECT_EQ(tally(site.run()), std::pair(4L, 28L));
}

TEST(Cabling, ASheetDoesNotHideWhatASweepShows) {
  Site site;
  for (const bool with_plan : {true, false}) {
    site.see(Wiring::Source::intended);
    const End far = site.unplug({"h1", "1"});
    site.see(Wiring::Source::infiniband);
    EXPECT_THAT(codes(site.run(with_plan)), ElementsAre("missing-link"));
    site.join({"h1", "1"}, far);
  }
  site.see(Wiring::Source::intended);
  site.cross({"h3", "1"}, {"h3", "2"});
  site.see(Wiring::Source::infiniband);
  EXPECT_THAT(codes(site.run()), ElementsAre("swapped-cables", "conflicting-sources"));
}

TEST(Cabling, CablesCrossedBetweenTwoFabrics) {
  Site site(rails, {"fabrics.store={switch: {ports: 16, speed: 100G}, topology: fat-tree}"});
  std::vector<End> nics;
  for (const auto& [a, b] : site.peers) {
    if (a.first == "h2") nics.push_back(a);
  }
  ASSERT_EQ(nics.size(), 4);
  site.cross(nics.front(), nics.back());
  site.see(Wiring::Source::intended);
  EXPECT_THAT(codes(site.run()), ElementsAre("swapped-cables"));
}

TEST(Pattern, FindsTheOddOnesAndNothingElse) {
  Site site(rails, {"servers.h={names: 'h[1-16]', gpus: 4, nics: 4, nic_speed: 100G}",
                    "fabrics.net.switch.ports=16"});
  EXPECT_THAT(codes(site.run(false)), IsEmpty());
  site.cross({"h3", "1"}, {"h3", "2"});
  site.unplug({"h12", "4"});
  site.unplug({"leaf-1", "16"});
  site.slow[{"h8", "2"}] = 50;
  site.join({"spine-1", "20"}, {"spine-1", "21"});
  const Report report = site.run(false);
  EXPECT_THAT(codes(report), UnorderedElementsAre("swapped-cables", "missing-link", "uneven-uplinks",
                                                  "degraded-link", "extra-link"));
  EXPECT_EQ(report.count(base::Severity::error), 0);
}

TEST(Pattern, SoundFabricsOfEveryKindBreakNone) {
  for (const char* topology : {"{kind: fat-tree, tiers: 3}", "{kind: rail-optimized, tiers: 3}",
                               "{kind: fat-tree, oversubscription: 3}", "dragonfly", "slim-fly"}) {
    for (const char* count : {"40", "64", "100"}) {
      Site site(rails, {std::string("servers.h={count: ") + count + ", gpus: 4, nics: 4, nic_speed: 100G}",
                        "fabrics.net.switch.ports=24", std::string("fabrics.net.topology=") + topology});
      EXPECT_THAT(codes(site.run(false)), IsEmpty()) << topology << count;
      EXPECT_THAT(codes(site.run()), IsEmpty()) << topology << count;
    }
  }
}

/// One flow from h1's first NIC, and one from h2's.
constexpr const char* two_flows =
    "jobs={a: {flows: [{src: 0, dst: 4, size: 1GB}]}, b: {flows: [{src: 2, dst: 6, size: 1GB}]}}";

TEST(Pricing, SortsByWhatEachFindingCosts) {
  Site site(rails, {two_flows});
  site.slow = {{{"h1", "1"}, 50}, {{"h2", "1"}, 25}, {{"h8", "2"}, 10}};
  const Report report = site.run();
  ASSERT_EQ(report.findings.size(), 3);
  EXPECT_EQ(report.findings[0].price.value().job, "b");
  EXPECT_NEAR(report.findings[0].price.value().slowdown(), 3, 0.01);
  EXPECT_NEAR(report.findings[1].price.value().slowdown(), 1, 0.01);
  EXPECT_NEAR(report.findings[2].price.value().slowdown(), 0, 1e-9);
}

TEST(Pricing, AJobThatIsCutOffCostsMost) {
  Site site(rails, {two_flows});
  site.slow[{"h1", "1"}] = 50;
  site.unplug({"h2", "1"});
  const Report report = site.run();
  ASSERT_THAT(codes(report), ElementsAre("missing-link", "degraded-link"));
  EXPECT_EQ(report.findings[0].price.value().time, std::nullopt);
}

TEST(Pricing, AlikeFindingsShareARunWhenTheBudgetEnds) {
  Site site(rails, {two_flows});
  site.slow = {{{"h1", "1"}, 50}, {{"h2", "1"}, 50}};
  Report report = site.run(true, {.runs = 1});
  EXPECT_EQ(report.findings.at(1).price.value().shared_with, report.findings[0].key);
  report = site.run(true, {.flow_work = 10});
  EXPECT_FALSE(report.findings.at(0).price);
  EXPECT_THAT(report.findings[0].unpriced, HasSubstr("too large"));
}

TEST(Pricing, TakesFaultsAndSettingsOnEitherEngine) {
  Site site(std::string(rails) + "jobs: {a: {flows: [{src: 0, dst: 4, size: 10MB}]}}");
  description::Fault fault;
  fault.gpu = 0;
  fault.speed = base::gbps(25);
  EXPECT_NEAR(site.priced({.faults = {fault}}).price.value().slowdown(), 3, 0.05);
  const Finding slower = site.priced({.overrides = {"servers.h.nic_speed=50G"}, .needs_packets = true});
  ASSERT_TRUE(slower.price) << slower.unpriced;
  EXPECT_EQ(slower.price.value().engine, "packet");
  EXPECT_NEAR(slower.price.value().slowdown(), 1, 0.05);
  EXPECT_THAT(site.priced({.overrides = {"servers.h.nics=many"}}).unpriced, HasSubstr("cannot be simulated"));
}

TEST(Accepted, KeepsListedFindingsQuietUntilTheyChange) {
  testing::Scratch scratch;
  Site site;
  site.slow[{"h1", "1"}] = 50;
  const Accepted accepted(scratch.write("known.csv", findings_csv(site.run())));
  site.unplug({"h7", "1"});
  Report report = site.run();
  accepted.apply(report);
  EXPECT_THAT(codes(report), ElementsAre("missing-link"));
  EXPECT_EQ(report.accepted.size(), 1);

  site.slow[{"h1", "1"}] = 25;
  report = site.run();
  accepted.apply(report);
  EXPECT_THAT(codes(report), UnorderedElementsAre("missing-link", "degraded-link", "stale-acceptance"));
  EXPECT_THAT(testing::refusal([&] { return Accepted(scratch.write("bad.csv", "key,why\nall,x\n")); }),
              HasSubstr("bad.csv:2: 'all' is not the key"));
}

}  // namespace
}  // namespace closwright::audit
