#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "config/addresses/ledger.hpp"
#include "config/run.hpp"
#include "support/findings.hpp"
#include "support/intended.hpp"
#include "support/scratch.hpp"

namespace closwright::config {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Intended;
using ::testing::Not;
using testing::plain_fabric;
using testing::refusal;
using testing::text_of;

constexpr const char* rails = R"(
servers: {g: {count: 8, gpus: 2, nics: 2, nic_speed: 100G}}
fabrics: {net: {switch: {ports: 8, speed: 100G}, topology: rail-optimized}}
)";

std::map<std::string, std::string> addresses_of(const Intent& intent) {
  std::map<std::string, std::string> all;
  for (const Fabric& fabric : intent.fabrics)
    visit_addresses(intent, fabric, [&](const Holder& holder, const std::string&, const std::string& value) {
      all[holder.text()] = value;
    });
  return all;
}

std::string only_file(const Intent& intent, const std::string& target) {
  return write_configs(intent, {target}).targets.at(0).files.at(0).content;
}

TEST(Prefixes, SummariesHoldExactlyTheSameAddresses) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 300; ++round) {
    std::vector<Prefix> networks(random() % 40);
    for (Prefix& network : networks)
      network = {static_cast<Ipv4>(random() % 64), 32 - static_cast<int>(random() % 3)};
    const std::vector<Prefix> fewest = base::summarise(networks);
    for (Ipv4 address = 0; address < 128; ++address) {
      const auto holds = [&](Prefix network) { return network.contains(address); };
      ASSERT_EQ(std::ranges::count_if(fewest, holds), std::ranges::any_of(networks, holds) ? 1 : 0);
    }
    for (std::size_t i = 1; i < fewest.size(); ++i)
      ASSERT_FALSE(fewest[i].length == fewest[i - 1].length &&
                   (fewest[i].address ^ fewest[i - 1].address) == fewest[i].size());
  }
}

TEST(Addresses, FollowFromRailLeafAndPort) {
  const Intended built(rails);
  const auto all = addresses_of(built.intent);
  // Two rails halve 10.0.0.0/10, and a leaf of 8 ports has 16 addresses.
  EXPECT_EQ(all.at("the subnet of leaf-1 for rail 1"), "10.0.0.0/28");
  EXPECT_EQ(all.at("the subnet of leaf-4 for rail 2"), "10.32.0.16/28");
  EXPECT_EQ(all.at("g-6 port 2"), "10.32.0.19/31");
  EXPECT_EQ(all.at("the loopback of leaf-3"), "172.24.0.3");
  EXPECT_EQ(all.at("leaf-1 port 5"), "100.64.0.9/31");
  EXPECT_EQ(built.box("spine-1").asn, built.box("spine-2").asn);
  EXPECT_NE(built.box("leaf-1").asn, built.box("leaf-2").asn);
  EXPECT_EQ(built.intent.fabrics[0].paths, 4);
  EXPECT_THAT(built.intent.hosts[0].nics[1].reaches, ElementsAre(Prefix{0x0a000000, 10}));
}

TEST(Addresses, AreAllDifferentAndPairUpInEveryTopology) {
  for (const char* topology :
       {"fat-tree", "{kind: fat-tree, tiers: 3}", "rail-only", "{kind: rail-optimized, planes: 2}",
        "dragonfly", "slim-fly", "{kind: torus, dimensions: [4, 4, 2], endpoints_per_router: 2}"}) {
    const Intended built(rails, {"servers.g.count=32", "fabrics.net.switch.ports=16",
                                 std::string("fabrics.net.topology=") + topology});
    const Fabric& fabric = built.intent.fabrics[0];
    std::set<Ipv4> seen;
    for (const Switch& box : fabric.switches) {
      ASSERT_TRUE(seen.insert(box.loopback).second) << topology;
      for (const SwitchPort& port : box.ports) {
        const Prefix address = port.address.value_or(Prefix{});
        ASSERT_TRUE(seen.insert(address.address).second) << topology;
        ASSERT_EQ(address.address ^ port.peer_address, 1U) << topology;
        if (port.server == none) {
          ASSERT_NE(port.peer_asn, box.asn) << topology;
        } else {
          ASSERT_TRUE(std::ranges::any_of(box.networks, [&](Prefix network) {
            return network.contains(port.peer_address);
          })) << topology;
        }
      }
    }
  }
}

TEST(Addresses, SeparateRailsReachOnlyThemselves) {
  const Intended built(rails, {"fabrics.net.topology=rail-only"});
  EXPECT_THAT(built.intent.hosts[0].nics[1].reaches, ElementsAre(Prefix{0x0a200000, 11}));
}

TEST(Addresses, StayPutWhileTheClusterGrows) {
  for (const char* topology :
       {"fat-tree", "rail-optimized", "{kind: rail-only, tiers: 2}", "{kind: rail-optimized, dual_tor: true}",
        "{kind: rail-optimized, tiers: 3}"}) {
    std::map<std::string, std::string> before;
    for (const int servers : {40, 41, 64, 200}) {
      const Intended built(
          "servers: {g: {model: dgx-h100, count: 1}}\nfabrics: {net: {switch: {ports: 64, speed: 400G}}}",
          {"servers.g.count=" + std::to_string(servers), std::string("fabrics.net.topology=") + topology});
      auto now = addresses_of(built.intent);
      // The upper end of a link has the address of whichever cable is in it.
      std::erase_if(now, [](const auto& entry) {
        return entry.first.find(" port ") != std::string::npos &&
               (entry.first.find("spine-") != std::string::npos || entry.first.starts_with("core"));
      });
      for (const auto& [holder, value] : before)
        ASSERT_EQ(now[holder], value) << holder << ", " << topology << ", " << servers;
      before = now;
    }
  }
}

TEST(Addresses, AnExhaustedPoolIsAnError) {
  const auto with = [](const std::string& pool) {
    return refusal([&] { return Intended(rails, {"config.fabrics.net.pools." + pool}); });
  };
  EXPECT_THAT(
      with("links=192.168.0.0/28"),
      HasSubstr("pools.links is exhausted: it has room for 8 blocks of 2 addresses, and 16 are needed"));
  EXPECT_EQ(with("links=192.168.0.0/27"), "accepted");
  EXPECT_THAT(with("hosts=192.168.0.0/27"), HasSubstr("rail 1 of 2, is exhausted"));
  EXPECT_THAT(with("loopbacks=192.168.0.0/30"), HasSubstr("room for 4, and 6 are needed"));
  EXPECT_THAT(with("asns=65000-65003"), HasSubstr("room for 4, and 5 are needed"));
  EXPECT_THAT(with("links=10.1.0.0/16"), HasSubstr("overlaps config.fabrics.net.pools.hosts"));
  EXPECT_THAT(with("links=192.168.0.1/24"), HasSubstr("Write 192.168.0.0/24"));
  EXPECT_THAT(with("asns=9-3"), HasSubstr("not a range"));
}

TEST(Addresses, TheLedgerKeepsThemInCrowdedPools) {
  testing::Scratch scratch;
  std::vector<std::string> sets{
      "config.fabrics.net.pools={loopbacks: 192.168.0.0/28, asns: 65000-65012, links: 192.168.1.0/26}"};
  const Intended small(rails, sets);
  EXPECT_THAT(text_of(small.intent.findings), HasSubstr("crowded-pool"));
  scratch.write("a.csv", only_file(small.intent, "addresses"));
  sets.emplace_back("servers.g.count=16");
  EXPECT_NE(Intended(rails, sets).box("spine-1").loopback, small.box("spine-1").loopback);

  sets.emplace_back("config.addresses=a.csv");
  const Intended grown(rails, sets, scratch.path("c.yaml"));
  const auto now = addresses_of(grown.intent);
  for (const auto& [holder, value] : addresses_of(small.intent)) {
    if (!holder.starts_with("spine")) {
      EXPECT_EQ(now.at(holder), value) << holder;
    }
  }
  sets.emplace_back("config.fabrics.net.pools.asns=64512-64600");
  EXPECT_THAT(refusal([&] { return Intended(rails, sets, scratch.path("c.yaml")); }),
              HasSubstr("a.csv:3: the AS number of leaf-1 lies outside 64512 to 64600"));
}

TEST(Addresses, BothMembersOfABondHaveOne) {
  const Intended built(rails, {"fabrics.net.topology={kind: rail-optimized, dual_tor: true}",
                               "fabrics.net.bond=active-backup"});
  const std::vector<Nic>& nics = built.intent.hosts[0].nics;
  EXPECT_EQ(nics[0].address, nics[1].address);
  EXPECT_NE(nics[0].address, nics[2].address);
  const SwitchPort& standby = built.intent.fabrics[0].switches[nics[1].leaf].ports[nics[1].leaf_port];
  EXPECT_TRUE(standby.bonded);
  EXPECT_EQ(standby.address, (Prefix{nics[0].gateway, 31}));
}

TEST(Qos, IsWhatWasSimulated) {
  const Intended built(plain_fabric(8, 8) +
                           "jobs: {a: {flows: [{src: 0, dst: 1, size: 1}]}, b: {priority: 4, flows: [{src: "
                           "0, dst: 1, size: 1}]}}",
                       {"fabrics.net.pfc={headroom: 50KB, alpha: 0.25}", "fabrics.net.switch.buffer=10MB",
                        "fabrics.net.classes={3: {weight: 3}}", "config.fabrics.net.dscp={4: 33}"});
  const Fabric& fabric = built.intent.fabrics[0];
  std::vector<std::tuple<int, int, bool, bool, int>> classes;
  classes.reserve(fabric.classes.size());
  for (const TrafficClass& own : fabric.classes)
    classes.emplace_back(own.priority, own.dscp, own.lossless, own.strict, own.percent);
  EXPECT_THAT(classes, ElementsAre(std::tuple(0, 0, false, false, 1), std::tuple(3, 26, true, false, 74),
                                   std::tuple(4, 33, true, false, 25), std::tuple(6, 48, false, true, 0)));
  const Switch& leaf = fabric.switches[0];
  EXPECT_EQ(leaf.shared_buffer, 10'000'000 - (8 * 2 * 50'000));
  EXPECT_EQ(leaf.ports[0].headroom, 50'000);
  EXPECT_EQ(leaf.ports[0].alpha, 0.25);
  EXPECT_EQ(leaf.ports[0].marking.value_or(description::Marking{}).kmin, 400'000);
  EXPECT_EQ(fabric.host_mtu, 4200);
  EXPECT_THAT(refusal([] { return Intended(plain_fabric(8, 8), {"config.fabrics.net.dscp={3: 48}"}); }),
              HasSubstr("priorities 3 and 6 both have DSCP 48"));
}

TEST(Qos, WhatNoTargetCanExpressIsReported) {
  const auto with = [](const std::string& set) {
    return text_of(Intended(plain_fabric(16, 8), {"fabrics.net." + set}).intent.findings);
  };
  EXPECT_THAT(with("mtu=1000"), HasSubstr("MTU of 1000"));
  EXPECT_THAT(with("transport=gse"), HasSubstr("No switch config is written"));
  EXPECT_THAT(with("pfc.watchdog=true"), Not(HasSubstr("watchdog")));
  EXPECT_THAT(with("pfc=true"), HasSubstr("note watchdog"));
}

class InventorySheet : public ::testing::Test {
 protected:
  std::string refusal_of(const std::string& rows) {
    scratch.write("i.csv", "device,port,name,guid,management,mac,interface\n" + rows);
    return refusal([&] { return read(); });
  }
  Intended read() { return Intended(rails, {"config.inventory=i.csv"}, scratch.path("c.yaml")); }

  testing::Scratch scratch;
};

TEST_F(InventorySheet, GivesRealNamesAndComesBackTheSame) {
  ASSERT_EQ(refusal_of("leaf-1,,tor-a,0x2c9,192.168.0.1/"
                       "24,,\ng-1,,node1,,,,\ng-1,1,,0002:c903:00a1:b2c3,,0C-42-A1-00-00-01,ens1\nleaf-1,1,,,"
                       ",,Ethernet1/1\n"),
            "accepted");
  const Intended built = read();
  EXPECT_EQ(built.box("tor-a").ports[0].peer, "node1");
  EXPECT_EQ(built.box("tor-a").ports[0].given, "Ethernet1/1");
  EXPECT_EQ(built.box("tor-a").guid, 0x2c9U);
  const Nic& nic = built.intent.hosts[0].nics[0];
  EXPECT_EQ(nic.guid, 0x0002c90300a1b2c3U);
  EXPECT_EQ(nic.mac, "0c:42:a1:00:00:01");
  EXPECT_EQ(nic.interface, "ens1");
  const std::string written = only_file(built.intent, "inventory");
  scratch.write("i.csv", written);
  EXPECT_EQ(only_file(read().intent, "inventory"), written);
  EXPECT_EQ(read().intent.hosts[0].nics[0].interface, "ens1");
}

TEST_F(InventorySheet, FaultsAreNamedByLine) {
  EXPECT_THAT(refusal_of("laef-1,,a,,,,\n"),
              AllOf(HasSubstr("i.csv:2: the plan has no device 'laef-1'"), HasSubstr("leaf-1")));
  EXPECT_THAT(refusal_of("g-1,9,,,,,a\n"), HasSubstr("i.csv:2: 'g-1' has no port '9'"));
  EXPECT_THAT(refusal_of("g-1,1,,0x5,,,\ng-2,1,,0x05,,,\n"), HasSubstr("i.csv:3: line 2 has this GUID too"));
  EXPECT_THAT(refusal_of("g-1,1,,2.9E+15,,,\n"), HasSubstr("is not a GUID"));
  EXPECT_THAT(refusal_of("g-1,,,0x5,,,\n"), HasSubstr("a whole server has no 'guid'"));
  EXPECT_THAT(refusal_of("g-1,,G-2,,,,\n"), HasSubstr("would both be called"));
  EXPECT_THAT(refusal_of("g-1,,,,10.1.2.3/24,,\n"), HasSubstr("overlaps config.fabrics.net.pools.hosts"));
}

TEST_F(InventorySheet, NamesThatAreNoPlainWordsAreRefusedWhereverTheyStand) {
  for (const std::string name : {"a'b", "a\"b", "a\nb", "$(reboot)", "../up", "a b", "-rf", "a;b", "`x`"}) {
    std::string cell;
    std::string yaml;
    for (const char c : name) {
      cell += c == '"' ? "\"\"" : std::string(1, c);
      yaml += c == '\n'  ? "\\n"
              : c == '"' ? "\\\""
                         : std::string(1, c);  // NOLINT(readability-avoid-nested-conditional-operator)
    }
    cell = '"' + cell.append("\"");
    yaml = '"' + yaml.append("\"");
    EXPECT_THAT(refusal_of("g-1,," + cell + ",,,,\n"), HasSubstr("cannot stand in a config")) << name;
    EXPECT_THAT(refusal_of("leaf-1,1,,,,," + cell + "\n"), HasSubstr("cannot stand in a config")) << name;
    scratch.write("switch.csv", testing::cable_header + ("g-1,1," + cell + ",1,100G\n"));
    scratch.write("port.csv", testing::cable_header + ("g-1,1,s," + cell + ",100G\n"));
    for (const std::string& set :
         {"servers={" + yaml + ": {count: 2, nic_speed: 100G}}", "fabrics={" + yaml + ": {}}",
          "config.fabrics.net.interfaces=[x, " + yaml + "]",
          "config.fabrics.net.rdma_devices=[x, " + yaml + "]", "tenants={" + yaml + ": {servers: g-1}}",
          std::string("fabrics.net.topology={kind: file, path: switch.csv}"),
          std::string("fabrics.net.topology={kind: file, path: port.csv}")})
      EXPECT_NE(refusal([&] { return Intended(rails, {set}, scratch.path("c.yaml")); }), "accepted")
          << set << name;
  }
}

constexpr const char* tenants = R"(
services: {store: {servers: g-8, id: 9}}
tenants:
  red: {servers: "g-[1-2]", id: 2, uses: [store]}
  blue: {servers: "g-[3-4]", id: 3, uses: [store]}
)";

std::vector<std::string> rules_of(const Switch& box, std::size_t port) {
  std::vector<std::string> texts;
  for (const Rule& rule : box.filters.at(box.ports.at(port).filter).rules)
    texts.push_back((rule.permit ? "permit " : "deny ") + dotted(rule.source) + " " +
                    dotted(rule.destination));
  return texts;
}

TEST(Isolation, FiltersNameOwnSourcesAndAllowedDestinations) {
  const Intended built(std::string(rails) + tenants);
  EXPECT_THAT(rules_of(built.box("leaf-1"), 2),
              ElementsAre("permit 10.0.0.4/30 10.0.0.4/30", "permit 10.0.0.4/30 10.0.0.22/31",
                          "permit 10.0.0.4/30 10.32.0.4/30", "permit 10.0.0.4/30 10.32.0.22/31",
                          "deny 0.0.0.0/0 0.0.0.0/0"));
  EXPECT_THAT(rules_of(built.box("leaf-3"), 0), ElementsAre("deny 0.0.0.0/0 0.0.0.0/0"));
  // The service's users fill their leaves, so each subnet stands whole.
  EXPECT_EQ(rules_of(built.box("leaf-3"), 3).front(), "permit 10.0.0.22/31 10.0.0.0/28");
}

TEST(Isolation, VrfsImportTheirPartnersAlone) {
  const std::vector<std::string> sets{"config.fabrics.net.isolation=vrf",
                                      "tenants.red.subnet=192.168.0.0/24"};
  const Intended built(std::string(rails) + tenants, sets);
  const Switch& leaf = built.box("leaf-1");
  EXPECT_TRUE(leaf.networks.empty());
  EXPECT_EQ(leaf.vrfs.at(0).vni, 100'002U);
  EXPECT_THAT(leaf.vrfs.at(0).imports, ElementsAre("65000:100009"));
  EXPECT_THAT(leaf.vrfs.at(0).networks, ElementsAre(Prefix{0xc0a80000, 30}));
  EXPECT_THAT(built.box("leaf-3").vrfs.at(0).imports, ElementsAre("65000:100002", "65000:100003"));
}

TEST(Isolation, AddressesMayOverlapUnlessAServiceSeesBoth) {
  // Each rail's half has two networks, so servers 1 and 3 get the same.
  std::vector<std::string> sets{"config.fabrics.net.isolation=vrf", "tenants.red.subnet=192.168.0.0/29",
                                "tenants.blue.subnet=192.168.0.0/29"};
  EXPECT_THAT(refusal([&] { return Intended(std::string(rails) + tenants, sets); }),
              HasSubstr("red and blue both have the address 192.168.0.1, and store must reach both"));
  sets.emplace_back("tenants.blue.uses=[]");
  const Intended built(std::string(rails) + tenants, sets);
  EXPECT_EQ(built.intent.hosts[0].nics[0].address, built.intent.hosts[2].nics[0].address);
}

}  // namespace
}  // namespace closwright::config
