#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "workload/job_builder.hpp"

namespace closwright::workload {

void build(const description::Flows& flows, JobBuilder& builder) {
  builder.expect_transfers(static_cast<double>(flows.list.size()), builder.spec.where);
  const std::uint32_t gpus = builder.cluster.gpu_count();
  std::set<int> used;
  for (const description::Flow& flow : flows.list) {
    for (const int gpu : {flow.src, flow.dst}) {
      used.insert(gpu);
      if (static_cast<std::uint32_t>(gpu) < gpus) continue;
      builder.fail({flows.file, flow.line}, fmt::format("there is no GPU {}", gpu),
                   fmt::format("The cluster's GPUs are numbered from 0 to {}.", gpus - 1));
    }
    if (flow.src == flow.dst) {
      builder.fail({flows.file, flow.line}, fmt::format("GPU {} sends to itself", flow.src),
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
