#pragma once

#include "study/runner.hpp"

/// How much each tenant's jobs slow when the others run. docs/tenants.md says what each field means.
namespace closwright::study::neighbours {

inline constexpr int usual_seeds = 5;

/// With more tenants than this, no two are run by themselves.
inline constexpr std::size_t most_for_pairs = 6;

// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads the JSON library's destructor.
struct Report {
  base::Json json;
  base::Findings findings;
  bool complete = true;  ///< Every job finished in every run.
};

/// `whole` names the description and the engine. Throws InputError unless two tenants have jobs.
Report study(Runner& runner, const Run& whole, int seeds);

/// The links that several tenants load, the busiest first. `alone` has each one's run with `port_loads`.
base::Json meeting_places(const std::vector<std::string>& tenants, const std::vector<const Outcome*>& alone,
                          const cluster::Cluster& cluster);

/// The sentence that leads the result.
std::string answer(const base::Json& report);

std::string summary(const base::Json& report);

}  // namespace closwright::study::neighbours
