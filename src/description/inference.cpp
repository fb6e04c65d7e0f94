#include <fmt/core.h>

#include "base/text.hpp"
#include "description/declarations.hpp"

namespace closwright::description {
namespace {

namespace limits = base::limits;

constexpr int longest_sequence = 1 << 24;
constexpr std::int64_t most_output_tokens = 1'000'000'000;

Type<Lengths> lengths_type(int least) {
  const Type<int> tokens = types::integer(least, longest_sequence);
  return Record<Lengths>()
      .short_form("min")
      .key("min", &Lengths::min, tokens, required(), "The fewest tokens.")
      .key("max", &Lengths::max, tokens, derived("`min`"),
           "The most. Lengths are drawn evenly between the two.")
      .then([](Lengths& lengths, const Value& value) {
        if (lengths.max == 0) lengths.max = lengths.min;
        if (lengths.max < lengths.min) value.fail_at("max", "it is below 'min'", "Swap the two.");
      })
      .type();
}

Type<Pool> pool_type() {
  return Record<Pool>()
      .key("instances", &Pool::instances, types::integer(1, limits::gpus), preset("1"),
           "Copies of the model, each on `tp` x `ep` GPUs.")
      .key("tp", &Pool::tp, types::integer(1, 1024), preset("1"), "GPUs in a tensor-parallel group.")
      .key("ep", &Pool::ep, types::integer(1, 4096), preset("1"),
           "Such groups that share out the experts. Each serves its own requests.")
      .type();
}

void check_pool(const Pool& pool, const Model& model, const char* key, const Value& value) {
  if (model.heads % pool.tp != 0) {
    value.fail_at(key, fmt::format("tp {} does not divide the model's {} heads", pool.tp, model.heads),
                  "Choose a 'tp' that does.");
  }
  if (pool.ep > 1 && model.sparse_layers() == 0)
    value.fail_at(key, "the model has no experts for 'ep' to share out",
                  "Remove 'ep', and raise 'instances'.");
  if (model.experts % pool.ep != 0) {
    value.fail_at(key, fmt::format("ep {} does not divide the model's {} experts", pool.ep, model.experts),
                  "Choose an 'ep' that does.");
  }
}

void check(Inference& inference, const Value& value) {
  check_pool(inference.prefill, inference.model, "prefill", value);
  check_pool(inference.decode, inference.model, "decode", value);
  if (inference.gpus() > limits::gpus) {
    value.fail(fmt::format("its pools need {}, and the limit is {}", base::counted(inference.gpus(), "GPU"),
                           base::grouped(limits::gpus)),
               "Lower 'instances'.");
  }
  if (std::int64_t{inference.requests} * inference.output.max > most_output_tokens) {
    value.fail_at(
        "requests",
        "they may ask for more output tokens than the limit of " + base::grouped(most_output_tokens),
        "Lower 'requests' or 'output'.");
  }
}

}  // namespace

Type<Inference> inference_type() {
  return Record<Inference>()
      .key("model", &Inference::model, model_type(), required(), "The model that is served.")
      .key("prefill", &Inference::prefill, pool_type(), required(),
           "The pool that reads prompts, on the job's first GPUs.")
      .key("decode", &Inference::decode, pool_type(), required(),
           "The pool that writes answers, on the rest.")
      .key("requests_per_second", &Inference::requests_per_second, types::number(0.001, 1e7), required(),
           "The mean rate of their Poisson arrivals.")
      .key("requests", &Inference::requests, types::integer(1, 1'000'000), preset("200"),
           "How many are simulated.")
      .key("prompt", &Inference::prompt, lengths_type(1), required(), "Tokens in a prompt.")
      .key("output", &Inference::output, lengths_type(2), required(), "Tokens in an answer.")
      .key("max_batch", &Inference::max_batch, types::integer(1, 4096), preset("64"),
           "The most requests that one tensor-parallel group decodes at once.")
      .key("precision", &Inference::precision, precision_type(), preset("bf16"),
           "Of the weights and their products.")
      .key("kv_precision", &Inference::kv_precision, precision_type(), preset("bf16"), "Of the KV cache.")
      .key("nccl", &Inference::nccl, nccl_type(), preset("{}"), "Settings of the collective library.")
      .then(check)
      .type();
}

}  // namespace closwright::description
