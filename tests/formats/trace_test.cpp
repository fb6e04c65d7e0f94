#include <gmock/gmock.h>

#include <algorithm>

#include "formats/chakra_set.hpp"
#include "formats/simai_topology.hpp"
#include "formats/simai_workload.hpp"
#include "support/chakra.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"

namespace closwright::formats {
namespace {

using testing::chakra_file;
using testing::Corpus;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;
using testing::Scratch;
using testing::TraceNode;
using namespace std::chrono_literals;

TEST(Chakra, ReadsNodesAndNamesWhereAFileIsCut) {
  Scratch scratch;
  const std::string bytes =
      chakra_file({{1}, {2, TraceNode::send, {1}, {{"comm_size", 1LL << 33}, {"comm_dst", 0}}, 5, {1}}});
  const ChakraNode node = read_chakra(scratch.write("t.et", bytes)).nodes.at(1);
  EXPECT_EQ(node.bytes, 1LL << 33);
  EXPECT_EQ(node.destination, 0);
  EXPECT_EQ(node.microseconds, 5);
  EXPECT_THAT(node.data_dependencies, ElementsAre(1));
  EXPECT_THAT(node.control_dependencies, ElementsAre(1));
  const auto of = [&](const std::string& content) {
    return refusal([&] { return read_chakra(scratch.write("t.et", content)); });
  };
  EXPECT_THAT(of(bytes.substr(0, bytes.size() - 1)),
              ::testing::ContainsRegex("t.et: it is truncated .* after node 1 'n1'"));
  EXPECT_THAT(of(""), HasSubstr("empty"));
  EXPECT_THAT(of("\x1f\x8b"), HasSubstr("compressed"));
}

TEST(Chakra, FindsASetByPrefixFolderOrMember) {
  Scratch scratch;
  scratch.write("run/a.b.0.et", "");
  scratch.write("run/a.b.1.et", "");
  for (const char* path : {"run", "run/a.b", "run/a.b.1.et"})
    EXPECT_EQ(find_chakra_set(scratch.path(path)).files.size(), 2) << path;
  scratch.write("run/c.0.et", "");
  EXPECT_THAT(refusal([&] { return find_chakra_set(scratch.path("run")); }), HasSubstr("'a.b' and 'c'"));
}

TEST(SimaiWorkload, ReadsItsHeaderAndNamesWhatItDoesNot) {
  Scratch scratch;
  const SimaiWorkload workload = read_simai_workload(
      scratch.write("w",
                    "HYBRID_TRANSFORMER model_parallel_NPU_group: 2 pp_comm 64 odd checkpoints: 1 0\r\n1\r\n"
                    "a -1 1500 ALLTOALL_EP 8 0 NONE 0 0 ALLGATHER_DP_EP 5000000000 100\r\nmore"));
  EXPECT_EQ(workload.tp, 2);
  EXPECT_EQ(workload.pp_bytes, 64);
  EXPECT_EQ(workload.layers.at(0).forward.compute, 1500ns);
  EXPECT_EQ(workload.layers.at(0).weight_gradient.suffix, SimaiPhase::Suffix::dp_ep);
  EXPECT_THAT(workload.unread, ElementsAre(HasSubstr("'odd'"), HasSubstr("line 4")));
}

TEST(SimaiWorkload, RefusesFaultyRows) {
  Scratch scratch;
  const auto of = [&](const std::string& text) {
    return refusal([&] { return read_simai_workload(scratch.write("w", text)); });
  };
  EXPECT_THAT(of("DATA\n1\na -1 1 ALLREDUC 8 0 NONE 0 0 NONE 0 0"),
              HasSubstr("w:3: layer 1 of 1, forward collective"));
  EXPECT_THAT(of("DATA\n2\na -1 1 NONE 8 0 NONE 0 0 NONE 0 0"), HasSubstr("declares 2 layers"));
  EXPECT_THAT(of("DATA checkpoint_initiates: 1 0\n1\na -1 1 NONE 8 0 NONE 0 0 NONE 0 0"),
              HasSubstr("no checkpoint"));
}

TEST_F(Corpus, ChakraTracesHaveTheirKnownCounts) {
  EXPECT_EQ(find_chakra_set(file("chakra/all_gather")).files.size(), 4);
  const ChakraTrace gather = read_chakra(file("chakra/all_gather.0.et"));
  EXPECT_EQ(gather.version, "0.0.4");
  EXPECT_EQ(gather.nodes.at(0).collective, 2);
  EXPECT_EQ(gather.nodes.at(0).bytes, 1048576);
  const ChakraTrace ring = read_chakra(file("chakra/custom_allreduce.0.et"));
  EXPECT_EQ(ring.nodes.size(), 35);
  EXPECT_EQ(std::ranges::count(ring.nodes, ChakraNode::Type::send, &ChakraNode::type), 14);
}

TEST_F(Corpus, SimaiFilesHaveTheirKnownCounts) {
  const auto workload = [&](const std::string& name) {
    return read_simai_workload(file("simai-workload/" + name + ".txt"));
  };
  EXPECT_EQ(workload("microAllReduce").layers.size(), 2);
  EXPECT_EQ(workload("GPT175B_megatron_tp8").layers.size(), 33);
  EXPECT_EQ(workload("Llama7B_zero3").layers.size(), 12);
  const SimaiWorkload large = workload("workload_analytical");
  EXPECT_THAT((std::vector<std::int64_t>{std::ssize(large.layers), large.tp, large.ep, large.pp, *large.gpus,
                                         large.pp_bytes}),
              ElementsAre(1789, 2, 16, 12, 9216, 50331648));
  const SimaiTopology topology =
      read_simai_topology(file("simai-topology/Spectrum-X_9216g_8gps_100Gbps_A100"));
  EXPECT_EQ(std::ranges::count(topology.is_switch, false), 9216);
  EXPECT_EQ(std::ranges::count(topology.is_nvswitch, true), 1152);
  EXPECT_EQ(topology.links.size(), 23040);
}

}  // namespace
}  // namespace closwright::formats
