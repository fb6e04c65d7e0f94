#include "packet/launcher.hpp"

#include <algorithm>

namespace closwright::packet {

void Launcher::update(std::vector<Report>& reports, Time earliest, const Start& start) {
  std::ranges::sort(reports);
  for (const Report& report : reports) {
    Run& run = runs_[report.exchange][report.run];
    const std::uint32_t count = ++run.reports[static_cast<std::size_t>(report.milestone)];
    if (count == program_.exchanges[report.exchange].transfers.size()) {
      schedule_.reach(run.operation, report.milestone, report.at);
    }
  }
  reports.clear();

  std::vector<workload::Schedule::Launch> launches = schedule_.take_launches();
  std::ranges::stable_sort(launches, {}, &workload::Schedule::Launch::at);
  for (const auto& [operation, due] : launches) {
    const workload::ExchangeId exchange = program_.operations[operation].exchange;
    std::vector<Run>& runs = runs_[exchange];
    // A connection carries the runs of its exchange in the order in which they were launched.
    const Time at = std::max({due, earliest, runs.empty() ? Time{} : runs.back().start});
    runs.push_back({operation, at});
    const cluster::IdRange ids = program_.exchanges[exchange].transfers;
    for (workload::TransferId id = ids.first; id < ids.end; ++id)
      start(id, at + program_.transfers[id].start);
  }
}

}  // namespace closwright::packet
