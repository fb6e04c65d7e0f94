#pragma once

#include <functional>
#include <vector>

#include "packet/workspace.hpp"
#include "workload/schedule.hpp"

namespace closwright::packet {

/// Joins the program's schedule to the hosts, between windows: it counts their reports into the milestones
/// of operations, and hands out the transfers of those that become due.
class Launcher {
 public:
  using Start = std::function<void(workload::TransferId, Time)>;

  explicit Launcher(const workload::Program& program)
      : program_(program), schedule_(program), runs_(program.exchanges.size()) {}

  /// Empties `reports`. Nothing is started before `earliest`, the start of the next window.
  void update(std::vector<Report>& reports, Time earliest, const Start& start);

  [[nodiscard]] workload::Schedule& schedule() { return schedule_; }

 private:
  struct Run {
    workload::OperationId operation = 0;
    Time start{};
    std::array<std::uint32_t, 2> reports{};  ///< By milestone.
  };

  const workload::Program& program_;
  workload::Schedule schedule_;
  std::vector<std::vector<Run>> runs_;  ///< By exchange.
};

}  // namespace closwright::packet
