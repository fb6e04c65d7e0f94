#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/files.hpp"
#include "support/scratch.hpp"

namespace closwright::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* two_servers = R"(servers: {h: {count: 2, nic_speed: 100G}}
fabrics: {net: {switch: {ports: 4, speed: 100G}, links: {delay: 1us}, mtu: 1000}}
jobs: {j: {flows: [{src: 0, dst: 1, size: 10KB}]}}
)";

/// Runs the real program in a folder that holds `two_servers` as c.yaml.
struct Program : ::testing::Test {
  Program() { scratch.write("c.yaml", two_servers); }

  [[nodiscard]] pid_t start(std::vector<std::string> words) const {
    words.insert(words.begin(), CLOSWRIGHT_PROGRAM);
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    const pid_t child = fork();
    if (child < 0) throw std::runtime_error("cannot start a process");
    if (child > 0) return child;
    if (chdir(scratch.path().c_str()) == 0 && std::freopen("stdout", "w", stdout) != nullptr &&
        std::freopen("stderr", "w", stderr) != nullptr) {
      execv(argv[0], argv.data());
    }
    _exit(127);
  }

  int finish(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    out = scratch.read("stdout");
    err = scratch.read("stderr");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int run(const std::vector<std::string>& words) { return finish(start(words)); }

  testing::Scratch scratch;
  std::string out;
  std::string err;
};

TEST_F(Program, BadInputEndsWithTwoAndACause) {
  scratch.write("typo.yaml", std::string(two_servers) + "sed: 1\n");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "Usage"},
      {{"simulat"}, "simulate"},
      {{"plan"}, "FILE is required"},
      {{"plan", "missing.yaml"}, "missing.yaml"},
      {{"plan", "typo.yaml", "--json"}, "typo.yaml:4: "},
      {{"plan", "c.yaml", "--set", "seed"}, "--set"},
      {{"simulate", "c.yaml", "--threads", "0"}, "--threads"},
      {{"simulate", "c.yaml", "--engine", "steam"}, "steam"},
      {{"init", "incats"}, "incast"}};
  for (const auto& [words, cause] : cases) {
    EXPECT_EQ(run(words), 2) << cause;
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_EQ(out, "");
  }
}

TEST_F(Program, EachCommandPrintsOneObjectAndHasAnExample) {
  for (const std::string command : {"init", "plan", "simulate", "report"}) {
    ASSERT_EQ(run({command, command == "init" ? "incast" : "c.yaml", "--json"}), 0) << err;
    const json result = json::parse(out);
    EXPECT_EQ(result.at("format").get<int>(), 1);
    EXPECT_TRUE(result.at("findings").is_array());
    EXPECT_EQ(run({command, "--help"}), 0);
    EXPECT_THAT(out, HasSubstr("Example:\n  closwright " + command));
  }
}

TEST_F(Program, SetChangesTheRunAndOutWritesTables) {
  // Two links of 86,560 + 6,880 + 4,000,000 ps, and nine more packets of 86,560.
  ASSERT_EQ(run({"simulate", "--set", "fabrics.net.links.delay=2us", "c.yaml", "--engine", "packet", "--out",
                 "a/b"}),
            0);
  EXPECT_EQ(scratch.read("a/b/flows.csv"), "job,src,dst,bytes,start_us,fct_us\nj,0,1,10000,0,8.96592\n");
  EXPECT_THAT(scratch.read("a/b/links.csv"), HasSubstr(",h-2,100,10820,"));
}

TEST_F(Program, AStuckRunEndsWithThreeAndAStoppedOneWithZero) {
  EXPECT_EQ(run({"simulate", "c.yaml", "--engine", "packet", "--json", "--set", "fabrics.net.links.loss=0.5",
                 "--set", "fabrics.net.acks.timeout=never"}),
            3);
  EXPECT_EQ(json::parse(out).at("status").get<std::string>(), "stuck");
  EXPECT_EQ(run({"simulate", "c.yaml", "--engine", "packet", "--json", "--set", "simulation.stop=1us"}), 0);
  EXPECT_EQ(json::parse(out).at("status").get<std::string>(), "stopped");
}

TEST_F(Program, NoOutputReplacesAnInput) {
  const std::string flows = "src,dst,size\n0,1,1KB\n";
  scratch.write("flows.csv", flows);
  fs::create_symlink("c.yaml", scratch.path("link.html"));
  EXPECT_EQ(run({"init", "--out", "c.yaml"}), 2);
  EXPECT_EQ(run({"report", "c.yaml", "--out", "./c.yaml"}), 2);
  EXPECT_EQ(run({"report", "c.yaml", "--out", "link.html"}), 2);
  EXPECT_EQ(run({"simulate", "c.yaml", "--set", "jobs.j.flows=flows.csv", "--out", "."}), 2);
  EXPECT_THAT(err, HasSubstr("one of the description's own files"));
  EXPECT_EQ(scratch.read("c.yaml"), two_servers);
  EXPECT_EQ(scratch.read("flows.csv"), flows);
}

/// Whether a process has a handler for SIGINT, or has ended.
bool ready_for_interrupt(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("State:\tZ")) break;
    if (line.starts_with("SigCgt:"))
      return ((std::stoull(line.substr(7), nullptr, 16) >> (SIGINT - 1)) & 1U) != 0;
  }
  return true;
}

TEST_F(Program, AnInterruptStillGivesTheJsonAndThePage) {
  const pid_t child = start({"report", "c.yaml", "--engine", "packet", "--json", "--set",
                             "jobs.j.flows=[{src: 0, dst: 1, size: 1TB}]"});
  while (!ready_for_interrupt(child)) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  kill(child, SIGINT);
  ASSERT_EQ(finish(child), 3) << err;
  EXPECT_EQ(json::parse(out).at("simulation").at("status").get<std::string>(), "interrupted");
  EXPECT_THAT(scratch.read("report.html"), HasSubstr(R"("status":"interrupted")"));
}

TEST_F(Program, EveryExampleIsATemplateAndReports) {
  int examples = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(CLOSWRIGHT_SOURCE_DIR "/examples")) {
    if (entry.path().extension() != ".yaml") continue;
    const std::string name = entry.path().stem();
    ASSERT_EQ(run({"init", name, "--out", name + ".yaml"}), 0) << err;
    EXPECT_EQ(scratch.read(name + ".yaml"), base::read_text(entry.path()));
    EXPECT_EQ(run({"report", name + ".yaml", "--out", name + ".html"}), 0) << err;
    EXPECT_THAT(scratch.read(name + ".html"), StartsWith("<!"));
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

TEST_F(Program, TheDocumentedKeysAreTheReadersOwn) {
  ASSERT_EQ(run({"schema", "--markdown"}), 0);
  EXPECT_EQ(base::read_text(CLOSWRIGHT_SOURCE_DIR "/docs/keys.md"), out)
      << "Run: build/closwright schema --markdown >docs/keys.md";
}

}  // namespace
}  // namespace closwright::cli
