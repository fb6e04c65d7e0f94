#pragma once

#include <mutex>
#include <thread>

#include "monitor/agent/source.hpp"
#include "monitor/probes/plan.hpp"

namespace closwright::monitor {

/// Runs this host's share of a probe plan, on threads of its own.
class Prober final : public Source {
 public:
  /// `fetch` gives the share, or throws. It is called again every minute, and sooner until it has worked.
  Prober(std::function<ProbePlan()> fetch, Millis interval, Millis report, Log log);

  void report(Millis until, Batch& batch) override;

 private:
  void follow(const std::stop_token& stop);
  void probe(const std::stop_token& stop, const std::vector<ProbingNic>& plan);

  std::function<ProbePlan()> fetch_;
  Millis interval_;
  Millis report_;
  Log log_;
  std::mutex mutex_;
  std::vector<Probe> finished_;
  std::jthread thread_;
};

}  // namespace closwright::monitor
