#include <fmt/core.h>

#include "base/text.hpp"
#include "workload/communicator.hpp"

namespace closwright::workload {

void build(const description::Collective& collective, JobBuilder& builder) {
  builder.require_two_ranks(collective.where);
  std::vector<base::Bytes> sizes;
  if (const std::optional<description::Sweep>& sweep = collective.sweep) {
    for (base::Bytes size = sweep->from; size < collective.size; size *= sweep->factor) sizes.push_back(size);
  }
  sizes.push_back(collective.size);

  Job& job = builder.job();
  Communicator communicator(builder, builder.ranks, collective, collective.where);
  Operation next{.repeat = static_cast<std::uint32_t>(collective.repeat)};
  for (const base::Bytes size : sizes) {
    const auto first = static_cast<OperationId>(builder.program.operations.size());
    const OperationId last = communicator.run(collective.op, size, next);
    next.after = {{last}};
    const Choice choice = communicator.choose(collective.op, size);
    const bool library = choice.protocol != description::Protocol::automatic;
    job.sweep.push_back({size,
                         {first, last + 1},
                         std::string(name_of(choice.algorithm)),
                         std::string(library ? name_of(choice.protocol) : "none"),
                         communicator.estimate(collective.op, size)});
  }

  job.kind = "collective";
  job.summary = fmt::format("{} of {}{} on {}{}", name_of(collective.op), collective.sweep ? "up to " : "",
                            base::show_bytes(collective.size), base::counted(job.gpus, "GPU"),
                            collective.repeat > 1 ? ", " + base::counted(collective.repeat, "time") : "");
  job.bus_factor = bus_factor(collective.op, builder.ranks.size());
}

}  // namespace closwright::workload
