#include "workload/program.hpp"

#include <algorithm>

namespace closwright::workload {

std::vector<std::int64_t> Program::message_counts() const {
  std::vector<std::int64_t> runs(exchanges.size());
  for (const Operation& operation : operations) {
    if (operation.exchange != none) runs[operation.exchange] += operation.repeat;
  }
  std::vector<std::int64_t> counts(transfers.size());
  for (ExchangeId id = 0; id < exchanges.size(); ++id) {
    const Exchange& exchange = exchanges[id];
    std::fill_n(counts.begin() + exchange.transfers.first, exchange.transfers.size(),
                runs[id] * exchange.rounds);
  }
  return counts;
}

cluster::NvLink inside_link(const Transfer& transfer, const cluster::Cluster& cluster,
                            const cluster::Fabric& fabric) {
  const cluster::ServerKind& kind = cluster.kind_of(cluster.server_of_gpu[transfer.src]);
  return kind.nvlink ? *kind.nvlink
                     : cluster::NvLink{fabric.endpoints[transfer.src_nic].speed, 2 * kind.nic_latency};
}

}  // namespace closwright::workload
