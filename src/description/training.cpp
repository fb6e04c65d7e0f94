#include <fmt/core.h>

#include <array>

#include "description/declarations.hpp"

namespace closwright::description {
namespace {

Type<Overlap> overlap_type() {
  const Type<bool> flag = types::boolean();
  return Record<Overlap>()
      .key("dp", &Overlap::dp, flag, preset("true"),
           "Gradients beside the backward pass, and sharded weights beside the pass that needs them.")
      .key("tp", &Overlap::tp, flag, preset("false"),
           "Tensor-parallel collectives beside their matrix products.")
      .key("cp", &Overlap::cp, flag, preset("true"), "Keys and values beside attention.")
      .key("pp", &Overlap::pp, flag, preset("true"),
           "Whether an interleaved stage computes on while it sends. Without `interleave` it always waits.")
      .key("ep", &Overlap::ep, flag, preset("false"),
           "Tokens to and from experts beside the rest of the pass.")
      .type();
}

Type<MeasuredTimes> measured_type() {
  const Type<base::Time> positive = types::time(base::Time{1}, std::chrono::hours{1});
  const Type<base::Time> any = types::time({}, std::chrono::hours{1});
  return Record<MeasuredTimes>()
      .key("forward", &MeasuredTimes::forward, positive, required(),
           "One layer's forward pass over one microbatch on one GPU, without communication.")
      .key("backward", &MeasuredTimes::backward, positive, derived("2 x `forward`"),
           "Its backward pass, without recomputation.")
      .key("head", &MeasuredTimes::head, any, derived("from `forward`, by FLOPs"),
           "The forward pass of the output layer and the loss.")
      .key("optimizer", &MeasuredTimes::optimizer, any, preset("0s"), "One step of the optimizer.")
      .type();
}

void require_divides(const Value& value, const char* key, int parts, int whole, std::string_view what) {
  if (whole % parts == 0) return;
  value.fail_at(key, fmt::format("{} GPUs cannot share {} {} evenly", parts, whole, what),
                fmt::format("Choose a divisor of {}.", whole));
}

void check_layer_split(Training& training, const Value& value) {
  const Model& model = training.model;
  require_divides(value, "tp", training.tp, model.heads, "heads");
  if (!divide_evenly(training.tp, model.kv_heads))
    require_divides(value, "tp", training.tp, model.kv_heads, "heads of keys and values");
  require_divides(value, "cp", training.cp, training.seq_len, "tokens of a sequence");
  if (training.sequence_parallel) {
    require_divides(value, "tp", training.tp, training.seq_len / training.cp,
                    "tokens under sequence parallelism");
  }
  if (training.ep > 1 && model.experts == 0) value.fail_at("ep", "the model has no experts", "Remove it.");
  require_divides(value, "ep", training.ep, model.experts, "experts");
  if (training.cp > 1 && !training.flash_attention) {
    value.fail_at("cp", "context parallelism needs fused attention", "Set 'flash_attention: true'.");
  }
}

void check_pipeline(Training& training, const Value& value) {
  if (training.interleave > 1 && training.pp == 1) {
    value.fail_at("interleave", "there is no pipeline to interleave", "Remove it, or set 'pp'.");
  }
  // The embedding and the output layer may each fill a chunk.
  const int chunks = training.pp * training.interleave;
  if (chunks > training.model.layers + 2) {
    value.fail_at("pp",
                  fmt::format("{} layers cannot fill {} chunks (pp {} x interleave {})",
                              training.model.layers, chunks, training.pp, training.interleave),
                  "Lower 'pp' or 'interleave'.");
  }
}

}  // namespace

Type<Training> training_type() {
  using T = Training;
  static constexpr std::array<std::string_view, 3> recomputes{"none", "selective", "full"};
  const Type<int> degree = types::integer(1, 4096);
  const Type<bool> flag = types::boolean();
  return Record<T>()
      .key("model", &T::model, model_type(), required(),
           "A name of the catalogue, a Hugging Face config.json, or numbers.")
      .key("seq_len", &T::seq_len, types::integer(1, 16'777'216), preset("2048"), "Tokens in a sequence.")
      .key("global_batch", &T::global_batch, types::integer(1, 1'000'000'000), required(),
           "Sequences in an iteration.")
      .key("micro_batch", &T::micro_batch, types::integer(1, 65'536), preset("1"),
           "Sequences in one pass of one replica.")
      .key("tp", &T::tp, degree, preset("1"), "Tensor parallelism: GPUs that share each matrix.")
      .key("cp", &T::cp, degree, preset("1"), "Context parallelism: groups that share each sequence.")
      .key("pp", &T::pp, degree, preset("1"), "Pipeline parallelism: stages.")
      .key("dp", &T::dp, types::integer(1, base::limits::gpus), derived("the rest"),
           "Data parallelism: replicas.")
      .key("ep", &T::ep, degree, preset("1"), "Expert parallelism: replicas that share out the experts.")
      .key("interleave", &T::interleave, degree, preset("1"), "Chunks of the model on each stage.")
      .key("zero", &T::zero, types::integer(0, 3), preset("0"),
           "What replicas shard: 1 the optimizer's state, 2 also gradients, 3 also weights.")
      .key("recompute", &T::recompute, types::enumeration<Recompute>(recomputes), preset("none"),
           "What the backward pass works out again: nothing, attention, or whole layers.")
      .key("sequence_parallel", &T::sequence_parallel, flag, preset("false"),
           "Whether `tp` also splits the norms and residuals.")
      .key("flash_attention", &T::flash_attention, flag, preset("true"),
           "Whether attention is one fused kernel.")
      .key("precision", &T::precision, precision_type(), preset("bf16"), "Of the layers' matrix products.")
      .key("overlap", &T::overlap, overlap_type(), preset("{}"),
           "Which communication runs beside computation.")
      .key("measured", &T::measured, measured_type(), derived("a roofline"),
           "Compute times that you have measured.")
      .key("tokens", &T::tokens, types::number(1, 1e18), derived(),
           "Tokens of the whole run, such as 15e12, to count its days.")
      .key("nccl", &T::nccl, nccl_type(), preset("{}"), "Settings of its collectives.")
      .then(check_layer_split)
      .then(check_pipeline)
      .type();
}

}  // namespace closwright::description
