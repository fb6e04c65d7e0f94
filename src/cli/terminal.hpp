#pragma once

#include <chrono>
#include <string_view>

#include "base/finding.hpp"
#include "base/units.hpp"

namespace closwright::cli {

/// To stdout. Throws InputError if it cannot be written, as on a full disk.
void print(std::string_view text);

/// To stderr, with a line end.
void tell(std::string_view message);

/// Worst first, wrapped, and coloured on a terminal.
void print_findings(base::Findings findings);

/// Shows how far a long run has got and how long is left: a bar on a terminal, a line now and then in a log.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(double share_done, base::Time simulated);

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point next_update_;
  Clock::time_point reference_time_;  ///< The pace is measured from here.
  double reference_share_ = 0;
};

}  // namespace closwright::cli
