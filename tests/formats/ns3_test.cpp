#include <gmock/gmock.h>

#include <algorithm>

#include "formats/ns3_config.hpp"
#include "formats/ns3_flows.hpp"
#include "formats/ns3_kind.hpp"
#include "formats/ns3_topology.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"

namespace closwright::formats {
namespace {

using testing::Corpus;
using ::testing::HasSubstr;
using testing::refusal;
using namespace std::chrono_literals;

class Ns3 : public ::testing::Test {
 public:
  std::filesystem::path file(const std::string& text) { return scratch.write("f", text); }

  template <class Reader>
  std::string fault(const Reader& reader, const std::string& text) {
    return refusal([&] { return reader(file(text)); });
  }

  testing::Scratch scratch;
};

TEST_F(Ns3, ATopologyIsAStreamOfWords) {
  const Ns3Topology topology = read_ns3_topology(
      file("3 1 2 2\r\n0 2 100Gbps 0.001ms 0 1\r\n2\t25e9 5000fs 1e-3\r\n\r\nsome prose\r\n\r\n9 9"));
  EXPECT_EQ(topology.is_switch, (std::vector{false, false, true}));
  EXPECT_FALSE(topology.counts_tors);
  ASSERT_EQ(topology.links.size(), 2);
  EXPECT_EQ(topology.links[0].delay, 1us);
  EXPECT_EQ(topology.links[1].line, 2);
  EXPECT_EQ(topology.links[1].rate, base::gbps(25));
  EXPECT_EQ(topology.links[1].delay, base::Time{5});
  EXPECT_EQ(topology.links[1].loss, 0.001);
  EXPECT_EQ(topology.rest.first_line, 5);
  EXPECT_EQ(topology.rest.lines, 2);
}

TEST_F(Ns3, AFaultyTopologyIsRefusedAtItsLine) {
  const auto of = [&](const std::string& text) { return fault(read_ns3_topology, text); };
  EXPECT_THAT(of(""), HasSubstr("f:1: the file ends before its count of nodes"));
  EXPECT_THAT(of("3 1 2\n2\n0 2 1Gbps 1us 0\n"),
              HasSubstr("f:3: the file declares 2 links, but ends after 1"));
  EXPECT_THAT(of("3 1 2\n2\n0 2 1Gbps 1us 0\nprose"),
              HasSubstr("f:4: link 2 of 2, first node: 'prose' is not"));
  EXPECT_THAT(of("3 1 1\n2\n0 3 1Gbps 1us 0\n"),
              HasSubstr("f:3: link 1 of 1, second node: '3' is above the limit of 2"));
  EXPECT_THAT(of("3 1 1\n2\n2 2 1Gbps 1us 0\n"), HasSubstr("f:3: this link joins node 2 to itself"));
  EXPECT_THAT(of("3 1 1\n2\n0 2 fast 1us 0\n"), HasSubstr("f:3: link 1 of 1, rate:"));
  EXPECT_THAT(of("3 2 0\n2 2\n"), HasSubstr("f:2: switch 2 is listed twice"));
  EXPECT_THAT(of("4000000000 1 1\n"), HasSubstr("f:1: count of nodes: '4000000000' is above the limit"));
  EXPECT_THAT(of("3 1 4000000000\n"), HasSubstr("f:1: count of links: '4000000000' is above the limit"));
}

TEST_F(Ns3, FlowsKeepEveryDigit) {
  const Ns3Flows flows = read_ns3_flows(file("1\n\n4 7 3 100 5000000000 2.000000001\n1 2 3 100 1 2\n"));
  ASSERT_EQ(flows.list.size(), 1);
  EXPECT_EQ(flows.list[0].dst, 7);
  EXPECT_EQ(flows.list[0].size, 5'000'000'000);
  EXPECT_EQ(flows.list[0].start, 2s + 1ns);
  EXPECT_EQ(flows.list[0].line, 3);
  EXPECT_EQ(flows.rest.first_line, 4);
  EXPECT_THAT(fault(read_ns3_flows, "1\n0 1 8 100 1 2"), HasSubstr("f:2: flow 1 of 1, class:"));
  EXPECT_THAT(fault(read_ns3_flows, "1\n0 1 3 100 1 -2"), HasSubstr("f:2: flow 1 of 1, start:"));
  EXPECT_THAT(fault(read_ns3_flows, "99999999999\n"), HasSubstr("f:1: count of flows"));
}

TEST_F(Ns3, AConfigKeepsUnknownAndRepeatedKeys) {
  std::string found;
  for (const Ns3Setting& setting : read_ns3_config(
           file("CC_MODE 1 CC_MODE\n3\nKMIN_MAP 2 1 2\n3 4\nNEW a b OTHER 1\n# see LINK_DOWN 0 1 2"))) {
    found += std::to_string(setting.line) + ":" + setting.key;
    for (const std::string& value : setting.values) found += " " + value;
    found += ";";
  }
  EXPECT_EQ(found,
            "1:CC_MODE 1;1:CC_MODE 3;3:KMIN_MAP 1 2 3 4;5:NEW a b;5:OTHER 1;6:# see;6:LINK_DOWN 0 1 2;");
  EXPECT_THAT(fault(read_ns3_config, "\nTRACE_FILE\nCC_MODE 1"),
              HasSubstr("f:2: TRACE_FILE needs 1 value, but has 0"));
  EXPECT_THAT(fault(read_ns3_config, "KMIN_MAP 2 1 2"), HasSubstr("f:1: KMIN_MAP needs 4 values, but has 2"));
  EXPECT_TRUE(std::ranges::all_of(ns3_keys(), is_ns3_key));
}

TEST_F(Ns3, FilesAreToldApartByContent) {
  const auto kind = [&](const std::string& text) { return recognise_ns3(file(text)); };
  EXPECT_EQ(kind("notes\nBUFFER_SIZE 32\n"), Ns3File::config);
  EXPECT_EQ(kind("3 1 2\n"), Ns3File::topology);
  EXPECT_EQ(kind("3\n1\n1\n2\n0 2 1Gbps 1us 0\n"), Ns3File::topology);
  EXPECT_EQ(kind("6\n0 1 3 100 1000 2\n"), Ns3File::flows);
  EXPECT_EQ(kind("1 0 1 3 100 1000 2.0"), Ns3File::flows);
  EXPECT_EQ(kind("2\n0 1\n"), Ns3File::trace);
  EXPECT_EQ(kind("2000001000 3 0 1 1\n"), std::nullopt);
  EXPECT_EQ(kind("servers: {}\n"), std::nullopt);
  EXPECT_EQ(kind(""), std::nullopt);
}

TEST_F(Corpus, Ns3TopologiesHaveTheirKnownCounts) {
  const auto counts = [&](const std::string& name) {
    const Ns3Topology topology = read_ns3_topology(file("hpcc-topology/" + name));
    return std::vector<std::int64_t>{std::ranges::count(topology.is_switch, false),
                                     std::ranges::count(topology.is_switch, true), std::ssize(topology.links),
                                     topology.rest.lines};
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(counts("fat.txt"), ElementsAre(320, 56, 480, 0));
  EXPECT_THAT(counts("topology.txt"), ElementsAre(65, 1, 65, 256 - 65 + 5));
  EXPECT_THAT(counts("conweave-leaf_spine_128.txt"), ElementsAre(128, 16, 192, 6));
  EXPECT_THAT(counts("powertcp-topology.txt"), ElementsAre(128, 10, 144, 0));
  EXPECT_THAT(
      refusal([&] { return read_ns3_topology(file("simai-topology/Spectrum-X_128g_8gps_400Gbps_A100")); }),
      HasSubstr("A100:1: this is a topology of SimAI"));
}

TEST_F(Corpus, Ns3FlowsAndConfigsHaveTheirKnownCounts) {
  EXPECT_EQ(read_ns3_flows(file("hpcc-flow-config/flow.txt")).list.size(), 2);
  EXPECT_EQ(read_ns3_flows(file("hpcc-flow-config/powertcp-flow-burstExp-10.txt")).list.size(), 11);
  EXPECT_EQ(read_ns3_config(file("hpcc-flow-config/config.txt")).size(), 47);
  EXPECT_EQ(read_ns3_config(file("hpcc-flow-config/SimAI.conf")).size(), 52);
}

}  // namespace
}  // namespace closwright::formats
