#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "workload/job_builder.hpp"
#include "workload/placement.hpp"

namespace closwright::workload {

void build(const description::Flows& flows, JobBuilder& builder) {
  builder.expect_transfers(static_cast<double>(flows.list.size()), builder.spec.where);
  const std::string subject = "jobs." + builder.spec.name;
  base::Location where{flows.file};
  std::set<int> used;
  for (const description::Flow& flow : flows.list) {
    where.line = flow.line;
    for (const int gpu : {flow.src, flow.dst}) {
      require_gpu(gpu, builder.cluster, where, subject);
      used.insert(gpu);
    }
    if (flow.src == flow.dst) {
      builder.fail(where, fmt::format("GPU {} sends to itself", flow.src),
                   "Give the flow two different GPUs.");
    }
    Transfer& transfer = builder.add_transfer(static_cast<cluster::GpuId>(flow.src),
                                              static_cast<cluster::GpuId>(flow.dst), flow.size);
    transfer.start = flow.start;
    transfer.priority = static_cast<std::uint8_t>(flow.priority.value_or(builder.spec.priority));
    transfer.destination_port = static_cast<std::uint16_t>(flow.port);
  }
  builder.add({.exchange = builder.close_exchange()});
  Job& job = builder.job();
  job.kind = "flows";
  job.gpus = std::ssize(used);
  job.summary = fmt::format("{} among {}", base::counted(std::ssize(flows.list), "flow"),
                            base::counted(job.gpus, "GPU"));
}

}  // namespace closwright::workload
