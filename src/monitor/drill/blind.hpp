#pragma once

#include "monitor/alert.hpp"
#include "monitor/drill/drill.hpp"

namespace closwright::monitor {
class Network;
}

namespace closwright::monitor::drill {

/// Whether an alert names the right cause and place. Beside a right place it may name one more, such as the
/// link's other end.
bool names_truth(const Alert& alert, const Truth& truth);

/// One drill, and what `diagnose` made of its batches.
struct Trial {
  std::uint64_t seed = 0;
  Truth truth;
  std::vector<Alert> alerts;

  [[nodiscard]] bool right() const {
    return truth.code.empty() ? alerts.empty() : !alerts.empty() && names_truth(alerts.front(), truth);
  }
};

Trial diagnose_blind(const Network& network, const Drill& drill, const Options& options);

/// For each of `count` seeds from that of `options`, a healthy run and one with a fault: of `kind`, or else
/// of each kind in turn that the cluster can have.
std::vector<Trial> run_blind(const Network& network, Options options, std::optional<Kind> kind, int count);

}  // namespace closwright::monitor::drill
