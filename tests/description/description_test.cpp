#include "description/description.hpp"

#include <gmock/gmock.h>

#include "support/findings.hpp"
#include "support/scratch.hpp"

namespace closwright::description {
namespace {

using base::gbps;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using namespace std::chrono_literals;

constexpr const char* small = R"(servers:
  gpu: {model: dgx-h100, count: 4}
fabrics:
  net:
    switch: sn5600
)";

Description with(const std::vector<std::string>& overrides, const std::string& more = "") {
  return parse(small + more, "c.yaml", overrides);
}

std::string fault_in(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return testing::refusal([&] { return parse(text, "c.yaml", overrides); });
}

std::string fault_after(const std::string& more) { return fault_in(small + more); }
std::string fault_setting(const std::string& assignment) { return fault_in(small, {assignment}); }

TEST(Defaults, FollowFromTheTransport) {
  const Description roce = with({});
  const Fabric& fabric = roce.fabrics.at(0);
  EXPECT_EQ(roce.name, "c");
  EXPECT_THAT(fabric.servers, ElementsAre("gpu"));
  EXPECT_EQ(fabric.mtu, 4096);
  EXPECT_EQ(fabric.header_bytes(), 18 + 20 + 8 + 12 + 4 + 20);
  EXPECT_EQ(fabric.acks.every, 4);
  EXPECT_TRUE(std::holds_alternative<Dcqcn>(fabric.congestion_control));

  const Fabric infiniband = with({"fabrics.net.switch=qm9700"}).fabrics.at(0);
  EXPECT_EQ(infiniband.transport, Transport::infiniband);
  EXPECT_EQ(infiniband.header_bytes(), 8 + 12 + 4 + 2);

  const Fabric hpcc = with({"fabrics.net.congestion_control=hpcc"}).fabrics.at(0);
  EXPECT_EQ(hpcc.acks.every, 1);
  EXPECT_EQ(hpcc.header_bytes(), 82 + 42);
}

TEST(Defaults, FollowFromTheSpeed) {
  const Fabric fabric = with({"fabrics.net.switch={ports: 32, speed: 100G}",
                              "fabrics.net.ecn.by_speed={25G: {kmax: 80KB, pmax: 1}}"})
                            .fabrics.at(0);
  EXPECT_EQ(fabric.switch_model.buffer, 32 * 312'500);  // 25 us at 100G.
  EXPECT_EQ(marking_at(fabric.ecn, gbps(400)).kmin, 1'600'000);
  EXPECT_EQ(marking_at(fabric.ecn, gbps(400)).kmax, 6'400'000);
  EXPECT_EQ(marking_at(fabric.ecn, gbps(25)).kmin, 20'000);
  EXPECT_EQ(marking_at(fabric.ecn, gbps(25)).pmax, 1);
}

TEST(Catalogue, AKeyBesideAModelOverridesOnlyItself) {
  const ServerGroup group = with({"servers.gpu.nics=2", "servers.gpu.nvlink.latency=2us"}).servers.at(0);
  EXPECT_EQ(group.gpus, 8);
  EXPECT_EQ(group.nics, 2);
  EXPECT_EQ(group.nic_speed, gbps(400));
  EXPECT_EQ(group.nvlink->latency, 2us);
  EXPECT_EQ(group.nvlink->speed, gbps(3600));

  const Description paper = with({"fabrics.net.congestion_control={variant: paper, g: 1/16}"});
  EXPECT_EQ(std::get<Dcqcn>(paper.fabrics.at(0).congestion_control).g, 0.0625);
  EXPECT_EQ(std::get<Dcqcn>(paper.fabrics.at(0).congestion_control).cnp_interval, 50us);
}

TEST(Catalogue, ASwitchOfAnotherTransportIsAWarning) {
  EXPECT_THAT(testing::text_of(with({"fabrics.net.transport=infiniband"}).findings),
              StartsWith("warning switch-transport"));
}

TEST(Set, KeepsTheShortFormThatItGoesThrough) {
  const Fabric fabric = with({"fabrics.net.switch.buffer=8MB", "fabrics.net.congestion_control=hpcc",
                              "fabrics.net.congestion_control.target=0.9", "fabrics.net.pfc=false",
                              "fabrics.net.pfc.reserve=1KB"})
                            .fabrics.at(0);
  EXPECT_EQ(fabric.switch_model.model, "sn5600");
  EXPECT_EQ(fabric.switch_model.buffer, 8'000'000);
  EXPECT_EQ(std::get<Hpcc>(fabric.congestion_control).target, 0.9);
  EXPECT_FALSE(fabric.pfc.enabled);
  EXPECT_EQ(with({"fabrics.net.switch.model=tomahawk5"}).fabrics.at(0).switch_model.model, "tomahawk5");
}

TEST(Set, ReplacesAndAppendsListItems) {
  const Description description =
      with({"jobs.a\\.b.flows.0.size=2KB", "jobs.a\\.b.flows.1={src: 2, dst: 3, size: 5}"},
           "jobs: {a.b: {flows: [{src: 0, dst: 1, size: 1}]}}\n");
  const std::vector<Flow>& flows = std::get<Flows>(description.jobs.at(0).work).list;
  ASSERT_EQ(flows.size(), 2);
  EXPECT_EQ(flows[0].size, 2000);
  EXPECT_EQ(flows[0].dst, 1);
  EXPECT_EQ(flows[1].src, 2);
}

TEST(Set, AFaultNamesTheArgument) {
  EXPECT_THAT(fault_setting("fabrics.net.mtu"), StartsWith("--set fabrics.net.mtu: this is not PATH=VALUE"));
  EXPECT_THAT(fault_setting("fabrics.net.mtu=1"),
              AllOf(StartsWith("--set fabrics.net.mtu:"), HasSubstr("below the limit")));
  EXPECT_THAT(fault_setting("fabrics.net.mut=1000"),
              AllOf(StartsWith("--set"), HasSubstr("Did you mean 'mtu'?")));
  EXPECT_THAT(fault_in(small, {"fabrics.net.servers=[gpu]", "fabrics.net.servers.2=x"}),
              HasSubstr("list index"));
}

TEST(Faults, HaveALineAndARemedy) {
  EXPECT_THAT(fault_after("    toplogy: fat-tree\n"),
              AllOf(StartsWith("c.yaml:6: unknown key 'toplogy'"), HasSubstr("Did you mean 'topology'?")));
  EXPECT_THAT(fault_after("    mtu: 1000\n    switch: qm9700\n"),
              AllOf(StartsWith("c.yaml:7: the key 'switch' is repeated"), HasSubstr("on line 5")));
  EXPECT_THAT(fault_after("    links: {delay: 5}\n"),
              AllOf(StartsWith("c.yaml:6:"), HasSubstr("has no unit")));
  EXPECT_THAT(fault_after("    servers: [gpus]\n"),
              AllOf(StartsWith("c.yaml:6:"), HasSubstr("Did you mean 'gpu'?")));
  EXPECT_THAT(fault_after("\tmtu: 1000\n"), StartsWith("c.yaml:6: this line is indented with a tab"));
  EXPECT_THAT(fault_after("---\nseed: 2\n"), StartsWith("c.yaml:7: a second document"));
  EXPECT_THAT(fault_after("format: 2\nnew_key: 1\n"), HasSubstr("Use a later closwright"));
  EXPECT_THAT(fault_after("name: [a\n"), HasSubstr("not valid YAML"));
  EXPECT_THAT(fault_in("# nothing\n"), StartsWith("c.yaml:1: the file is empty"));
  EXPECT_THAT(fault_setting("servers.gpu.model=dgx-h10"), HasSubstr("Did you mean 'dgx-h100'?"));
}

TEST(Faults, KeysThatContradictEachOtherAreRefused) {
  EXPECT_THAT(fault_setting("fabrics.net.ecn={kmin: 2MB, kmax: 1MB}"), HasSubstr("is above kmax"));
  EXPECT_THAT(fault_setting("fabrics.net.pfc={xoff: 1KB, xon: 1KB}"), HasSubstr("not below 'xoff'"));
  EXPECT_THAT(fault_setting("fabrics.net.pfc.by_speed={100G: {alpha: 1}, 100Gbps: {alpha: 2}}"),
              HasSubstr("stands twice"));
  EXPECT_THAT(fault_setting("servers.gpu.names=a,b"), HasSubstr("it is 4, but 'names' lists 2"));
  EXPECT_THAT(fault_setting("servers.gpu.nics=3"), HasSubstr("cannot share 3 NICs evenly"));
  EXPECT_THAT(fault_setting("jobs.j={gpus: 2}"), HasSubstr("exactly one of"));
}

TEST(Limits, SizeIsRefusedBeforeAnyWork) {
  EXPECT_EQ(fault_setting("servers.gpu.count=262144"), "accepted");
  EXPECT_THAT(fault_setting("servers.gpu.count=262145"),
              HasSubstr("2,097,160 GPUs, and the limit is 2,097,152"));
  EXPECT_THAT(fault_setting("servers.gpu.count=1e30"), HasSubstr("above the limit"));
  EXPECT_THAT(fault_setting("simulation.stop=31d"), HasSubstr("above the limit"));
  EXPECT_THAT(fault_after("name: " + std::string(40, '[') + std::string(40, ']')),
              HasSubstr("deeper than the limit of 32"));
  EXPECT_THAT(fault_after("name: " + std::string(100'000, '[')), StartsWith("c.yaml:"));
}

TEST(Limits, AliasesWorkButCannotMultiplyWithoutBound) {
  EXPECT_EQ(with({}, "    links: &near {delay: 3us}\n  other: {links: *near}\n").fabrics.at(1).links.delay,
            3us);
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    bomb += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [";
    for (int i = 0; i < 9; ++i) bomb += "*a" + std::to_string(level - 1) + ", ";
    bomb += "x]\n";
  }
  EXPECT_THAT(fault_in(bomb), HasSubstr("more values than the limit"));
  EXPECT_THAT(fault_in("a: &a [*a]\n"), HasSubstr("refers to itself"));
}

TEST(Flows, ATableIsFoundBesideTheDescription) {
  testing::Scratch scratch;
  const auto path = scratch.write("deep/c.yaml", std::string(small) + "jobs: {j: {flows: f.csv}}\n");
  EXPECT_THAT(testing::refusal([&] { return load(path); }),
              AllOf(HasSubstr("c.yaml:6:"), HasSubstr("there is no file")));
  scratch.write("deep/f.csv", "dst,src,size,start\n1,0,1MiB,\n\n2,3,7,1.5us\n");
  const std::vector<Flow> flows = std::get<Flows>(load(path).jobs.at(0).work).list;
  ASSERT_EQ(flows.size(), 2);
  EXPECT_EQ(flows[0].size, 1'048'576);
  EXPECT_EQ(flows[1].src, 3);
  EXPECT_EQ(flows[1].start, 1500ns);
  EXPECT_EQ(flows[1].line, 4);
}

}  // namespace
}  // namespace closwright::description
