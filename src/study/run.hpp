#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "description/description.hpp"
#include "simulation/simulate.hpp"

namespace closwright::study {

/// What `plan` and `simulate` would be told on the command line.
struct Run {
  std::filesystem::path file;
  std::vector<std::string> overrides;  ///< As --set takes them.
  simulation::Engine engine = simulation::Engine::automatic;
  bool plan_only = false;
  std::optional<std::string> text;  ///< Read in place of the file; side files are still found beside `file`.
  bool engine_only = false;  ///< `simulation` then holds only the `engine` that auto picks, and its reason.
  bool port_loads = false;   ///< Adds a field of that name: [fabric, port, load] for each port that sent.
};

// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads the JSON library's destructor.
struct Outcome {
  base::Json plan;        ///< As `plan --json` gives it, less `run`.
  base::Json simulation;  ///< As `simulate --json` gives it, less `run`; null if only a plan was asked for.
  std::string refusal;    ///< Why there is neither: "file:line: cause", then a line with the remedy.
  bool interrupted = false;  ///< The study ended before this run did. `refusal` says so too.

  [[nodiscard]] bool ok() const { return refusal.empty(); }
};

/// Plans and simulates. Throws InputError for a design that cannot be built or run.
Outcome perform(const Run& run, const description::Description& description, int threads,
                const std::atomic<bool>* interrupt);

Outcome interrupted_outcome();

/// One line of text. Every outcome passes through it, so a fresh one equals one that was kept or sent.
std::string encode(const Outcome& outcome);
Outcome decode(std::string_view line);

/// The engine of one of `simulation::engine_names`.
simulation::Engine engine_named(std::string_view name);

}  // namespace closwright::study
