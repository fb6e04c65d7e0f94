#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/units.hpp"
#include "description/checkpoint.hpp"
#include "description/inference.hpp"
#include "description/nccl.hpp"
#include "description/trace.hpp"
#include "description/training.hpp"

namespace closwright::description {

inline constexpr int roce_udp_port = 4791;
inline constexpr int roce_priority = 3;  ///< By custom.

struct Flow {
  int src = 0;
  int dst = 0;
  base::Bytes size = 0;
  base::Time start{};
  std::optional<int> priority;
  int port = roce_udp_port;
  int line = 0;  ///< In its list's file.
};

struct Flows {
  std::string file;
  std::vector<Flow> list;
};

struct Pattern {
  enum class Kind : std::uint8_t { permutation, incast, all_to_all, poisson };

  base::Location where;
  Kind kind = Kind::permutation;
  base::Bytes size = 0;
  std::optional<std::filesystem::path> cdf;
  double load = 0;
  std::optional<base::Time> duration;
  std::optional<int> count;
};

struct Sweep {
  base::Bytes from = 0;
  int factor = 2;
};

struct Collective : Nccl {
  base::Location where;
  CollectiveOp op = CollectiveOp::all_reduce;
  base::Bytes size = 0;
  std::optional<Sweep> sweep;
  int repeat = 1;
};

std::string_view name_of(Pattern::Kind kind);

enum class Placement : std::uint8_t { packed, spread, random };

struct Job {
  std::string name;
  base::Location where;
  std::variant<Flows, Pattern, Collective, Training, Inference, Checkpoint, Trace> work;
  std::optional<int> gpus;
  std::vector<int> ranks;
  Placement placement = Placement::packed;
  std::optional<std::string> fabric;
  std::optional<std::string> zone;
  std::optional<std::string> tenant;
  bool background = false;
  base::Time start{};
  int priority = 0;

  /// The name of the job on whose GPUs it runs, if it has none of its own.
  [[nodiscard]] const std::string* shares() const {
    const auto* checkpoint = std::get_if<Checkpoint>(&work);
    return checkpoint != nullptr && checkpoint->of ? &*checkpoint->of : nullptr;
  }
};

}  // namespace closwright::description
