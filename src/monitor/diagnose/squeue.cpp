#include <unistd.h>

#include "base/error.hpp"
#include "monitor/diagnose/slurm.hpp"
#include "monitor/program.hpp"

namespace closwright::monitor {
namespace {

/// Twice Slurm's own MessageTimeout.
constexpr std::chrono::seconds patience{20};

/// Times come as seconds since 1970, which no zone can shift, and no variable hides a job.
std::vector<std::string> environment() {
  std::vector<std::string> variables{"SLURM_TIME_FORMAT=%s"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("SQUEUE_") && !variable.starts_with("SLURM_TIME_FORMAT="))
      variables.emplace_back(variable);
  }
  return variables;
}

}  // namespace

std::string ask_squeue() {
  try {
    return run_program(
        {{"squeue", "--all", "--states=all", "--format=%i|%T|%S|%e|%N|%j"}, patience, environment()});
  } catch (const std::runtime_error& error) {
    throw base::InputError({"squeue"}, error.what(),
                           "See that 'squeue' works for the user that runs the server.");
  }
}

}  // namespace closwright::monitor
