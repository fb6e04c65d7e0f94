#include "workload/trace/replay.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace closwright::workload {
namespace {

std::vector<Figure> figures_of(const Timing& timing) {
  const base::Time exposed = timing.breakdown.communication();
  return {{"iteration_s", base::to_seconds(timing.time), "iteration", base::show(timing.time)},
          {"exposed_comm_s", base::to_seconds(exposed), "exposed communication", base::show(exposed)}};
}

bool is_simai(const description::Trace& trace) {
  using Format = description::Trace::Format;
  if (trace.format != Format::automatic) return trace.format == Format::simai;
  std::error_code ignored;
  return trace.path.extension() != ".et" && std::filesystem::is_regular_file(trace.path, ignored);
}

}  // namespace

std::span<const cluster::GpuId> trace::take_gpus(std::size_t count, const JobBuilder& builder) {
  if (count < builder.ranks.size()) {
    report(builder, base::Severity::note,
           fmt::format("the trace has {} ranks, so only the first {} of the job's {} GPUs work.", count,
                       count, builder.ranks.size()),
           "Set the job's 'gpus' to the number that is meant.");
  }
  builder.job().gpus = static_cast<std::int64_t>(count);
  return std::span(builder.ranks).first(count);
}

void trace::report(const JobBuilder& builder, base::Severity severity, const std::string& message,
                   const std::string& remedy) {
  builder.findings.push_back({"trace",
                              severity,
                              base::printable(fmt::format("jobs.{}: {}", builder.spec.name, message)),
                              {builder.spec.name},
                              remedy});
}

void build(const description::Trace& trace, JobBuilder& builder) {
  builder.job().kind = "trace";
  builder.job().figures = figures_of;
  if (is_simai(trace)) {
    trace::build_simai(trace, builder);
  } else {
    trace::build_chakra(trace, builder);
  }
}

}  // namespace closwright::workload
