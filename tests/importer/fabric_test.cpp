#include <fmt/core.h>
#include <gmock/gmock.h>

#include "description/description.hpp"
#include "importer/import.hpp"
#include "support/findings.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"
#include "topology/build.hpp"

namespace closwright::importer {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// An import that has been written, loaded and built.
struct Imported {
  explicit Imported(const std::filesystem::path& path)
      : import(import_files({path}, scratch.path("c.yaml"))) {
    base::write_files(import.files);
    description = description::load(scratch.path("c.yaml"));
    base::Findings findings;
    cluster = topology::build_cluster(description, findings);
  }

  [[nodiscard]] std::string cables() const { return scratch.read("c-cables.csv"); }
  [[nodiscard]] std::string findings() const { return testing::text_of(import.findings); }

  testing::Scratch scratch;
  Import import;
  description::Description description;
  cluster::Cluster cluster;
};

/// Two leaves under a spine. Server i has port i of each; `third` describes the adapters of the last.
std::string two_rails(const std::string& third) {
  std::string text;
  for (int rail = 0; rail < 2; ++rail) {
    text += fmt::format(
        "devid=0xd2f2\nSwitch 65 \"S-00000000000000a{}\" # \"Quantum-2 Mellanox Technologies\"\n", rail);
    for (int port = 1; port <= 3; ++port) {
      text += fmt::format("[{0}] \"H-00000000000010{0}{1}\"[1](20{0}{1}) # \"{2}\" lid 1 4xNDR\n", port, rail,
                          port < 3 ? fmt::format("gpu{} mlx5_{}", port, rail) : third);
    }
    text += fmt::format("[9] \"S-00000000000000f0\"[{}] # \"MF0;top:MQM9700/U1\" lid 1 4xQDR\n", rail + 1);
    text += fmt::format("[20] \"S-00000000000000a{}\"[21] # \"\" lid 1 4xNDR\n", rail);
    text += fmt::format(
        "[65] \"H-00000000000000e{}\"[1] # \"Mellanox Technologies Aggregation Node\" lid 1 4xNDR\n", rail);
  }
  return text;
}

TEST(ImportFabric, RailsJoinAdaptersThatHaveNoHostName) {
  for (const char* third : {"MT4129 ConnectX7   Mellanox Technologies", "localhost HCA-1", "twin mlx5_0"}) {
    const Imported made(testing::Scratch().write("dump", two_rails(third)));
    EXPECT_EQ(made.import.summary,
              "compute: 3 switches in 2 tiers (2 and 1), 3 servers on 2 rails, 8 cables.")
        << third;
    EXPECT_EQ(made.description.servers.at(0).gpus, 2);
    EXPECT_EQ(made.description.fabrics.at(0).switch_model.model, "qm9700");
    EXPECT_THAT(made.cables(), HasSubstr("host-0000000000001030,nic-2,leaf-00000000000000a1,3,400"));
    EXPECT_THAT(made.cables(), HasSubstr("leaf-00000000000000a0,9,top,1,32"));  // 4 x 10 Gb/s x 8/10.
    EXPECT_THAT(made.scratch.read("c-inventory.csv"), HasSubstr("gpu2,mlx5_1,,,0x0000000000002021,"));
    EXPECT_THAT(made.findings(), HasSubstr("switches, and are left out (2 nodes)"));
    EXPECT_THAT(made.findings(), HasSubstr("same device are left out (2 cables)"));
  }
}

TEST(ImportFabric, TwoPortsOfOneAdapterServeOneGpu) {
  const Imported made(testing::Scratch().write("dump",
                                               "CA 8 1 0x11 4x HDR - SW 7 1 0xa0 ( 'h mlx5_0' - 'leaf' )\nCA "
                                               "9 2 0x12 4x HDR - SW 7 2 0xa0 ( 'h mlx5_0' - 'leaf' )\n"));
  EXPECT_EQ(made.description.servers.at(0).gpus, 1);
  EXPECT_EQ(made.description.servers.at(0).nics, 2);
}

TEST(ImportFabric, OneSubnetFromTwoFilesCountsOnce) {
  testing::Scratch in;
  in.write("a", two_rails("other"));
  in.write("b", "CA 8 1 0x2010 4x NDR - SW 7 1 0xa0 ( 'gpu1 mlx5_0' - 'Quantum-2 Mellanox Technologies' )\n");
  in.write("topology.conf", "SwitchName=s Nodes=gpu[1-2]\n");
  const Imported made(in.path());
  EXPECT_EQ(made.cluster.fabrics.at(0).links.size(), 8);
  EXPECT_THAT(made.findings(), Not(HasSubstr("port-used-twice")));
  EXPECT_THAT(made.findings(), HasSubstr("Slurm's topology is not used"));
}

TEST(ImportFabric, LldpFromBothEndsIsOneCableAndASheetAddsItsLength) {
  testing::Scratch in;
  const std::string heading = "Port   Neighbor Device ID   Neighbor Port ID   TTL\n";
  in.write("leaf1/lldp.txt",
           heading +
               "Et1  gpu1  eth1  120\nEt2  gpu2  eth1  120\nEt3  gpu2  eth2  120\n"
               "Et8  SPINE.lab  Ethernet2  120\nEt9  SPINE.lab  Ethernet1  120\nMa1  oob  Ethernet5  120\n");
  in.write("x.txt", "spine#show lldp neighbors\n" + heading +
                        "Et1  leaf1  Ethernet9  120\nEt2  leaf1  Ethernet8  120\n");
  in.write("sheet.csv",
           "From,From port,To,To port,Speed,Length\nleaf1,1,gpu1,1,200G,3m\nleaf1,4,gpu9,1,200G,3m\n");
  const Imported made(in.path());
  EXPECT_EQ(made.import.summary, "compute: 2 switches in 2 tiers (1 and 1), 2 servers, 5 cables.");
  EXPECT_THAT(made.cables(), HasSubstr("leaf1,Et9,SPINE.lab,Et1,200"));
  EXPECT_THAT(made.cables(), HasSubstr(",3m,"));
  ASSERT_EQ(made.description.servers.size(), 2);
  EXPECT_EQ(made.description.servers[0].names, std::vector<std::string>{"gpu2"});
  EXPECT_EQ(made.description.servers[0].gpus, 2);
  EXPECT_THAT(made.findings(), HasSubstr("Management links are left out (1 cable)"));
  EXPECT_THAT(made.findings(), HasSubstr("not-seen"));
  EXPECT_THAT(made.findings(), HasSubstr("200 Gb/s is assumed (4 cables)"));
}

TEST(ImportFabric, ASlowerIslandIsAFabricOfItsOwnAndGivesNoGpus) {
  const Imported made(testing::Scratch().write(
      "sheet.csv",
      "a_device,a_port,b_device,b_port,speed\n\"a, "
      "[1]\",1,x,1,400G\nb,1,x,2,400G\nc,1,x,3,400G\nb,2,y,1,25G\nd,1,y,2,25G\ne,1,y,3,25G\n"));
  ASSERT_EQ(made.cluster.fabrics.size(), 2);
  EXPECT_EQ(made.cluster.fabrics[0].name, "compute");
  EXPECT_EQ(made.cluster.fabrics[1].endpoints.size(), 3);
  int gpus = 0;
  for (const description::ServerGroup& group : made.description.servers) gpus += group.gpus * group.count;
  EXPECT_EQ(gpus, 3);
  EXPECT_THAT(made.cables(), HasSubstr("a-1,1,x,1,"));
}

TEST(ImportFabric, SwitchesAloneGetPlaceholdersAndAWarning) {
  const Imported made(
      testing::Scratch().write("t.dot", "graph { leaf1:swp1 -- spine:swp1; leaf2:swp1 -- spine:swp2 }"));
  EXPECT_EQ(made.cluster.servers.size(), 2);
  EXPECT_THAT(made.findings(), HasSubstr("warning assumed-servers"));
}

using FabricCorpus = testing::Corpus;

TEST_F(FabricCorpus, EveryWiringFileBuilds) {
  for (const char* kind :
       {"ibnetdiscover", "ibsim-net", "ibdiagnet", "lldpctl", "lldp-cli", "ptm-dot", "slurm-topology"}) {
    for (const auto& entry : std::filesystem::directory_iterator(file(kind))) {
      EXPECT_EQ(testing::refusal([&] { return Imported(entry.path()).cables(); }), "accepted")
          << entry.path();
    }
  }
}

TEST_F(FabricCorpus, OneRunOfIbdiagnetIsOneClusterWhicheverFilesAreGiven) {
  const Imported all(file("ibdiagnet"));
  EXPECT_EQ(all.cluster.servers.size(), 32);
  EXPECT_EQ(all.cluster.fabrics.at(0).links.size(), 271 - 7);  // Less the aggregation nodes.
  for (const auto& entry : std::filesystem::directory_iterator(file("ibdiagnet"))) {
    EXPECT_EQ(Imported(entry.path()).cables(), all.cables()) << entry.path();
  }
}

}  // namespace
}  // namespace closwright::importer
