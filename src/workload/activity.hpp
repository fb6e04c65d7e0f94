#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/units.hpp"

namespace closwright::workload {

/// What a stretch of a job's time is spent on.
enum class Activity : std::uint8_t {
  compute,
  forward,
  backward,
  optimizer,
  bubble,  ///< Computation on the critical path beyond that of the busiest lane. No operation has it.
  idle,    ///< Waiting for a time to come. No operation has it.
  tensor_parallel,
  context_parallel,
  expert_parallel,
  pipeline_parallel,
  data_parallel,
  kv_transfer,
  storage,
  communication
};

inline constexpr std::array<std::string_view, 14> activity_names{
    "compute",       "forward",         "backward",         "optimizer",       "bubble",
    "idle",          "tensor_parallel", "context_parallel", "expert_parallel", "pipeline_parallel",
    "data_parallel", "kv_transfer",     "storage",          "communication"};

constexpr std::string_view name_of(Activity activity) {
  return activity_names.at(static_cast<std::size_t>(activity));
}
constexpr bool is_computation(Activity activity) { return activity < Activity::bubble; }
constexpr bool is_communication(Activity activity) { return activity > Activity::idle; }

/// Time by activity.
struct Breakdown {
  std::array<base::Time, activity_names.size()> parts{};

  base::Time& operator[](Activity activity) { return parts[static_cast<std::size_t>(activity)]; }
  base::Time operator[](Activity activity) const { return parts[static_cast<std::size_t>(activity)]; }

  [[nodiscard]] base::Time sum(bool (*counts)(Activity)) const {
    base::Time total{};
    for (std::size_t i = 0; i < parts.size(); ++i)
      total += counts(static_cast<Activity>(i)) ? parts[i] : base::Time{};
    return total;
  }
  [[nodiscard]] base::Time computation() const { return sum(is_computation); }
  [[nodiscard]] base::Time communication() const { return sum(is_communication); }
};

}  // namespace closwright::workload
