#pragma once

#include <utility>
#include <vector>

#include "workload/program.hpp"

namespace closwright::workload {

/// Walks a program's graph for an engine. It runs computations itself, and says when to start each exchange.
class Schedule {
 public:
  struct Launch {
    OperationId operation = 0;
    base::Time at{};
  };

  explicit Schedule(const Program& program);

  /// The exchanges that have become due since the last call. One launch is one run of all their rounds.
  std::vector<Launch> take_launches() { return std::exchange(launches_, {}); }

  /// The operation's current run has reached a milestone. Both must be reported, in either order.
  void reach(OperationId operation, Milestone milestone, base::Time at);

  [[nodiscard]] bool done() const { return unfinished_ == 0; }

  /// When a job's last operation finished; `never` until then.
  [[nodiscard]] base::Time end_of(JobId job) const {
    return jobs_[job].unfinished == 0 ? jobs_[job].end : base::never;
  }

 private:
  struct State {
    base::Time clock{};  ///< The latest thing that it has waited for.
    std::uint32_t waits = 0;
    std::uint32_t runs_left = 0;
    std::uint8_t milestones = 0;
  };
  struct JobState {
    std::size_t unfinished = 0;
    base::Time end{};
  };

  void release(OperationId operation, Milestone milestone, base::Time at);
  void start_ready();

  const Program& program_;
  std::vector<State> states_;
  std::vector<std::vector<Wait>> followers_;
  std::vector<JobState> jobs_;
  std::vector<OperationId> ready_;
  std::vector<Launch> launches_;
  std::size_t unfinished_;
};

}  // namespace closwright::workload
