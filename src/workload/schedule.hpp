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

  /// How an operation's repeats are launched: one by one, or as one, after the launch times of them all.
  enum class Repeats : std::uint8_t { each, together };

  explicit Schedule(const Program& program, Repeats repeats = Repeats::each);

  /// The exchanges that have become due since the last call. One launch is one run of all their rounds.
  std::vector<Launch> take_launches() { return std::exchange(launches_, {}); }

  /// The operation's current run has reached a milestone. Both must be reported, in either order.
  void reach(OperationId operation, Milestone milestone, base::Time at);

  [[nodiscard]] bool done() const { return unfinished_ == 0; }
  [[nodiscard]] double share_done() const {
    return 1 - (static_cast<double>(unfinished_) / static_cast<double>(states_.size()));
  }

  /// When a job's last operation finished; `never` until then.
  [[nodiscard]] base::Time end_of(JobId job) const {
    return jobs_[job].unfinished == 0 ? jobs_[job].end : base::never;
  }

  std::vector<Span> take_spans() { return std::move(spans_); }

 private:
  struct State {
    base::Time clock{};  ///< The latest thing that it has waited for.
    std::uint32_t waits = 0;
    std::uint32_t runs_left : 30 = 0;
    std::uint32_t milestones : 2 = 0;
  };
  struct JobState {
    std::size_t unfinished = 0;
    base::Time end{};
  };

  void release(OperationId operation, Milestone milestone, base::Time at);
  void start_ready();
  [[nodiscard]] base::Time end_of_computation(const Operation& operation, base::Time start) const;

  const Program& program_;
  Repeats repeats_;
  std::vector<State> states_;
  std::vector<Span> spans_;
  std::vector<std::size_t> first_follower_;
  std::vector<Wait> followers_;
  std::vector<JobState> jobs_;
  std::vector<OperationId> ready_;
  std::vector<Launch> launches_;
  std::size_t unfinished_;
};

}  // namespace closwright::workload
