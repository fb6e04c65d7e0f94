#include <gmock/gmock.h>

#include <set>

#include "cluster/routes.hpp"
#include "support/built.hpp"
#include "support/findings.hpp"
#include "support/property.hpp"
#include "support/scratch.hpp"
#include "topology/buffers.hpp"

namespace closwright::topology {
namespace {

using cluster::NodeId;
using testing::any_between;
using testing::Built;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::plain_fabric;
using testing::refusal;
using testing::text_of;
using namespace std::chrono_literals;

std::vector<int> switches_by_tier(const Built& built) {
  std::vector<int> counts;
  for (const cluster::Switch& box : built.fabric().switches) {
    counts.resize(std::max<std::size_t>(counts.size(), box.tier + 1));
    ++counts[box.tier];
  }
  return counts;
}

Built superpod(int gpus) {
  return Built(
      "servers: {gpu: {model: dgx-b200}}\nfabrics: {net: {switch: qm9700, topology: rail-optimized}}",
      {"servers.gpu.count=" + std::to_string(gpus / 8)});
}

std::string leaf_of(const Built& built, NodeId nic) {
  return built.cluster.name_of(built.fabric().ports_of(nic).front().peer, built.fabric());
}

TEST(Tree, AFullFatTreeHasTheTextbookCounts) {
  // With k ports: k^3/4 hosts, k^2/2 leaves, as many spines, k^2/4 cores, and a link for each host in each
  // tier.
  for (const int k : {4, 8, 16}) {
    const Built built(plain_fabric(k * k * k / 4, k));
    EXPECT_THAT(switches_by_tier(built), ElementsAre(k * k / 2, k * k / 2, k * k / 4));
    EXPECT_EQ(built.fabric().links.size(), 3 * k * k * k / 4);
  }
}

TEST(Tree, MatchesNvidiasSuperPodTable) {
  // The compute fabric of the DGX SuperPOD B200 reference architecture.
  EXPECT_THAT(switches_by_tier(superpod(1024)), ElementsAre(32, 16));
  EXPECT_THAT(switches_by_tier(superpod(2048)), ElementsAre(64, 32));
  EXPECT_THAT(switches_by_tier(superpod(4096)), ElementsAre(128, 128, 64));
  EXPECT_THAT(switches_by_tier(superpod(16384)), ElementsAre(512, 512, 256));
  EXPECT_EQ(superpod(4096).fabric().links.size(), 3 * 4096);
}

TEST(Tree, TakesTheFewestTiersThatFit) {
  EXPECT_THAT(switches_by_tier(Built(plain_fabric(8, 8))), ElementsAre(1));
  EXPECT_THAT(switches_by_tier(Built(plain_fabric(32, 8))), ElementsAre(8, 4));
  EXPECT_EQ(switches_by_tier(Built(plain_fabric(33, 8))).size(), 3);
  EXPECT_THAT(switches_by_tier(Built(plain_fabric(48, 8, "{oversubscription: '3:1'}"))), ElementsAre(8, 2));
  EXPECT_THAT(refusal([] { return Built(plain_fabric(129, 8)); }),
              HasSubstr("3 tiers of 8-port switches hold at most 128"));
  EXPECT_THAT(refusal([] { return Built(plain_fabric(16, 16, "{tiers: 2, parallel_links: 3}")); }),
              HasSubstr("8 uplinks cannot be split into bundles of 3"));
}

TEST(Tree, ARailSharesALeaf) {
  const Built built = superpod(512);
  EXPECT_EQ(leaf_of(built, 3), leaf_of(built, (31 * 8) + 3));
  EXPECT_NE(leaf_of(built, 3), leaf_of(built, (32 * 8) + 3));
  EXPECT_NE(leaf_of(built, 3), leaf_of(built, 4));
}

TEST(Tree, AFasterPortIsBrokenOut) {
  const Built built("servers: {gpu: {model: dgx-h100, count: 16}}\nfabrics: {net: {switch: sn5600}}");
  EXPECT_THAT(switches_by_tier(built), ElementsAre(1));
  EXPECT_EQ(built.cluster.place_of(built.fabric().ports_of(127).front().reverse, built.fabric()),
            "leaf-1 port 64s1");
}

void check_ports(const cluster::Fabric& fabric, int ports) {
  for (NodeId node = fabric.first_switch(); node < fabric.node_count(); ++node) {
    std::set<std::string> used;
    for (cluster::PortId port = fabric.port_ids(node).first; port < fabric.port_ids(node).end; ++port) {
      const std::string& label = fabric.label_of(port);
      RC_ASSERT(used.insert(label).second);
      RC_ASSERT(std::stoi(label) >= 1 && std::stoi(label) <= ports);
    }
  }
}

TEST(Tree, AnyCountGivesAConnectedFabricWithinItsPorts) {
  testing::check_property(
      [] {
        const int ports = any_between(8, 14);
        const int nics = *rc::gen::element(1, 2, 4);
        // Up to a little less than three full tiers hold, since rails leave some leaves partly empty.
        const int servers = any_between(1, (ports / 2) * (ports / 2) * (ports - 2) / nics);
        const Built built(
            plain_fabric(servers, ports, *rc::gen::element<std::string>("fat-tree", "rail-optimized")),
            {"servers.h.gpus=" + std::to_string(nics),
             "servers.h.nic_speed=" + *rc::gen::element<std::string>("100G", "50G"),
             "fabrics.net.topology.oversubscription=" + std::to_string(any_between(1, 3))});
        const cluster::Fabric& fabric = built.fabric();
        check_ports(fabric, ports);
        const cluster::Routes routes(fabric);
        RC_ASSERT(std::ssize(fabric.endpoints) == servers * nics);
        for (NodeId nic = 0; nic < fabric.first_switch(); ++nic) {
          RC_ASSERT(fabric.port_ids(nic).size() == 1U);
          RC_ASSERT(routes.reachable(0, nic));
        }
      },
      300);
}

TEST(Buffers, HeadroomCoversTheRoundTripAndThreePackets) {
  const Built built(plain_fabric(2, 4), {"fabrics.net.links.delay=1us", "fabrics.net.pfc.response=0ns",
                                         "fabrics.net.switch.buffer=1MB"});
  const description::Fabric& spec = built.description.fabrics.front();
  constexpr base::Bytes headroom = 25'000 + (3 * 4178) + (16 * 84);
  const BufferLayout layout = lay_out_buffer(spec, built.fabric(), built.fabric().first_switch(), 2);
  EXPECT_THAT(layout.headroom, ElementsAre(headroom, headroom));
  EXPECT_EQ(layout.shared, 1'000'000 - (4 * headroom));
}

class CableList : public ::testing::Test {
 public:
  Built build(const std::string& csv, const std::vector<std::string>& overrides = {}) {
    scratch.write("cables.csv", csv);
    return Built(plain_fabric(2, 3, "{kind: file, path: cables.csv}"), overrides, scratch.path("c.yaml"));
  }
  std::string fault(const std::string& rows) {
    return refusal([&] { return build(testing::cable_header + rows); });
  }

  testing::Scratch scratch;
};

TEST_F(CableList, ACablesOwnFiguresComeFirst) {
  const Built built = build(
      "a_device,a_port,b_device,b_port,speed,length,delay\n"
      "h-1,1,a,1,100G,198m,\nh-2,1,b,1,100G,1m,7ns\na,2,top,1,100G,,\nb,2,top,2,100G,,\n",
      {"fabrics.net.links.delay=3us"});
  EXPECT_THAT(switches_by_tier(built), ElementsAre(2, 1));
  EXPECT_EQ(built.fabric().links[0].delay, 1us);
  EXPECT_EQ(built.fabric().links[1].delay, 7ns);
  EXPECT_EQ(built.fabric().links[2].delay, 3us);
  EXPECT_EQ(text_of(built.findings), "");
}

TEST_F(CableList, PortNamesGoToNicsInNaturalOrder) {
  const Built built =
      build(std::string(testing::cable_header) + "h-1,mlx5_10,a,1,100G\nh-1,mlx5_2,b,1,100G\n",
            {"servers.h.gpus=2"});
  EXPECT_EQ(leaf_of(built, 0), "b");
  EXPECT_EQ(leaf_of(built, 1), "a");
}

TEST_F(CableList, WarnsOfSlowedCablesAndLooseNics) {
  const Built built = build(std::string(testing::cable_header) + "h-1,1,s,1,400G\nh2,1,s,2,100G\n");
  EXPECT_EQ(built.fabric().links[0].speed, base::gbps(100));
  EXPECT_THAT(text_of(built.findings), HasSubstr("runs at that lower speed (line 2)"));
  EXPECT_THAT(text_of(built.findings), HasSubstr("has no cable for a NIC of h-2"));
}

TEST_F(CableList, RefusesWhatCannotBePluggedIn) {
  EXPECT_THAT(fault(""), HasSubstr("there is no cable"));
  EXPECT_THAT(fault("s,1,s,2,100G\n"), HasSubstr("cables.csv:2: both ends are on 's'"));
  EXPECT_THAT(fault("h-1,1,s,1,100G\nh-2,1,s,1,100G\n"),
              HasSubstr("cables.csv:3: port '1' of 's' is already used"));
  EXPECT_THAT(fault("h-1,1,s,1,100G\nh-1,2,s,2,100G\n"),
              HasSubstr("cables.csv:3: the server 'h-1' has 1 NIC"));
  EXPECT_THAT(fault("s,1,a,1,100G\ns,2,b,1,100G\ns,3,c,1,100G\ns,4,d,1,100G\n"),
              HasSubstr("cables.csv:5: this cable needs one more port than the 3"));
  EXPECT_THAT(fault("h-1,1,s,1,100\n"), HasSubstr("cables.csv:2: speed: '100' has no unit"));
}

}  // namespace
}  // namespace closwright::topology
