#include <algorithm>
#include <array>

#include "description/declarations.hpp"

namespace closwright::description {
namespace {

void check(Checkpoint& checkpoint, const Value& value) {
  if (std::ranges::count(std::array{value.has("size"), value.has("size_per_gpu"), value.has("model")},
                         true) != 1) {
    value.fail("it needs exactly one of 'size', 'size_per_gpu' and 'model'",
               "Say how much data there is, as in 'size: 1TB' or 'model: llama3-70b'.");
  }
  if (value.has("bytes_per_parameter") && !checkpoint.model)
    value.fail_at("bytes_per_parameter", "it applies only to a 'model'", "Remove it.");
  if (checkpoint.op == Checkpoint::Op::load && checkpoint.model)
    value.fail_at("model", "it does not tell the size of training data", "Give 'size' or 'size_per_gpu'.");
  if (checkpoint.every && *checkpoint.every > base::limits::time / checkpoint.repeat)
    value.fail_at("repeat", "the repeats last longer than the limit of 30 days",
                  "Lower 'repeat' or 'every'.");
}

}  // namespace

Type<Checkpoint> checkpoint_type() {
  static constexpr std::array<std::string_view, 3> ops{"write", "read", "load"};
  return Record<Checkpoint>()
      .key("op", &Checkpoint::op, types::enumeration<Checkpoint::Op>(ops), preset("write"),
           "Write a checkpoint, read one, or load training data ahead of its use.")
      .key("size", &Checkpoint::size, types::size(1), derived(), "The data of all GPUs together.")
      .key("size_per_gpu", &Checkpoint::size_per_gpu, types::size(1), derived(),
           "In place of `size`, that of each GPU.")
      .key("model", &Checkpoint::model, model_type(), derived(),
           "In place of `size`, the model whose state is saved.")
      .key("bytes_per_parameter", &Checkpoint::bytes_per_parameter, types::number(0.1, 64), preset("14"),
           "With `model`. 14 is BF16 weights, their FP32 copy and Adam's two moments.")
      .key("storage", &Checkpoint::storage, types::name(), derived("the only one on its fabric"),
           "The group of storage servers.")
      .key("of", &Checkpoint::of, types::name(), derived(), "Another job, whose GPUs it shares.")
      .key("every", &Checkpoint::every, types::time(base::Time{1}), derived(),
           "The interval from one start to the next.")
      .key("repeat", &Checkpoint::repeat, types::integer(1, 1'000'000), preset("1"),
           "How many are simulated.")
      .then(check)
      .type();
}

}  // namespace closwright::description
