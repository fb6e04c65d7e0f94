#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

namespace closwright::monitor {

struct Invocation {
  std::vector<std::string> words;  ///< The first is looked for in PATH.
  std::chrono::seconds patience{};
  std::vector<std::string> environment;  ///< Empty for our own.
  bool quiet = false;                    ///< Drop what it writes to standard error.
  std::stop_token stop;
};

/// Its output. No shell is used. Throws runtime_error if it cannot be run, fails or takes too long.
std::string run_program(Invocation invocation);

}  // namespace closwright::monitor
