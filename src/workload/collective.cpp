#include <fmt/core.h>

#include "base/text.hpp"
#include "workload/job_builder.hpp"
#include "workload/ring.hpp"

namespace closwright::workload {
namespace {

using base::Bytes;
using description::Collective;
using description::CollectiveOp;

/// NCCL's 4 MiB channel buffer has eight slots.
constexpr Bytes pipeline_chunk = Bytes{512} << 10;

/// As nccl-tests defines it (doc/PERFORMANCE.md).
double bus_factor(CollectiveOp op, double ranks) {
  if (op == CollectiveOp::broadcast) return 1;
  return (op == CollectiveOp::all_reduce ? 2 : 1) * (ranks - 1) / ranks;
}

ExchangeId all_to_all(const Collective& collective, const JobBuilder& builder) {
  const std::size_t n = builder.ranks.size();
  builder.expect_transfers(static_cast<double>(n * (n - 1)), collective.where);
  const Bytes share = base::divide_up(collective.size, static_cast<Bytes>(n));
  for (std::size_t from = 0; from < n; ++from) {
    for (std::size_t step = 1; step < n; ++step) {
      builder.add_transfer(builder.ranks[from], builder.ranks[(from + step) % n], share);
    }
  }
  builder.assume("All-to-all opens a connection for each pair and starts them all at once.");
  return builder.close_exchange();
}

ExchangeId rings(const Collective& collective, const JobBuilder& builder) {
  const std::vector<Island> islands = find_islands(builder.ranks, builder.cluster, builder.fabric);
  const Bytes n = std::ssize(builder.ranks);
  const int channels =
      collective.channels.value_or(islands.size() == 1 ? 1 : std::ssize(islands.front().rails));
  builder.expect_transfers(static_cast<double>(channels * (n + std::ssize(islands))), collective.where);

  const Bytes per_channel = base::divide_up<Bytes>(collective.size, channels);
  const bool chain = collective.op == CollectiveOp::broadcast;
  const Bytes pieces = chain ? base::divide_up(per_channel, pipeline_chunk) : n;
  for (int channel = 0; channel < channels; ++channel) {
    add_ring(builder, islands, static_cast<std::size_t>(channel), base::divide_up(per_channel, pieces),
             chain ? RingForm::chain : RingForm::closed);
  }
  builder.assume("Rings have one queue pair for each hop, and reducing takes no time.");
  if (chain) return builder.close_exchange(pieces);
  return builder.close_exchange((collective.op == CollectiveOp::all_reduce ? 2 : 1) * (n - 1));
}

}  // namespace

void build(const Collective& collective, JobBuilder& builder) {
  builder.require_two_ranks(collective.where);
  const bool direct = collective.op == CollectiveOp::all_to_all;
  builder.run(direct ? all_to_all(collective, builder) : rings(collective, builder), {},
              static_cast<std::uint32_t>(collective.repeat));
  Job& job = builder.job();
  job.kind = "collective";
  job.summary = fmt::format("{} of {} on {}{}", name_of(collective.op), base::show_bytes(collective.size),
                            base::counted(job.gpus, "GPU"),
                            collective.repeat > 1 ? ", " + base::counted(collective.repeat, "time") : "");
  job.bandwidths = {static_cast<double>(collective.size) * collective.repeat,
                    bus_factor(collective.op, static_cast<double>(job.gpus))};
}

}  // namespace closwright::workload
