#include <gmock/gmock.h>

#include <random>

#include "base/text.hpp"
#include "config/change/diff.hpp"
#include "config/change/output.hpp"
#include "config/folder.hpp"
#include "support/findings.hpp"
#include "support/intended.hpp"
#include "support/process.hpp"

namespace closwright::config {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Intended;
using ::testing::IsEmpty;
using ::testing::Not;
using testing::plain_fabric;
using testing::refusal;
using testing::text_of;

/// Four leaves with four uplinks, and two spines.
std::string sixteen() { return plain_fabric(16, 8); }

std::vector<std::string> devices_of(const std::vector<Step>& steps) {
  std::vector<std::string> texts;
  texts.reserve(steps.size());
  for (const Step& step : steps)
    texts.push_back((step.edits.empty() ? "by hand: " : "") + base::join(step.devices));
  return texts;
}

TEST(Difference, IsWhatPatchApplies) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  testing::Scratch scratch;
  for (int round = 0; round < 30; ++round) {
    std::string from;
    std::string to = "first\n";
    for (auto lines = random() % 60; lines > 0; --lines) {
      const std::string line = std::to_string(random() % 9) + '\n';
      if (random() % 12 != 0) from += line;
      if (random() % 12 != 0) to += line;
    }
    if (round % 2 == 1) std::swap(from, to);
    scratch.write("f", from);
    scratch.write("d", unified_diff("f", from, to));
    const testing::Ended ended = run_in(scratch, {"patch", "-p1", "--fuzz=0", "--batch", "-i", "d"});
    if (ended.status == testing::Ended::not_found) GTEST_SKIP() << "patch is not installed";
    ASSERT_EQ(ended.out, "patching file f\n");
    ASSERT_EQ(scratch.read("f"), to);
  }
}

TEST(Rollout, NothingChangesBetweenEqualIntents) {
  const Intended built(sixteen());
  const Change change = compare(built.intent, built.intent);
  EXPECT_THAT(change.differences, IsEmpty());
  EXPECT_THAT(change.steps, IsEmpty());
}

TEST(Rollout, OneSwitchGoesFirstAndThenAQuarterOfATier) {
  const Intended from(sixteen());
  const Intended to(sixteen(), {"fabrics.net.ecn={kmin: 100KB, kmax: 700KB}"});
  const Change change = compare(from.intent, to.intent, {"sonic", "host"});
  EXPECT_THAT(devices_of(change.steps),
              ElementsAre("leaf-1", "spine-1", "spine-2", "leaf-2", "leaf-3", "leaf-4"));
  EXPECT_THAT(change.steps[0].edits[0].file.content, HasSubstr("700"));
  EXPECT_THAT(change.back[0].edits[0].file.content, HasSubstr("1600"));
  EXPECT_THAT(change.findings, IsEmpty());
}

TEST(Rollout, ServersLowerTheirMtuBeforeSwitchesAndRaiseItAfter) {
  const Intended large(plain_fabric(2, 8));
  const Intended small(plain_fabric(2, 8), {"fabrics.net.mtu=1024"});
  const Change change = compare(large.intent, small.intent, {"frr", "host"});
  EXPECT_THAT(devices_of(change.steps), ElementsAre("by hand: h-1 and h-2", "h-1 and h-2", "leaf-1"));
  EXPECT_THAT(devices_of(change.back), ElementsAre("leaf-1", "h-1 and h-2"));
}

TEST(Rollout, GrowthMovesCablesAndNoAddress) {
  const Intended from(sixteen());
  const Intended to(plain_fabric(32, 8));
  const Change change = compare(from.intent, to.intent, {"frr"});
  EXPECT_THAT(change.steps.front().devices,
              ElementsAre("leaf-5", "leaf-6", "leaf-7", "leaf-8", "spine-3", "spine-4"));
  EXPECT_THAT(text_of(change.findings), HasSubstr("cables-move"));
  EXPECT_THAT(text_of(change.findings), Not(HasSubstr("address-moved")));
  EXPECT_THAT(change.back.back().devices, Contains("spine-4"));
  const Intended renumbered(sixteen(), {"config.fabrics.net.pools.loopbacks=192.168.0.0/16"});
  EXPECT_THAT(text_of(compare(from.intent, renumbered.intent).findings),
              HasSubstr("address-moved: 6 addresses"));
}

TEST(Rollout, AServerLeavesOneTenantEverywhereBeforeItJoinsAnother) {
  const Intended from(sixteen() + "tenants: {a: {servers: 'h-[1,5]', id: 2}, b: {servers: h-9, id: 3}}");
  const Intended to(sixteen() + "tenants: {a: {servers: h-1, id: 2}, b: {servers: 'h-[5,9]', id: 3}}");
  const Change change = compare(from.intent, to.intent, {"frr"});
  EXPECT_THAT(devices_of(change.steps),
              ElementsAre("by hand: h-5", "leaf-1", "leaf-2", "by hand: h-5", "leaf-2", "leaf-3"));
  EXPECT_THAT(devices_of(change.back),
              ElementsAre("by hand: h-5", "leaf-2", "leaf-3", "by hand: h-5", "leaf-1", "leaf-2"));
}

Capacity left_by(const std::string& drained, base::Findings& findings) {
  return capacity_left(Intended(sixteen(), {"config.drained=" + drained}).intent, findings).at(0);
}

TEST(Drain, SaysWhatIsLeft) {
  base::Findings findings;
  const Capacity link = left_by("['leaf-2:5']", findings);
  EXPECT_EQ(link.drained_links, 1);
  EXPECT_EQ(link.left_gbps, 1500);
  EXPECT_EQ(link.tightest, "leaf-2");
  EXPECT_EQ(link.tightest_share, 0.75);
  const Capacity spine = left_by("[spine-1]", findings);
  EXPECT_EQ(spine.left_gbps, 800);
  EXPECT_EQ(spine.tightest_share, 0.5);
  EXPECT_THAT(findings, IsEmpty());
  EXPECT_THAT(left_by("[leaf-1]", findings).servers, ElementsAre("h-1", "h-2", "h-3", "h-4"));
  EXPECT_THAT(text_of(findings), Not(HasSubstr("unreachable")));
}

TEST(Drain, LeavesWithoutACommonSpineAreApart) {
  base::Findings findings;
  // Links still join the two leaves, by way of a third, but BGP takes no such way.
  EXPECT_TRUE(left_by("['spine-1:1', 'spine-1:2', 'spine-2:3', 'spine-2:4']", findings).split);
  EXPECT_FALSE(left_by("['spine-1:1', 'spine-1:2', 'spine-2:3']", findings).split);
  EXPECT_TRUE(left_by("[spine-1, spine-2]", findings).split);
  EXPECT_THAT(refusal([&] { return left_by("[spine-9]", findings); }), HasSubstr("no device 'spine-9'"));
  EXPECT_THAT(refusal([&] { return left_by("['leaf-1:99']", findings); }), HasSubstr("has no port '99'"));
}

TEST(Drain, TheDrainedSwitchGoesLastAndComesBackFirst) {
  const Intended from(sixteen());
  const Intended to(sixteen(), {"config.drained=[spine-2]"});
  const Change change = compare(from.intent, to.intent, {"frr"});
  EXPECT_EQ(devices_of(change.steps).back(), "spine-2");
  EXPECT_EQ(devices_of(change.back).front(), "spine-2");
}

std::map<std::string, std::string> listing_of(const testing::Scratch& scratch) {
  std::map<std::string, std::string> all;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path())) {
    const std::string name = fs::relative(entry.path(), scratch.path()).string();
    all[name] = entry.is_directory() ? "folder" : scratch.read(name);
  }
  return all;
}

TEST(OutputFolder, AFailureLeavesItAsItWas) {
  testing::Scratch scratch;
  scratch.write("out/a/old", "old");
  scratch.write("out/z", "in the way");
  const auto before = listing_of(scratch);
  base::Findings findings;
  EXPECT_THAT(refusal([&] {
                save_folder(scratch.path("out"),
                            {{"a/old", "", "new"}, {"b/c/d", "", "new"}, {"z/last", "", "new"}}, {},
                            findings);
                return 0;
              }),
              HasSubstr("out/z: cannot be written"));
  EXPECT_EQ(listing_of(scratch), before);
}

TEST(OutputFolder, KeepsAndNamesOtherFiles) {
  testing::Scratch scratch;
  scratch.write("out/a/old", "old");
  scratch.write("out/notes", "mine");
  base::Findings findings;
  save_folder(scratch.path("out"), {{"a/run.sh", "", "true\n", true}}, {}, findings);
  EXPECT_EQ(listing_of(scratch).size(), 5U);
  EXPECT_NE(fs::status(scratch.path("out/a/run.sh")).permissions() & fs::perms::owner_exec, fs::perms::none);
  EXPECT_THAT(findings.at(0).where, ElementsAre("a/old"));
}

TEST(OutputFolder, NeverLosesAnInputOrAnEarlierWayBack) {
  testing::Scratch scratch;
  const fs::path input = scratch.write("out/inventory/inventory.csv", "filled in");
  scratch.write("out/change/steps.txt", "earlier");
  base::Findings findings;
  EXPECT_THROW(
      save_folder(scratch.path("out"), {{"inventory/inventory.csv", "", "blank"}}, {input}, findings),
      base::InputError);
  EXPECT_THROW(keep_earlier_change(scratch.path("out"), {{"change/steps.txt", "", "later"}}),
               base::InputError);
  EXPECT_NO_THROW(keep_earlier_change(scratch.path("out"), {{"change/steps.txt", "", "earlier"}}));
}

}  // namespace
}  // namespace closwright::config
