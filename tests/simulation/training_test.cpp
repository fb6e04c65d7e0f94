#include <gtest/gtest.h>

#include <map>

#include "support/simulated.hpp"

namespace closwright::simulation {
namespace {

using Figures = std::map<std::string, double>;

/// Four GPUs, and eight layers of 1 ms forward and 2 ms backward whose activations take next to no time.
Figures train(std::vector<std::string> keys, const std::vector<std::string>& overrides = {}) {
  for (std::string& key : keys) key.insert(0, "jobs.t.training.");
  keys.insert(keys.end(), overrides.begin(), overrides.end());
  const testing::Built built(
      testing::round_fabric(4, 4,
                            "t: {training: {model: {layers: 8, hidden: 64, heads: 4, vocab: 128}, seq_len: "
                            "16, global_batch: 8, measured: {forward: 1ms, head: 0s}}}"),
      keys);
  const Result result = simulate(built.description, built.cluster, {{}, Engine::flow});
  Figures figures{{"bytes", result.network.bytes_delivered},
                  {"operations", result.runs.front().program.operations.size()}};
  for (const workload::Figure& figure : result.jobs.front().results) figures[figure.key] = figure.value;
  return figures;
}

TEST(Training, APipelinePaysItsBubble) {
  // (m + pp - 1) passes of two layers; interleaving halves the bubble.
  const Figures plain = train({"pp=4"});
  EXPECT_NEAR(plain.at("iteration_s"), 11 * 0.006, 0.0003);
  EXPECT_NEAR(plain.at("speedup"), 4 * 8.0 / 11, 0.02);
  EXPECT_NEAR(train({"pp=4", "interleave=2"}).at("iteration_s"), 9.5 * 0.006, 0.0003);
  EXPECT_NEAR(train({"pp=4", "recompute=full"}).at("iteration_s"), 11 * 0.008, 0.0003);
}

TEST(Training, ASlowGpuSetsThePace) {
  const Figures slow = train({}, {"faults=[{kind: slow-gpu, gpu: 2, factor: 3}]"});
  EXPECT_NEAR(slow.at("iteration_s"), 3 * 2 * 0.024, 0.0005);
}

TEST(Training, GradientsHideBehindTheLastBackwardPass) {
  // A ring sends 2 x 3/4 of 202 MB, at 100G with 82 bytes on each 1,000.
  constexpr double ring = 1.5 * 2 * 100'900'864 * 1.082 / 12.5e9;
  const Figures plain = train({"model.hidden=1024", "overlap.dp=false", "nccl.algorithm=ring"});
  EXPECT_NEAR(plain.at("exposed.data_parallel_s"), ring, 0.0002);
  EXPECT_NEAR(plain.at("iteration_s"), 0.048 + ring, 0.0002);
  // The first of two buckets takes 13 ms, and the backward pass 16.
  EXPECT_NEAR(train({"model.hidden=1024", "nccl.algorithm=ring"}).at("iteration_s"), 0.048 + ring / 2,
              0.0002);
}

TEST(Training, EachKindOfParallelismSendsWhatItShould) {
  // An all-gather or a reduce-scatter among four moves three times its size, and an all-reduce six.
  constexpr double weights = 2 * (8 * (12 * 64 * 64 + 13 * 64) + 128 * 64);
  constexpr double activations = 2 * 16 * 64;
  const auto bytes = [](std::vector<std::string> keys) {
    keys.emplace_back("nccl.algorithm=ring");
    return train(keys).at("bytes");
  };
  EXPECT_NEAR(bytes({"zero=1"}), 2 * 3 * weights, 100);
  EXPECT_NEAR(bytes({"zero=2"}), (1 + 2) * 3 * weights, 100);
  EXPECT_NEAR(bytes({"zero=3"}), 2 * 3 * 3 * weights, 100);
  EXPECT_NEAR(bytes({"tp=4", "global_batch=1"}), (4 * 8 + 2) * 6 * activations, 100);
  EXPECT_NEAR(bytes({"cp=4", "global_batch=1"}), 3 * 8 * 3 * 2 * activations + 6 * weights, 100);
  // With one expert on each GPU, only the rest of the model has gradients to reduce.
  constexpr double common = 2 * (8 * (4 * 64 * 64 + 8 * 64 + 4 * 64) + 128 * 64);
  EXPECT_NEAR(bytes({"ep=4", "model.experts=4", "model.experts_per_token=2", "global_batch=4"}),
              4 * 8 * 3 * 2 * activations + 6 * common, 100);
}

TEST(Training, AbridgedAndFullAgree) {
  // A fault that begins later makes the job be built whole.
  const std::vector<std::string> late_fault{"faults=[{kind: slow-gpu, gpu: 0, factor: 2, at: 1h}]"};
  const std::vector<std::vector<std::string>> jobs{{"pp=4", "global_batch=43"},
                                                   {"pp=4", "interleave=2", "global_batch=40"},
                                                   {"pp=2", "tp=2", "global_batch=21"},
                                                   {"zero=3", "global_batch=80"}};
  for (std::vector<std::string> keys : jobs) {
    keys.emplace_back("seq_len=4096");
    const Figures abridged = train(keys);
    const Figures full = train(keys, late_fault);
    EXPECT_LT(abridged.at("operations"), full.at("operations") / 2) << keys[1];
    EXPECT_NEAR(abridged.at("iteration_s") / full.at("iteration_s"), 1, 0.002) << keys[1];
    EXPECT_NEAR(abridged.at("bytes") / full.at("bytes"), 1, 1e-6) << keys[1];
  }
}

TEST(Training, ManyMicrobatchesCostNoMoreThanAFew) {
  const Figures many = train({"global_batch=131072"});
  EXPECT_EQ(many.at("operations"), train({"global_batch=16"}).at("operations"));
  EXPECT_NEAR(many.at("iteration_s"), 32768 * 0.024, 0.001);
}

}  // namespace
}  // namespace closwright::simulation
