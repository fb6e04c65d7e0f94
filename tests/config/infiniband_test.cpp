#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "config/run.hpp"
#include "support/findings.hpp"
#include "support/scratch.hpp"
#include "topology/build.hpp"

namespace closwright::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// h1 to h4 hang on leaf-1 and leaf-2, a rail each, and h5 to h8 on leaf-3 and leaf-4.
constexpr const char* rails = R"(
servers:
  host: {names: "h[1-8]", gpus: 2, nics: 2, nic_speed: 200G}
fabrics:
  net: {transport: infiniband, switch: {ports: 8, speed: 200G}, topology: rail-optimized}
)";

class SubnetFiles : public ::testing::Test {
 protected:
  void write(const std::string& target, const std::vector<std::string>& overrides = {}) {
    description_ = description::load(scratch.write("cluster.yaml", rails), overrides);
    cluster_ = topology::build_cluster(description_, description_.findings);
    intent = make_intent(description_, cluster_);
    configs = write_configs(intent, {target});
  }

  [[nodiscard]] File file(const std::string& path) const {
    const std::vector<File>& files = configs.targets.at(0).files;
    const auto found = std::ranges::find(files, path, &File::path);
    return found == files.end() ? File{} : *found;
  }

  [[nodiscard]] std::vector<std::string> places(const std::string& code) const {
    const auto found = std::ranges::find(configs.findings, code, &base::Finding::code);
    return found == configs.findings.end() ? std::vector<std::string>{} : found->where;
  }

  /// A dump of one switch, 0x50, with these adapters on its ports from 1. Their GUIDs are 0x101 and so on.
  void dump(const std::string& leaf, const std::vector<std::string>& adapters) {
    std::string text = fmt::format(
        "switchguid=0x50(50)\nSwitch\t8 \"S-0000000000000050\"\t\t# \"{}\" base port 0 lid 9 lmc 0\n", leaf);
    std::string records;
    for (std::size_t port = 1; port <= adapters.size(); ++port) {
      text += fmt::format("[{0}]\t\"H-000000000000010{0}\"[1](10{0}) \t\t# \"{1}\" lid {0} 4xHDR\n", port,
                          adapters[port - 1]);
      records += fmt::format(
          "\ncaguid=0x10{0}\nCa\t1 \"H-000000000000010{0}\"\t\t# \"{1}\"\n"
          "[1](10{0}) \t\"S-0000000000000050\"[{0}]\t\t# lid {0} lmc 0 \"{2}\" lid 9 4xHDR\n",
          port, adapters[port - 1], leaf);
    }
    scratch.write("dump.txt", text + records);
  }

  testing::Scratch scratch;
  Intent intent;
  Configs configs;

 private:
  description::Description description_;
  cluster::Cluster cluster_;
};

TEST_F(SubnetFiles, ANamedLeafTellsWhichAdapterItIs) {
  dump("MF0;leaf-2:MQM8700/U1",
       {"H1.example.org HCA-7", "h2 HCA-7", "MT4123 ConnectX6 Mellanox Technologies"});
  write("opensm", {"config.guids=[dump.txt]"});
  EXPECT_EQ(intent.fabrics[0].switches[1].guid, 0x50U);
  EXPECT_EQ(intent.hosts[0].nics[1].guid, 0x101U);
  EXPECT_EQ(intent.hosts[0].nics[0].guid, std::nullopt);
  EXPECT_EQ(intent.hosts[2].nics[1].guid, std::nullopt);
  EXPECT_THAT(places("guid-unmatched"), ElementsAre(HasSubstr("0x0000000000000103")));
}

TEST_F(SubnetFiles, AnAdapterWithAnotherServersNameIsReported) {
  dump("leaf-1", {"h1 mlx5_0", "h3 mlx5_0"});
  write("opensm", {"config.guids=[dump.txt]"});
  EXPECT_THAT(places("guid-misplaced"), ElementsAre("h3 mlx5_0"));
}

TEST_F(SubnetFiles, TheInventoryWinsAndNoGuidIsUsedTwice) {
  dump("leaf-1", {"h1 mlx5_0", "h2 mlx5_0"});
  scratch.write("inventory.csv", "device,port,guid\nh1,1,0x999\nh8,1,0x102\n");
  write("opensm", {"config={guids: [dump.txt], inventory: inventory.csv}"});
  EXPECT_EQ(intent.hosts[0].nics[0].guid, 0x999U);
  EXPECT_EQ(intent.hosts[1].nics[0].guid, std::nullopt);
  EXPECT_THAT(places("guid-conflict"), ElementsAre("h1 mlx5_0"));
}

TEST_F(SubnetFiles, ADumpOfAnotherClusterIsReportedAndOtherTextRefused) {
  dump("elsewhere", {"login mlx5_0"});
  write("opensm", {"config.guids=[dump.txt]"});
  EXPECT_THAT(places("guid-unmatched"), ElementsAre(HasSubstr("dump.txt")));
  scratch.write("dump.txt", "Nothing of the kind.\n");
  EXPECT_THROW(write("opensm", {"config.guids=[dump.txt]"}), base::InputError);
}

TEST_F(SubnetFiles, ASitesPartitionsStayUntilThereAreTenants) {
  scratch.write("base.conf", "partition_config_file /etc/own.conf\r\nqos_swe_sl2vl 7,7\r\nm_key 0x1f\r\n");
  write("opensm", {"config.base.opensm=base.conf"});
  EXPECT_THAT(file("net/opensm.conf").content, HasSubstr("\npartition_config_file /etc/own.conf\n"));
  EXPECT_EQ(file("net/partitions.conf").content, "");
  write("opensm", {"config.base.opensm=base.conf", "tenants.red.servers=h1"});
  EXPECT_THAT(places("base-replaced"), ElementsAre("partition_config_file", "qos_swe_sl2vl"));
  EXPECT_THAT(testing::text_of(configs.findings), Not(HasSubstr("management-key")));
}

TEST_F(SubnetFiles, ANinthGroupGetsNoKey) {
  write("opensm", {"servers.host.names=h[1-9]",
                   "tenants.red={servers: 'h[1-9]', id: 2, groups: {a: h1, b: h2, c: h3, d: h4, e: h5, f: "
                   "h6, g: h7, h: h8, i: h9}}"});
  EXPECT_THAT(file("net/partitions.conf").content, HasSubstr("red=0x7002"));
  EXPECT_THAT(file("net/partitions.conf").content, Not(HasSubstr("h9")));
  EXPECT_THAT(testing::text_of(configs.findings), HasSubstr("error not-expressible"));
}

TEST_F(SubnetFiles, AChangeEnablesWhatIsNoLongerDrained) {
  write("opensm", {"config.drained=['leaf-1:5', 'leaf-2:5']"});
  const File before = file("net/drain.sh");
  write("opensm", {"config.drained=['leaf-2:5']"});
  const std::string script = find_target("opensm")->change(before, file("net/drain.sh")).value().content;
  EXPECT_THAT(script,
              ::testing::EndsWith("}\n\nset_port 0x0200010000000001 5 enable \"$@\" # leaf-1 to spine-1\n"
                                  "set_port 0x0200010000000002 5 disable \"$@\" # leaf-2 to spine-1\n"));
}

TEST_F(SubnetFiles, BlocksAreNvLinkDomainsOrElseLeaves) {
  write("slurm");
  EXPECT_THAT(file("block/topology.conf").content,
              HasSubstr("BlockName=leaf-3 Nodes=h[5-8]\nBlockSizes=4\n"));
  write("slurm", {"servers.host.nvlink={speed: 900GB/s, servers: 2}"});
  EXPECT_THAT(file("block/topology.conf").content,
              HasSubstr("BlockName=nvlink-4 Nodes=h[7-8]\nBlockSizes=2\n"));
}

TEST_F(SubnetFiles, NodeLabelsAreValid) {
  write("kubernetes", {"servers.host.names=H[1-7],a_b", "tenants={red-: {servers: H1}}"});
  const std::string script = file("label-nodes.sh").content;
  EXPECT_THAT(script, HasSubstr("node h5 fabric.topograph.run/tier-0=leaf-3 "
                                "fabric.topograph.run/tier-1=spine-1 closwright/tenant- "));
  EXPECT_THAT(script, ::testing::ContainsRegex("closwright/tenant=red--[0-9a-f]{16} "));
  EXPECT_THAT(places("not-expressible"), ElementsAre("a_b"));
  EXPECT_THAT(file("kueue-topology.yaml").content,
              HasSubstr("tier-1\n    - nodeLabel: fabric.topograph.run/tier-0\n"));
}

TEST_F(SubnetFiles, ALabHasEveryCableOnceAndEveryFileThatItBinds) {
  write("containerlab", {"fabrics.net.transport=roce"});
  const std::string lab = file("closwright.clab.yml").content;
  const std::string links = lab.substr(lab.find("  links:\n"));
  EXPECT_EQ(std::ranges::count(links, '['), 16 + 16);
  EXPECT_THAT(links, HasSubstr("['h6:eth2', 'leaf-4:swp2']"));
  for (const char* path : {"daemons", "switches/leaf-1/frr.conf", "servers/h6.sh"}) {
    EXPECT_THAT(lab, HasSubstr(fmt::format("'{}:", path)));
    EXPECT_NE(file(path).content, "");
  }
}

}  // namespace
}  // namespace closwright::config
