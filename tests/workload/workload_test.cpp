#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/built.hpp"
#include "support/scratch.hpp"
#include "workload/build.hpp"
#include "workload/placement.hpp"
#include "workload/schedule.hpp"

namespace closwright::workload {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::SizeIs;
using namespace std::chrono_literals;

/// Jobs on four servers, each with four GPUs, NVLink and four NICs of 100G.
struct Jobs : testing::Built {
  explicit Jobs(const std::string& jobs, const std::vector<std::string>& overrides = {},
                const std::filesystem::path& path = "c.yaml")
      : Built(
            "servers: {h: {count: 4, gpus: 4, nic_speed: 100G, nvlink: {speed: 100GB/s}}}\n"
            "fabrics: {net: {switch: {ports: 16, speed: 100G}}}\njobs: {" +
                jobs + "}\n",
            overrides, path),
        program(build_programs(description, cluster, findings).front()) {}

  /// The bytes that each NIC sends. Every transfer must stay on its rail.
  [[nodiscard]] std::map<cluster::NodeId, base::Bytes> sent_on_rails() const {
    std::map<cluster::NodeId, base::Bytes> sent;
    const std::vector<std::int64_t> messages = program.message_counts();
    for (TransferId id = 0; id < messages.size(); ++id) {
      const Transfer& transfer = program.transfers[id];
      if (transfer.inside) continue;
      EXPECT_EQ(fabric().endpoints[transfer.src_nic].nic, fabric().endpoints[transfer.dst_nic].nic);
      sent[transfer.src_nic] += transfer.bytes * messages[id];
    }
    return sent;
  }

  Program program;
};

auto nics_send(std::size_t nics, base::Bytes bytes) {
  return ::testing::AllOf(SizeIs(nics), ::testing::Each(Pair(::testing::_, bytes)));
}

TEST(Schedule, FollowsMilestonesRepeatsAndComputations) {
  Program program{.jobs = {{.start = 10us}}, .exchanges = {{}, {}}};
  program.operations = {{0, none, 1us, 3},
                        {0, 0, 2us, 2, {{0}}},
                        {0, 1, 0us, 1, {{1, Milestone::arrived}}},
                        {0, none, 5us, 1, {{1}, {2}}}};
  Schedule schedule(program);
  const auto launches = [&] {
    std::map<OperationId, double> due;
    for (const Schedule::Launch& launch : schedule.take_launches())
      due[launch.operation] = base::to_us(launch.at);
    return due;
  };
  EXPECT_THAT(launches(), ElementsAre(Pair(1, 10 + 3 + 2)));
  schedule.reach(1, Milestone::arrived, 20us);
  EXPECT_THAT(launches(), IsEmpty());
  schedule.reach(1, Milestone::finished, 21us);
  EXPECT_THAT(launches(), ElementsAre(Pair(1, 21 + 2)));
  schedule.reach(1, Milestone::arrived, 30us);
  EXPECT_THAT(launches(), ElementsAre(Pair(2, 30)));
  schedule.reach(2, Milestone::finished, 33us);
  schedule.reach(2, Milestone::arrived, 32us);
  EXPECT_FALSE(schedule.done());
  EXPECT_EQ(schedule.end_of(0), base::never);
  schedule.reach(1, Milestone::finished, 31us);
  EXPECT_TRUE(schedule.done());
  EXPECT_EQ(schedule.end_of(0), 38us);
}

std::vector<std::vector<cluster::GpuId>> ranks(const std::string& first, const std::string& second,
                                               int seed = 1) {
  const std::string work = "pattern: {kind: incast, size: 1}, ";
  const Jobs jobs("a: {" + work + first + "}, b: {" + work + second + "}", {"seed=" + std::to_string(seed)});
  return place_jobs(jobs.description, jobs.cluster);
}

TEST(Placement, ListedRanksComeFirstAndOthersTakeWhatIsFree) {
  EXPECT_THAT(ranks("gpus: 3", "ranks: [5, 1]"), ElementsAre(ElementsAre(0, 2, 3), ElementsAre(5, 1)));
  EXPECT_THAT(ranks("gpus: 13", "")[1], ElementsAre(13, 14, 15));
  EXPECT_THAT(ranks("gpus: 6, placement: spread", "")[0], ElementsAre(0, 1, 2, 3, 8, 9));
  std::set<cluster::GpuId> firsts;
  for (int seed = 1; seed <= 30; ++seed) {
    const std::vector<cluster::GpuId> drawn = ranks("gpus: 4, placement: random", "", seed)[0];
    EXPECT_EQ(drawn.back(), drawn.front() + 3);
    firsts.insert(drawn.front());
  }
  EXPECT_THAT(firsts, ElementsAre(0, 4, 8, 12));
}

TEST(Placement, RefusesWhatDoesNotFit) {
  const auto refusal = [](const char* first, const char* second) {
    return testing::refusal([&] { return ranks(first, second); });
  };
  EXPECT_THAT(refusal("gpus: 10", "gpus: 7"), HasSubstr("asks for 7 GPUs, and 6 are free"));
  EXPECT_THAT(refusal("", ""), HasSubstr("other jobs leave it no GPU"));
  EXPECT_THAT(refusal("ranks: [0, 1]", "ranks: [1, 2]"), HasSubstr("GPU 1 is already a rank"));
  EXPECT_THAT(refusal("ranks: [0, 16]", ""), HasSubstr("there is no GPU 16"));
  EXPECT_THAT(refusal("gpus: 15", ""), HasSubstr("needs two or more"));
  EXPECT_THAT(testing::refusal([] { return Jobs("j: {flows: [{src: 2, dst: 2, size: 1}]}"); }),
              HasSubstr("sends to itself"));
}

TEST(Pattern, EachKindHasItsPairs) {
  using Counts = std::array<std::size_t, 4>;  // Flows, pairs, senders and receivers.
  for (const auto& [kind, expected] : std::map<std::string, Counts>{{"permutation", {16, 16, 16, 16}},
                                                                    {"incast", {15, 15, 15, 1}},
                                                                    {"all-to-all", {240, 240, 16, 16}}}) {
    const Jobs jobs("j: {pattern: {size: 1KB, kind: " + kind + "}}");
    std::set<cluster::GpuId> pairs;
    std::set<cluster::GpuId> senders;
    std::set<cluster::GpuId> receivers;
    for (const Transfer& transfer : jobs.program.transfers) {
      EXPECT_NE(transfer.src, transfer.dst);
      EXPECT_EQ(transfer.inside, transfer.src / 4 == transfer.dst / 4);
      pairs.insert((transfer.src * 16) + transfer.dst);
      senders.insert(transfer.src);
      receivers.insert(transfer.dst);
    }
    EXPECT_EQ((Counts{jobs.program.transfers.size(), pairs.size(), senders.size(), receivers.size()}),
              expected);
  }
}

TEST(Pattern, PoissonOffersItsLoadInSizesFromTheCdf) {
  // Sizes are even from 0 to 200 KB. 40% of 16 x 12.5 GB/s for 50 ms is 4 GB, in 40,000 +- 200 flows.
  testing::Scratch scratch;
  scratch.write("sizes.txt", "0 0\n100000 50\n200000 100\n");
  const Jobs jobs("j: {pattern: {kind: poisson, cdf: sizes.txt, load: 0.4, duration: 50ms}}", {},
                  scratch.path("c.yaml"));
  double bytes = 0;
  for (const Transfer& transfer : jobs.program.transfers) bytes += static_cast<double>(transfer.bytes);
  EXPECT_NEAR(jobs.program.transfers.size(), 40'000, 800);
  EXPECT_NEAR(bytes / static_cast<double>(jobs.program.transfers.size()), 100'000, 1200);
  EXPECT_NEAR(base::to_us(jobs.program.transfers.back().start), 49'990, 10);
  // With one NIC to a server the same load is a quarter of the flows.
  const Jobs shared("j: {pattern: {kind: poisson, size: 100KB, load: 0.4, duration: 50ms}}",
                    {"servers.h.nics=1"});
  EXPECT_NEAR(shared.program.transfers.size(), 10'000, 400);
}

TEST(Ring, EachOperationMovesItsBytesOnTheRails) {
  // Four rings carry 4 MiB each, in 16 pieces of 256 KiB, for 15 or 30 steps. A broadcast ends at the last
  // server, and sends each ring's 4 MiB once.
  constexpr base::Bytes piece = 256 << 10;
  for (const auto& [op, nics, pieces, factor] : {std::tuple{"all-reduce", 16, 30, 30.0 / 16},
                                                 {"all-gather", 16, 15, 15.0 / 16},
                                                 {"reduce-scatter", 16, 15, 15.0 / 16},
                                                 {"broadcast", 12, 16, 1.0}}) {
    const Jobs jobs(std::string("j: {collective: {size: 16MiB, op: ") + op + "}}");
    EXPECT_THAT(jobs.sent_on_rails(), nics_send(nics, pieces * piece)) << op;
    EXPECT_EQ(jobs.program.jobs[0].bus_factor, factor) << op;
  }
  const Jobs direct("j: {collective: {size: 16MiB, op: all-to-all, pxn: false}}");
  EXPECT_THAT(direct.program.transfers,
              ::testing::AllOf(SizeIs(240), ::testing::Each(::testing::Field(&Transfer::bytes, 4 * piece))));
  EXPECT_EQ(direct.program.jobs[0].bus_factor, 15.0 / 16);
}

TEST(Ring, UsesTheRailsThatEveryServerHas) {
  const std::string job = "j: {collective: {op: all-gather, size: 960KB}}";
  // GPUs 2, 3 of one server and all of the next: two rings of 480 KB, of which 5/6 cross.
  EXPECT_THAT(Jobs(job, {"jobs.j.ranks=[2, 3, 4, 5, 6, 7]"}).sent_on_rails(), nics_send(4, 400'000));
  // Two NICs to a server: two rings again, and 15/16.
  EXPECT_THAT(Jobs(job, {"servers.h.nics=2"}).sent_on_rails(), nics_send(8, 450'000));
  EXPECT_THAT(Jobs(job, {"servers.h.nics=8"}).sent_on_rails(), nics_send(32, 112'500));
  EXPECT_THAT(Jobs(job, {"jobs.j.gpus=4"}).sent_on_rails(), IsEmpty());
}

TEST(Ring, WithoutNvlinkEveryHopCrossesTheFabric) {
  const Jobs jobs("j: {collective: {op: all-gather, size: 16KB}}", {"servers.h.nvlink=none"});
  ASSERT_THAT(jobs.program.transfers, SizeIs(16));
  for (const Transfer& transfer : jobs.program.transfers) {
    EXPECT_FALSE(transfer.inside);
    EXPECT_EQ(transfer.dst, (transfer.src + 1) % 16);
    EXPECT_EQ(transfer.bytes, 1000);
  }
}

}  // namespace
}  // namespace closwright::workload
