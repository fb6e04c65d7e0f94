#pragma once

#include <functional>

#include "formats/simai_workload.hpp"
#include "workload/trace/replay.hpp"

namespace closwright::workload::trace {

/// The kinds of group in which a SimAI workload communicates.
enum class Scope : std::uint8_t { tensor, expert, data, expert_data };

Activity activity_of(Scope scope);

struct Call {
  Scope scope = Scope::tensor;
  description::CollectiveOp op{};
  base::Bytes bytes = 0;

  auto operator<=>(const Call&) const = default;
};

/// What every GPU does next: a collective, or else a computation with the collectives that are folded in.
struct Step {
  std::optional<Call> call;
  bool blocks = true;
  std::uint32_t repeat = 1;
  base::Time compute{};
  Breakdown folded;
};

/// The time of a collective that is to be folded, or nothing for one that is to be run.
using Folding = std::function<std::optional<base::Time>(const Call&)>;

std::vector<Step> forward_steps(const formats::SimaiWorkload& workload, const Folding& folding);
std::vector<Step> backward_steps(const formats::SimaiWorkload& workload, const Folding& folding);

/// Between two collectives that do not block, steps are a chain whose length does not depend on their
/// order. This makes one step of its computations, and one that repeats of each distinct collective.
std::vector<Step> gathered(const std::vector<Step>& steps);

}  // namespace closwright::workload::trace
