#pragma once

#include <memory>
#include <mutex>

#include "monitor/client.hpp"
#include "monitor/history.hpp"

namespace closwright::monitor {

/// What a Prometheus has scraped from the agents. Each read throws InputError while it does not answer.
class Scraped final : public History {
 public:
  /// Probes and jobs come from `rest`, which may be null.
  Scraped(Endpoint endpoint, std::shared_ptr<const History> rest)
      : client_(std::move(endpoint)), rest_(std::move(rest)) {}

  [[nodiscard]] std::optional<Span> extent() const override;
  [[nodiscard]] Window read(const Query& query) const override;
  [[nodiscard]] std::vector<Probe> probes(Span span) const override;
  [[nodiscard]] std::vector<JobRun> jobs(Span span) const override;

  /// Whether an agent has lately read a drill's counters.
  [[nodiscard]] bool simulated() const;

 private:
  Client client_;
  std::shared_ptr<const History> rest_;
  mutable std::mutex mutex_;
  mutable Millis first_ = 0;
  mutable Millis first_found_ = 0;  ///< It takes long to find, and hardly moves.
};

}  // namespace closwright::monitor
