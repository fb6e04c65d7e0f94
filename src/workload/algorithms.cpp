#include "workload/algorithms.hpp"

namespace closwright::workload {

std::vector<cluster::GpuId> Layout::gpus() const {
  std::vector<cluster::GpuId> all;
  for (const Island& island : islands) all.insert(all.end(), island.gpus.begin(), island.gpus.end());
  return all;
}

ExchangeId Layout::close(std::int64_t rounds) const {
  const std::vector<Exchange>& exchanges = builder.program.exchanges;
  split_over_queue_pairs(builder, exchanges.empty() ? 0 : exchanges.back().transfers.end,
                         settings.queue_pairs, where);
  builder.expect_transfers(0, where);
  if (rounds >= none)
    builder.fail(where, "its collective is cut into more messages than the limit of 4 billion",
                 "Lower its size.");
  return builder.close_exchange(rounds, true);
}

void split_over_queue_pairs(const JobBuilder& builder, TransferId first, int queue_pairs,
                            const base::Location& where) {
  if (queue_pairs == 1) return;
  std::vector<Transfer>& transfers = builder.program.transfers;
  const std::vector<Transfer> whole(transfers.begin() + first, transfers.end());
  transfers.resize(first);
  for (Transfer transfer : whole) {
    const int parts = builder.cluster.share_nvlink(transfer.src, transfer.dst) ? 1 : queue_pairs;
    builder.expect_transfers(parts, where);
    transfer.bytes = base::divide_up<base::Bytes>(transfer.bytes, parts);
    transfers.insert(transfers.end(), static_cast<std::size_t>(parts), transfer);
  }
}

cluster::GpuId rail_mate(const JobBuilder& builder, cluster::GpuId from, cluster::GpuId to) {
  const cluster::Cluster& cluster = builder.cluster;
  const cluster::ServerId server = cluster.server_of_gpu[from];
  const cluster::IdRange own = cluster.nics_of(from, builder.fabric);
  const cluster::IdRange target = cluster.nics_of(to, builder.fabric);
  if (!cluster.kind_of(server).nvlink || cluster.share_nvlink(from, to) || own.size() == 0 ||
      target.size() == 0)
    return from;
  const cluster::IdRange nics = builder.fabric.server_nics[server];
  const std::uint32_t rail = builder.fabric.endpoints[target.first].nic;
  if (rail >= nics.size() || nics.first + rail == own.first ||
      builder.fabric.access_port(nics.first + rail) == none)
    return from;
  return cluster.servers[server].first_gpu + (rail * cluster.kind_of(server).gpus / nics.size());
}

}  // namespace closwright::workload
