#include <gmock/gmock.h>

#include "support/built.hpp"
#include "support/findings.hpp"
#include "support/scratch.hpp"

namespace closwright::topology {
namespace {

using ::testing::HasSubstr;

/// What is said about two hosts on a switch, with the second row of the cable list as given.
std::string said(const std::string& row, const std::vector<std::string>& overrides = {}) {
  testing::Scratch scratch;
  scratch.write(
      "c.csv",
      "a_device,a_port,b_device,b_port,speed,length,delay,fabric\nh1,1,leaf,1,100G,3m,,net\n" + row + "\n");
  const std::string yaml =
      "servers: {h: {names: 'h[1-2]', nic_speed: 100G}}\nfabrics: {net: {topology: {kind: file, path: "
      "c.csv}}}\n";
  return testing::text_of(testing::Built(yaml, overrides, scratch.path("c.yaml")).findings);
}

constexpr const char* good_row = "h2,1,leaf,2,100G,3m,,net";

TEST(Doubts, RowsThatCanBeBuiltButLookWrongAreNamed) {
  EXPECT_EQ(said(good_row), "");
  EXPECT_THAT(said("h2,1,Leaf,2,100G,3m,,net"),
              HasSubstr("c.csv:3: 'Leaf' and 'leaf' are taken for two devices"));
  EXPECT_THAT(said("H2,1,leaf,2,100G,3m,,net"), HasSubstr("'H2' and 'h2'"));
  EXPECT_THAT(said("h2,9,leaf,2,100G,3m,,net"), HasSubstr("has 1 NIC but a port 9"));
  EXPECT_THAT(said("h2,1,leaf,2,100G,30km,15ns,net"), HasSubstr("light cannot cross 30 km in 15 ns"));
  EXPECT_THAT(said("h2,1,leaf,2,25G,3m,,net"), HasSubstr("runs at its cable's 25 Gb/s"));
  EXPECT_THAT(said("h2,1,leaf,2,100G,3m,,nte"), HasSubstr("c.csv:3: this row is for a fabric 'nte'"));
}

TEST(Doubts, SettingsWithoutEffectAreNamed) {
  EXPECT_THAT(said(good_row, {"fabrics.net.links.delay=1us"}), HasSubstr("under 'links' have no effect"));
  EXPECT_THAT(said(good_row, {"fabrics.net.ecn.by_speed.400G.kmin=1KB"}),
              HasSubstr("no 400 Gb/s switch port"));
  EXPECT_THAT(said(good_row, {"fabrics.net.ecn={kmin: 2KB, by_speed: {100G: {kmin: 1KB}}}"}),
              HasSubstr("at every port"));
}

TEST(Doubts, AMisspeltNameInSetIsNamed) {
  const description::Description typed =
      description::parse("servers: {h: {count: 2, nic_speed: 100G}}\nfabrics: {compute: {}}\n", "c.yaml",
                         {"fabrics.comptue.mtu=1000"});
  EXPECT_THAT(testing::text_of(typed.findings),
              HasSubstr("--set fabrics.comptue.mtu adds 'comptue' to the fabrics"));
}

}  // namespace
}  // namespace closwright::topology
