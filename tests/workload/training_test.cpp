#include <gmock/gmock.h>

#include "support/built.hpp"
#include "support/findings.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"
#include "workload/build.hpp"
#include "workload/llm/kernels.hpp"
#include "workload/training/compute.hpp"
#include "workload/training/memory.hpp"
#include "workload/training/order.hpp"

namespace closwright::workload {
namespace {

using testing::Corpus;
using ::testing::HasSubstr;
using Overrides = std::vector<std::string>;

constexpr const char* pod = R"(
servers: {gpu: {model: dgx-a100, count: 8}}
fabrics: {net: {transport: infiniband, switch: qm8700}}
jobs: {t: {training: {model: gpt3-175b, global_batch: 64, tp: 8, pp: 8}}}
)";

Overrides of_job(Overrides keys) {
  for (std::string& key : keys) key.insert(0, "jobs.t.training.");
  return keys;
}

description::Training spec_of(const Overrides& keys) {
  return std::get<description::Training>(description::parse(pod, "c.yaml", of_job(keys)).jobs.front().work);
}

description::Model model_of(const std::string& model) {
  return spec_of({"model=" + model, "tp=1", "pp=1"}).model;
}

std::string refusal(const Overrides& overrides) {
  try {
    testing::Built built(pod, overrides);
    build_programs(built.description, built.cluster, built.findings, true);
  } catch (const base::InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Model, NumbersAloneMeanGpt3) {
  const auto model = model_of("{layers: 96, hidden: 12288, heads: 96, vocab: 51200}");
  constexpr std::int64_t h = 12288;
  EXPECT_EQ(llm::parameters(model).total(), 96 * (12 * h * h + 13 * h) + 51200 * h + 2 * h);
}

TEST(Model, CatalogueSizes) {
  EXPECT_EQ(llm::parameters(model_of("llama3-70b")).total(), 70'553'706'496);
  EXPECT_EQ(llm::parameters(model_of("deepseek-v3")).total(), 671'026'419'200);
  EXPECT_EQ(llm::active_parameters(model_of("mixtral-8x7b")), 12'879'925'248);
  EXPECT_EQ(llm::active_parameters(model_of("qwen3-235b")), 22'190'763'520);
  EXPECT_EQ(llm::kv_bytes_per_token(model_of("llama3-70b")), 80 * 2 * 8 * 128 * 2);
  EXPECT_EQ(llm::kv_bytes_per_token(model_of("deepseek-v3")), 61 * (512 + 64) * 2);
}

TEST_F(Corpus, HuggingFaceConfigsGiveExactCounts) {
  const std::vector<std::tuple<std::string, std::int64_t, std::int64_t>> configs{
      {"meta-llama--Meta-Llama-3.1-70B", 70'553'706'496, 70'553'706'496},
      {"mistralai--Mixtral-8x7B-v0.1", 46'702'792'704, 12'879'925'248},
      {"deepseek-ai--DeepSeek-V3", 671'026'419'200, 37'552'297'472},
      {"Qwen--Qwen3-235B-A22B", 235'093'634'560, 22'190'763'520},
      {"Qwen--Qwen3-0.6B", 596'049'920, 596'049'920}};
  for (const auto& [name, total, active] : configs) {
    const auto model = model_of(file("hf-config/" + name + "_config.json").string());
    EXPECT_EQ(llm::parameters(model).total(), total) << name;
    EXPECT_EQ(llm::active_parameters(model), active) << name;
  }
}

TEST(Model, BadConfigsAreRefusedAtTheirLine) {
  testing::Scratch scratch;
  const auto refusal_of = [&](const std::string& json) {
    return refusal(of_job({"model=" + scratch.write("config.json", json).string()}));
  };
  EXPECT_THAT(refusal_of("{\n\"model_type\": \"mamba\"}"), HasSubstr("config.json:2: model_type 'mamba'"));
  EXPECT_THAT(refusal_of(R"({"model_type": "llama"})"), HasSubstr("'num_hidden_layers' is missing"));
  EXPECT_THAT(refusal_of(R"({"model_type": "qwen3_moe", "decoder_sparse_step": 2})"),
              HasSubstr("dense_layers"));
  EXPECT_THAT(refusal_of("[1]"), HasSubstr("not a JSON object"));
}

TEST(Roofline, TheSlowerOfComputingAndMovingDecides) {
  const description::Gpu gpu{
      .bf16_tflops = 100, .fp8_tflops = 200, .memory_bandwidth = base::gbps(8000), .matmul_efficiency = 0.5};
  using Kind = llm::Kernel::Kind;
  EXPECT_DOUBLE_EQ(llm::forward_seconds({Kind::matmul, 1e12, 1e9}, gpu), 0.02);
  EXPECT_DOUBLE_EQ(llm::backward_seconds({Kind::matmul, 1e12, 1e9}, gpu), 0.04);
  EXPECT_DOUBLE_EQ(llm::forward_seconds({Kind::fp8_matmul, 1e12, 1e9}, gpu), 0.01);
  EXPECT_DOUBLE_EQ(llm::forward_seconds({Kind::matmul, 1e12, 1e11}, gpu), 0.1);
}

TEST(Training, FlopsAreMegatrons) {
  constexpr double h = 12288;
  const double expected = 72.0 * 64 * 2048 * 96 * h * h * (1 + 2048 / (6 * h) + 51200 / (12 * 96 * h));
  EXPECT_NEAR(training::model_flops(spec_of({"recompute=full"})) / expected, 1, 1e-12);
}

TEST(Training, AStageWarmsUpThenAlternates) {
  std::string order;
  for (const training::Step& step : training::stage_order(1, 4, 1, 4))
    order += (step.backward ? "B" : "F") + std::to_string(step.microbatch);
  EXPECT_EQ(order, "F0F1F2B0F3B1B2B3");
}

TEST(Training, NoScheduleWaitsForItself) {
  for (int pp = 2; pp <= 6; ++pp) {
    for (int chunks = 1; chunks <= 4; ++chunks) {
      for (int m = chunks == 1 ? 1 : pp; m <= 3 * pp; m += chunks == 1 ? 1 : pp) {
        EXPECT_EQ(std::ssize(training::pipeline_order(pp, chunks, m)), 2 * pp * chunks * m);
      }
    }
  }
}

TEST(Training, MemoryFollowsKorthikantiAndZero) {
  const auto memory = [](const Overrides& keys) {
    const description::Training spec = spec_of(keys);
    return training::peak_memory({spec, {}, 4, 16, std::vector(8, training::Chunk{.dense = 12})});
  };
  // The first stage holds 8 microbatches of 12 layers.
  constexpr double values = 96.0 * 2048 * 12288;
  EXPECT_DOUBLE_EQ(memory({"sequence_parallel=true"}).activations, values * 34 / 8);
  EXPECT_DOUBLE_EQ(memory({"flash_attention=false"}).activations,
                   values * (10 + 24.0 / 8 + 5.0 * 96 * 2048 / 12288 / 8));
  constexpr double parameters = 12 * (12.0 * 12288 + 13) * 12288 / 8;
  EXPECT_DOUBLE_EQ(memory({}).optimizer, 12 * parameters);
  EXPECT_DOUBLE_EQ(memory({"zero=1"}).optimizer, 3 * parameters);
  EXPECT_DOUBLE_EQ(memory({"zero=2"}).weights, 2 * parameters);
  EXPECT_DOUBLE_EQ(memory({"zero=3"}).weights, 2 * parameters * (1.0 / 4 + 2.0 / 12));
}

TEST(Training, AModelThatDoesNotFitIsSaidNotTo) {
  const auto said = [](const Overrides& keys) {
    testing::Built built(pod, of_job(keys));
    build_programs(built.description, built.cluster, built.findings, true);
    return testing::text_of(built.findings);
  };
  EXPECT_THAT(said({"pp=2"}), HasSubstr("gpu-memory"));
  EXPECT_THAT(said({"recompute=full"}), ::testing::Not(HasSubstr("gpu-memory")));
}

TEST(Training, BadCombinationsAreRefusedWithTheirNumbers) {
  const std::vector<std::pair<Overrides, std::string>> cases{
      {{"pp=3"}, "24 GPUs (tp 8 x cp 1 x pp 3), which does not divide the job's 64"},
      {{"dp=2"}, "needs 128 GPUs, and the job has 64"},
      {{"pp=2", "global_batch=6"}, "4 replicas cannot share a global_batch of 6"},
      {{"interleave=2", "global_batch=12"}, "groups of pp 8, and a replica has 12"},
      {{"interleave=13"}, "96 layers cannot fill 104 chunks"},
      {{"tp=64"}, "64 GPUs cannot share 96 heads"},
      {{"ep=2"}, "the model has no experts"},
      {{"model=mixtral-8x7b", "ep=2"}, "ep 2 does not divide dp 1"},
      {{"precision=fp8"}, "have no FP8"},
      {{"global_batch=1e9"}, "the limit is 30"}};
  for (const auto& [keys, message] : cases) EXPECT_THAT(refusal(of_job(keys)), HasSubstr(message));
  EXPECT_THAT(refusal({"servers.gpu={count: 8, gpus: 8, nic_speed: 200G}"}), HasSubstr("'measured' times"));
}

}  // namespace
}  // namespace closwright::workload
