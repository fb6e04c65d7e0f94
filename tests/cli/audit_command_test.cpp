#include <gmock/gmock.h>

#include "support/process.hpp"

namespace closwright {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class AuditCommand : public ::testing::Test {
 protected:
  AuditCommand() {
    const std::string header = "a_device,a_port,b_device,b_port,speed\n";
    const std::string rest = "h1,1,a,1,100G\nh4,1,b,2,100G\na,3,b,3,100G\n";
    scratch.write(
        "c.yaml",
        "servers: {h: {names: 'h[1-4]', nic_speed: 100G}}\n"
        "fabrics: {net: {switch: {ports: 4, speed: 100G}, topology: {kind: file, path: plan.csv}}}\n");
    scratch.write("plan.csv", header + rest + "h2,1,a,2,100G\nh3,1,b,1,100G\n");
    scratch.write("seen/crossed.csv", header + rest + "h3,1,a,2,100G\nh2,1,b,1,100G\n");
    scratch.write("seen/notes.txt", "call the vendor\n");
  }

  testing::Ended audit(std::vector<std::string> words) {
    words.insert(words.begin(), {CLOSWRIGHT_PROGRAM, "audit"});
    return testing::run_in(scratch, words);
  }

  testing::Scratch scratch;
};

TEST_F(AuditCommand, FailsUntilAnErrorIsAccepted) {
  EXPECT_THAT(audit({"c.yaml", "plan.csv"}).out, StartsWith("No errors or warnings"));
  const testing::Ended first = audit({"c.yaml", "seen", "--out", "o"});
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.out, HasSubstr("seen/notes.txt"));
  EXPECT_THAT(scratch.read("o/work.csv"), HasSubstr("\n2,move,,,h2,1,,,h3,1,,,b,1,swapped-cables:"));
  EXPECT_EQ(audit({"c.yaml", "seen", "--accept", "o/findings.csv"}).status, 0);
  EXPECT_EQ(audit({"c.yaml", "seen", "--accept", "o/findings.csv", "--out", "o"}).status, 2);
}

TEST_F(AuditCommand, RefusesWhatItCannotUse) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"c.yaml", "plan.csv", "seen/notes.txt"}, "seen/notes.txt: this file is of no known kind"},
      {{"c.yaml"}, "nothing to compare"},
      {{"c.yaml", "absent"}, "absent"},
      {{"plan.csv", "--set", "seed=2"}, "no description"}};
  for (const auto& [words, message] : cases) {
    const testing::Ended ended = audit(words);
    EXPECT_EQ(ended.status, 2);
    EXPECT_THAT(ended.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace closwright
