#pragma once

#include <thread>

#include "monitor/agent/source.hpp"
#include "monitor/collect/tally.hpp"

namespace closwright::monitor {

/// Runs tasks that ask other devices, each on a thread of its own, and reports what they tally.
class Collector final : public Source {
 public:
  /// It is begun again each period, or at once if it took longer.
  using Task = std::function<void(Tally&, const std::stop_token&)>;

  Collector(Millis period, Log log) : period_(period), log_(std::move(log)) {}
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector() override;

  /// What a task throws is logged under its name, and again each ten minutes if it stays the same.
  void start(std::string name, Task task);

  void report(Millis until, Batch& batch) override { tally_.take(until, batch.readings); }

  [[nodiscard]] bool empty() const { return threads_.empty(); }

 private:
  Millis period_;
  Log log_;
  Tally tally_;
  std::vector<std::jthread> threads_;
};

}  // namespace closwright::monitor
