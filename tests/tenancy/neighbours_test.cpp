#include "study/neighbours/neighbours.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "simulation/engine_choice.hpp"
#include "simulation/scenarios.hpp"
#include "support/scratch.hpp"
#include "support/simulated.hpp"
#include "topology/buffers.hpp"

namespace closwright::tenancy {
namespace {

using base::Json;
using simulation::Engine;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// 10,000 packets of 1,082 bytes at 100G.
constexpr double line_us = 865.6;

/// Tenants a, b and c have a server each, and all use the service on h-4, which is GPU 3.
std::string shared(const std::string& jobs, const std::string& of_a = "") {
  return testing::round_fabric(6, 8, jobs) +
         "services: {s: {servers: h-4}}\ntenants:\n  a: {servers: 'h-[1,5]', uses: [s]" + of_a +
         "}\n  b: {servers: h-2, uses: [s]}\n  c: {servers: 'h-[3,6]', uses: [s]}\n";
}

std::string flow(const char* tenant, int src, int dst, const char* size = "10MB") {
  return fmt::format("{0}: {{tenant: {0}, flows: [{{src: {1}, dst: {2}, size: {3}}}]}}, ", tenant, src, dst,
                     size);
}

struct BothEngines : ::testing::TestWithParam<Engine> {
  static testing::Simulated run(const std::string& yaml, const std::vector<std::string>& set = {}) {
    return testing::Simulated(yaml, set, {}, "c.yaml", GetParam());
  }
  static double us(const testing::Simulated& done, std::size_t job = 0) {
    return static_cast<double>(done.time(job)) / 1e6;
  }
};

INSTANTIATE_TEST_SUITE_P(Tenants, BothEngines, ::testing::Values(Engine::packet, Engine::flow));

TEST_P(BothEngines, ACapHoldsAllOfANicsFlowsTogether) {
  const std::string jobs =
      "a: {tenant: a, flows: [{src: 0, dst: 3, size: 5MB}, {src: 0, dst: 4, size: 5MB}]}, " + flow("c", 2, 5);
  for (const char* transport : {"roce", "infiniband", "uec"}) {
    const auto done = run(shared(jobs, ", cap: 25G"), {std::string("fabrics.net.transport=") + transport,
                                                       "fabrics.net.frames.header=82"});
    EXPECT_NEAR(us(done, 0), 4 * line_us, 6) << transport;
    EXPECT_NEAR(us(done, 1), line_us, 6) << transport;
    EXPECT_NEAR(base::to_us(done.result.jobs[0].bound), 4 * line_us * 0.9999, 0.01) << transport;
  }
}

TEST_P(BothEngines, ACapLeavesWhatANicReceivesAlone) {
  EXPECT_NEAR(us(run(shared(flow("a", 3, 0), ", cap: 25G"))), line_us, 6);
}

TEST_P(BothEngines, AVeryLowCapIsNoStall) {
  EXPECT_NEAR(us(run(shared(flow("a", 0, 3, "100KB"), ", cap: 10M"))), 100 * line_us, line_us);
}

TEST_P(BothEngines, AFloorHoldsAgainstManyFlows) {
  const std::string jobs = flow("a", 0, 3) + flow("b", 1, 3) + flow("c", 2, 3);
  EXPECT_NEAR(us(run(shared(jobs))), 3 * line_us, 0.1 * line_us);
  // The weights are 70 and 29, and class 0 sends nothing.
  const auto done = run(shared(jobs, ", priority: 4, floor: 0.7"));
  EXPECT_NEAR(us(done), line_us * 99 / 70, 8);
  EXPECT_NEAR(std::max(us(done, 1), us(done, 2)), 3 * line_us, 8);
}

TEST(Tenants, FloorsBecomeWeightsAndLosslessClasses) {
  const testing::Built built(shared("", ", priority: 4, floor: 0.5"),
                             {"fabrics.net.classes={3: {weight: 2}, 1: {}}"});
  const description::Fabric& fabric = built.description.fabrics.front();
  // Each has 1, and the 47 that are left go 1 to 2.
  for (const auto& [priority, weight] : {std::pair{4, 50}, {0, 1}, {1, 16}, {3, 33}})
    EXPECT_EQ(fabric.class_of(priority).weight, weight);
  EXPECT_THAT(topology::lossless_priorities(built.description, fabric), ElementsAre(3, 4));
}

TEST(Tenants, CapsThatFitTheReceiverMakeNoIncast) {
  const auto effects = [](const char* cap) {
    const testing::Built built(
        testing::round_fabric(5, 8, "j: {tenant: a, pattern: {kind: incast, size: 1MB}}") +
        "tenants: {a: {servers: 'h-[1-5]', cap: " + cap + "}}\n");
    base::Findings findings;
    const simulation::Scenarios scenarios(built.description, built.cluster, findings, false);
    return simulation::packet_effects(scenarios.all().front());
  };
  EXPECT_THAT(effects("25G"), ElementsAre());
  EXPECT_THAT(effects("26G"), ElementsAre("an incast"));
}

TEST(Tenants, AJobKeepsToItsTenant) {
  const std::string incast = "pattern: {kind: incast, size: 1KB}";
  const testing::Simulated placed(shared("rest: {" + incast + "}, j: {tenant: c, " + incast + "}"));
  const workload::Transfer& own = placed.result.runs.front().program.transfers.back();
  EXPECT_EQ(std::pair(own.src, own.dst), std::pair(5U, 2U));
  EXPECT_THAT(placed.said,
              HasSubstr("tenant-span: Job 'rest' joins 1 pair of servers that cannot reach each other, "
                        "such as h-1 (a) and h-2 (b)"));
  const auto refusal = [](const std::string& jobs, const std::string& of_a = "") {
    return testing::refusal([&] { return testing::Simulated(shared(jobs, of_a)); });
  };
  EXPECT_THAT(refusal(flow("a", 0, 1)), HasSubstr("from h-1 (a) to h-2 (b), which cannot reach each other"));
  EXPECT_THAT(refusal(flow("a", 2, 5)), HasSubstr("neither is its tenant's"));
  EXPECT_THAT(refusal(flow("x", 0, 1)), HasSubstr("no tenant 'x'"));
  EXPECT_THAT(refusal("j: {tenant: a, gpus: 3, " + incast + "}"), HasSubstr("tenant 'a' has 2 free"));
  EXPECT_THAT(refusal("j: {tenant: a, ranks: [0, 1], " + incast + "}"),
              HasSubstr("GPU 1 is not its tenant's"));
  EXPECT_THAT(refusal("j: {tenant: a, priority: 2, " + incast + "}", ", priority: 4"),
              HasSubstr("sends in priority 4"));
  const std::string groups = ", groups: {g: h-1, k: h-5}, allow: [{from: g, to: k, ports: ";
  EXPECT_THAT(refusal(flow("a", 0, 4, "1KB"), groups + "[tcp/22]}]"), HasSubstr("cannot reach each other"));
  EXPECT_EQ(refusal(flow("a", 0, 4, "1KB"), groups + "[rdma]}]"), "accepted");
}

Json neighbours_of(const std::string& yaml) {
  testing::Scratch scratch;
  study::Runner runner;
  return study::neighbours::study(runner, {scratch.write("c.yaml", yaml), {}, Engine::flow}, 2).json;
}

TEST(Neighbours, TwoWhoShareALinkTakeTwiceAsLongAndTheThirdIsNotSlowed) {
  Json report = neighbours_of(shared(flow("a", 0, 3) + flow("b", 1, 3) + flow("c", 2, 5)));
  Json& job = report["tenants"]["a"]["jobs"]["a"];
  EXPECT_NEAR(job["alone_us"], line_us, 6);
  EXPECT_NEAR(job["slowdown"], 1, 0.01);
  EXPECT_NEAR(job["beside"]["b"], 1, 0.01);
  EXPECT_NEAR(job["beside"]["c"], 0, 1e-9);
  EXPECT_NEAR(report["tenants"]["c"]["jobs"]["c"]["slowdown"], 0, 1e-9);
  ASSERT_EQ(report["shared_links"], 1);
  EXPECT_EQ(report["links"][0]["to"], "h-4");
  EXPECT_NEAR(report["links"][0]["demand"], 2, 0.02);
  EXPECT_THAT(study::neighbours::summary(report), HasSubstr("Its worst neighbour is"));
}

TEST(Neighbours, AJobWithoutATenantStaysWhereItIsWhenItRunsAlone) {
  const std::string incast = "pattern: {kind: incast, size: 1MB}";
  Json report = neighbours_of(shared("j: {tenant: a, " + incast + "}, rest: {" + incast + "}"));
  EXPECT_NEAR(report["tenants"]["(no tenant)"]["jobs"]["rest"]["slowdown"], 0, 1e-9);
  EXPECT_EQ(report["shared_links"], 0);
  EXPECT_THAT(testing::refusal([] { return neighbours_of(shared(flow("a", 0, 3))); }),
              HasSubstr("two tenants"));
}

}  // namespace
}  // namespace closwright::tenancy
