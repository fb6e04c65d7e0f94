#include <gmock/gmock.h>

#include "importer/import.hpp"
#include "support/built.hpp"
#include "support/findings.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"

namespace closwright::importer {
namespace {

using testing::Built;
using testing::Corpus;
using ::testing::HasSubstr;
using testing::refusal;
using testing::Scratch;
using namespace std::chrono_literals;

Built load(const Import& result) {
  base::write_files(result.files);
  return Built(result.files.front().content, {}, result.files.front().path);
}

constexpr const char* workload = "DATA\n1\na -1 1 NONE 0 1 NONE 0 1 ALLREDUCE 4096 0\n";

TEST(SimaiImport, MakesNvlinkOfNvswitchesAndANicOfEachLink) {
  Scratch scratch;
  std::string topology = "8 2 2 2 13 H100\n4 5 6 7\n4 5 100Gbps 1us 0\n";
  for (int gpu = 0; gpu < 4; ++gpu) {
    const std::string from = std::to_string(gpu) + " ";
    topology += from + std::to_string(4 + (gpu / 2)) + " 2400Gbps 0.000025ms 0\n";
    topology += from + "6 200Gbps 1us 0\n";
    topology += from + "7 200Gbps 1us 0\n";
  }
  const Import result = import_files({scratch.write("w.txt", workload), scratch.write("net", topology)},
                                     scratch.path("out/c.yaml"));
  const Built built = load(result);
  const description::ServerGroup& servers = built.description.servers.at(0);
  EXPECT_EQ(servers.count, 2);
  EXPECT_EQ(servers.nics, 4);
  EXPECT_EQ(servers.nvlink->speed, base::gbps(2400));
  EXPECT_EQ(servers.nvlink->latency, 50ns);
  EXPECT_EQ(built.fabric().links.size(), 8);
  EXPECT_TRUE(std::filesystem::equivalent(
      std::get<description::Trace>(built.description.jobs.at(0).work).path, scratch.path("w.txt")));
  EXPECT_THAT(testing::text_of(result.findings),
              HasSubstr("net:3: links between two GPUs, or from an NVSwitch"));
}

TEST(SimaiImport, TellsATraceAloneWhatToDo) {
  Scratch scratch;
  for (const auto& path : {scratch.write("w.txt", workload), scratch.write("t.0.et", "\1")})
    EXPECT_THAT(refusal([&] { return import_files({path}, scratch.path("c.yaml")); }),
                HasSubstr("{replay: {trace: "));
}

TEST_F(Corpus, SimaiRunIsImported) {
  const Scratch scratch;
  const Built built =
      load(import_files({file("simai-topology/Spectrum-X_128g_8gps_400Gbps_A100"),
                         file("hpcc-flow-config/SimAI.conf"), file("simai-workload/microAllReduce.txt")},
                        scratch.path("c.yaml")));
  EXPECT_EQ(built.cluster.servers.size(), 16);
  EXPECT_EQ(built.fabric().switches.size(), 72);
  EXPECT_EQ(built.fabric().links.size(), 768 - 128);
  EXPECT_EQ(built.description.servers.at(0).nic_speed, base::gbps(100));
  EXPECT_EQ(built.description.jobs.at(0).gpus, 8);
}

}  // namespace
}  // namespace closwright::importer
