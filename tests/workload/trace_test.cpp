#include <gmock/gmock.h>

#include <algorithm>

#include "support/built.hpp"
#include "support/chakra.hpp"
#include "support/findings.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"
#include "workload/build.hpp"

namespace closwright::workload {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using testing::Corpus;
using ::testing::HasSubstr;
using Node = testing::TraceNode;
using namespace std::chrono_literals;

/// A trace job on servers with NVLink.
struct Replay {
  Replay(const std::filesystem::path& path, const std::string& keys, int servers, int gpus)
      : built("servers: {h: {count: " + std::to_string(servers) + ", gpus: " + std::to_string(gpus) +
              ", nic_speed: 100G, nvlink: {speed: 100GB/s}}}\n"
              "fabrics: {net: {switch: {ports: 64, speed: 100G}, topology: fat-tree}}\n"
              "jobs: {j: {trace: {path: '" +
              path.string() + "'" + keys + "}}}\n"),
        program(build_programs(built.description, built.cluster, built.findings, false).front()) {}

  [[nodiscard]] std::vector<Operation> doing(Activity activity) const {
    std::vector<Operation> found = program.operations;
    std::erase_if(found, [&](const Operation& operation) { return operation.activity != activity; });
    return found;
  }

  [[nodiscard]] double bytes() const {
    const std::vector<std::int64_t> counts = program.message_counts();
    double sum = 0;
    for (std::size_t i = 0; i < counts.size(); ++i)
      sum += static_cast<double>(counts[i] * program.transfers[i].bytes);
    return sum;
  }

  testing::Built built;
  Program program;
};

class TraceJob : public ::testing::Test {
 public:
  Replay chakra(const std::vector<std::vector<Node>>& ranks, const std::string& keys = "", int gpus = 2) {
    for (std::size_t i = 0; i < ranks.size(); ++i)
      scratch.write("t." + std::to_string(i) + ".et", testing::chakra_file(ranks[i]));
    return {scratch.path("t"), keys, gpus, 1};
  }
  std::string refusal(const std::vector<std::vector<Node>>& ranks) {
    return testing::refusal([&] { return chakra(ranks); });
  }
  Replay simai(const std::string& text, int servers, int gpus) {
    return {scratch.write("w.txt", "HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: " + text), "",
            servers, gpus};
  }

  testing::Scratch scratch;
};

constexpr std::int64_t size = 1 << 24;

Node all_reduce(std::int64_t bytes = size) {
  return {1, Node::collective, {}, {{"comm_type", 0}, {"comm_size", bytes}}};
}
Node send(std::int64_t to, const std::vector<std::uint64_t>& after = {}) {
  return {2, Node::send, after, {{"comm_dst", to}, {"comm_size", size}}};
}
Node receive(std::int64_t from) { return {3, Node::receive, {}, {{"comm_src", from}, {"comm_size", size}}}; }

TEST_F(TraceJob, MatchingCollectivesRunOnce) {
  EXPECT_NEAR(chakra({{all_reduce()}, {all_reduce()}}).bytes(), 2.0 * size, 0.01 * size);
}

TEST_F(TraceJob, AGpuComputesOneNodeAtATimeInDependencyOrder) {
  const Replay replay = chakra(
      {{{1, Node::compute, {2}, {}, 10}, {2, Node::compute, {}, {}, 20}, {3, Node::compute, {}, {}, 30}}}, "",
      1);
  const std::vector<Operation>& operations = replay.program.operations;
  ASSERT_EQ(operations.size(), 3);
  EXPECT_EQ(operations[0].duration, 20us);
  EXPECT_EQ(operations[1].after.at(0).operation, 0);
  EXPECT_EQ(operations[2].duration, 10us);
  EXPECT_EQ(operations[2].after.back().operation, 1);
}

TEST_F(TraceJob, AReceiveWaitsForItsData) {
  const Replay replay = chakra({{receive(1)}, {send(0)}});
  EXPECT_EQ(replay.program.transfers.at(0).src, 1);
  EXPECT_EQ(replay.program.operations.at(1).after.at(0).until, Milestone::arrived);
}

TEST_F(TraceJob, OneRankStandsForAllWithItsPeersAndGroupsMoved) {
  EXPECT_NEAR(chakra({{send(1), receive(3)}}, ", replicate: true", 4).bytes(), 4.0 * size, 0.01 * size);
  Node pair = all_reduce();
  pair.attributes["pg_name"] = 5;
  EXPECT_THAT(refusal({{pair}, {pair}}), HasSubstr("group '5', whose ranks are not known"));
  const Node groups{.id = 9, .type = Node::metadata, .inputs = R"(['[{"pg_name": "5", "ranks": [0, 2]}]'])"};
  for (const Replay& replay : {chakra({{groups, pair}}, ", replicate: true", 4),
                               chakra({{pair}}, ", replicate: true, groups: {5: [0, 2]}", 4)}) {
    EXPECT_NEAR(replay.bytes(), 4.0 * size, 0.01 * size);
    for (const Transfer& transfer : replay.program.transfers) EXPECT_EQ(transfer.src ^ transfer.dst, 2);
  }
}

TEST_F(TraceJob, WhatCannotFinishIsNamed) {
  EXPECT_THAT(refusal({{all_reduce()}}), ContainsRegex("there is no .*t.1.et"));
  EXPECT_THAT(refusal({{send(1, {3}), receive(1)}, {send(0, {3}), receive(0)}}),
              AllOf(HasSubstr("cycle"), ContainsRegex("node 3 'n3' of [^ ]*t.1.et")));
  EXPECT_THAT(refusal({{send(1)}, {}}), ContainsRegex("t.0.et: node 2 'n2' sends .*t.1.et has no receive"));
  EXPECT_THAT(refusal({{}, {receive(0)}}),
              ContainsRegex("t.1.et: node 3 'n3' receives .*t.0.et has no send"));
  EXPECT_THAT(refusal({{all_reduce()}, {}}), ContainsRegex("t.0.et: node 1 .*t.1.et has only 0"));
  EXPECT_THAT(refusal({{all_reduce(8)}, {all_reduce(16)}}),
              ContainsRegex("t.1.et: node 1 .* 16 bytes.*t.0.et.* 8 bytes"));
  EXPECT_THAT(refusal({{{.id = 1, .control = {7}}}, {}}), HasSubstr("depends on node 7"));
}

TEST_F(TraceJob, NodesThatCannotBeRunKeepTheirTimeAndAreNamed) {
  const Replay replay = chakra({{{4, Node::collective, {}, {}, 7}, {5, Node::load}}}, "", 1);
  EXPECT_EQ(replay.program.operations.at(0).duration, 7us);
  EXPECT_THAT(testing::text_of(replay.built.findings),
              AllOf(ContainsRegex("without a comm_type[^\n]*node 4"), ContainsRegex("type 2[^\n]*node 5")));
}

TEST_F(TraceJob, SimaiFoldsNvlinkAndOverlapsWeightGradients) {
  const Replay replay = simai(
      "2\n2\na -1 1000 ALLREDUCE 1000000 0 NONE 0 5000 NONE 0 0\n"
      "b -1 2000 NONE 0 3000 NONE 0 0 ALLREDUCE 16777216 0\n",
      2, 2);
  const Operation forward = replay.doing(Activity::forward).at(0);
  const base::Time folded = replay.program.folded.at(forward.folded)[Activity::tensor_parallel];
  EXPECT_GT(folded, 0us);
  EXPECT_EQ(forward.duration, 3us + folded);
  EXPECT_NEAR(replay.bytes(), 4.0 * size, 0.01 * size);
  const Operation last = replay.doing(Activity::backward).back();
  EXPECT_EQ(last.duration, 5us);
  EXPECT_EQ(replay.program.operations[last.after.at(0).operation].activity, Activity::backward);
}

TEST_F(TraceJob, SimaiPipelinesSendAndIdle) {
  const Replay replay =
      simai("1 pp: 3 vpp: 2 ga: 4 pp_comm: 1000\n1\na -1 8000 NONE 0 8000 NONE 0 0 NONE 0 0\n", 3, 1);
  EXPECT_EQ(replay.doing(Activity::compute).at(0).duration, 2us);
  EXPECT_EQ(replay.doing(Activity::pipeline_parallel).size(), 4);
  EXPECT_EQ(replay.doing(Activity::pipeline_parallel).at(0).repeat, 8);
}

TEST_F(TraceJob, SimaiRecomputesFromCheckpointsAndChecksItsGrid) {
  const std::string rows =
      "\n2\na -1 1000 NONE 0 0 NONE 0 0 NONE 0 0\nb -1 0 NONE 0 3000 NONE 0 0 NONE 0 0\n";
  EXPECT_EQ(simai("1 checkpoints: 1 0 checkpoint_initiates: 1 1" + rows, 2, 1)
                .doing(Activity::backward)
                .at(0)
                .duration,
            4us);
  EXPECT_THAT(testing::refusal([&] { return simai("3" + rows, 2, 1); }), HasSubstr("w.txt:1: jobs.j: tp 3"));
}

TEST_F(Corpus, TracesBecomeJobs) {
  EXPECT_NEAR(Replay(file("chakra/all_gather"), "", 4, 1).bytes(), 12.0 * 1048576, 1e5);
  EXPECT_NEAR(Replay(file("chakra/custom_allreduce"), ", replicate: true", 8, 1).bytes(), 8 * 14.0 * 131072,
              1e5);
  const Replay large(file("simai-workload/workload_analytical.txt"), "", 1152, 8);
  EXPECT_LT(large.program.operations.size(), 100'000);
  EXPECT_EQ(large.doing(Activity::expert_parallel).at(0).repeat, 384);
}

}  // namespace
}  // namespace closwright::workload
