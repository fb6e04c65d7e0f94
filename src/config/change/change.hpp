#pragma once

#include <string>
#include <vector>

#include "config/run.hpp"

/// From the configs of one intent to those of another.
namespace closwright::config {

/// What one file of a device becomes.
struct Edit {
  const Target* target = nullptr;
  File file;  ///< What to apply: the new file, or the commands that lead to it. Its path includes the target.
};

/// The devices of a step may be changed in any order, or at once.
struct Step {
  std::string title;
  std::vector<std::string> devices;
  std::vector<Edit> edits;  ///< None where the step is done by hand.
};

struct Difference {
  enum class Kind : std::uint8_t { added, removed, changed };

  Kind kind = Kind::changed;
  std::string path;  ///< It includes the target.
  std::string device;
  std::string diff;  ///< Unified, for a changed file.
};

struct Change {
  std::vector<Difference> differences;
  std::vector<Step> steps;
  std::vector<Step> back;
  base::Findings findings;  ///< About the change itself: addresses and cables that move.
  base::Findings brought;   ///< The warnings and errors of the new configs that the old ones did not have.
};

/// `targets` is as for `write_configs`.
Change compare(const Intent& from, const Intent& to, const std::vector<std::string>& targets = {});

}  // namespace closwright::config
