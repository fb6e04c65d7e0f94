#include <fmt/core.h>

#include "simulation/output.hpp"

namespace closwright::simulation {

std::string sweep_table(const JobResult& job) {
  constexpr base::Bytes float_size = 4;
  const std::string_view op = std::string_view(job.summary).substr(0, job.summary.find(' '));
  const bool reduces = op == "all-reduce" || op == "reduce-scatter";
  const base::Bytes parts = op == "all-reduce" || op == "broadcast" ? 1 : job.gpus;
  constexpr std::string_view row = "{}{:>11} {:>13} {:>9} {:>7} {:>7} {:>10} {:>7} {:>7}  {}\n";
  std::string text =
      fmt::format(row, "#", "size", "count", "type", "redop", "root", "time", "algbw", "busbw", "algorithm");
  text += fmt::format(row, "#", "(B)", "(elements)", "", "", "", "(us)", "(GB/s)", "(GB/s)", "and protocol");
  double sum = 0;
  for (const SweepRow& step : job.rows) {
    text +=
        fmt::format(row, " ", step.size, step.size / float_size / parts, "float", reduces ? "sum" : "none",
                    op == "broadcast" ? 0 : -1, fmt::format("{:.2f}", base::to_us(step.time)),
                    fmt::format("{:.2f}", step.algbw_gbyte_s), fmt::format("{:.2f}", step.busbw_gbyte_s),
                    step.algorithm + " " + step.protocol);
    sum += step.busbw_gbyte_s;
  }
  return text + fmt::format("# Avg bus bandwidth    : {:g}\n", sum / static_cast<double>(job.rows.size()));
}

}  // namespace closwright::simulation
