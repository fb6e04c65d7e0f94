#include "simulation/bound.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace closwright::simulation {

base::Time bandwidth_bound(const workload::Scenario& scenario, cluster::IdRange transfers,
                           const std::vector<std::int64_t>& message_counts, Bonds bonds) {
  enum Side : std::uint8_t { nic_out, nic_in, gpu_out, gpu_in, nic_cap };
  std::unordered_map<std::uint64_t, double> seconds;
  std::unordered_set<cluster::NodeId> capped;
  const auto occupy = [&](Side side, std::uint32_t id, double bytes, base::Rate rate) {
    seconds[(std::uint64_t{id} << 3U) | side] += bytes / rate.bytes_per_second();
  };
  const cluster::Fabric& fabric = scenario.fabric;
  const auto speed_of = [&](cluster::NodeId nic) {
    const cluster::PortId port = nic == cluster::none ? nic : fabric.access_port(nic);
    return port == cluster::none ? 0 : fabric.link_of(port).speed.bits_per_second;
  };
  for (workload::TransferId id = transfers.first; id < transfers.end; ++id) {
    const workload::Transfer& transfer = scenario.program.transfers[id];
    const auto messages = static_cast<double>(message_counts[id]);
    if (transfer.inside) {
      const base::Rate rate = inside_link(transfer, scenario.cluster, fabric).payload_rate;
      occupy(gpu_out, transfer.src, messages * static_cast<double>(transfer.bytes), rate);
      occupy(gpu_in, transfer.dst, messages * static_cast<double>(transfer.bytes), rate);
      continue;
    }
    const double bytes = messages * static_cast<double>(scenario.spec.wire_bytes(transfer.bytes));
    for (const auto& [side, nic] :
         {std::pair{nic_out, transfer.src_nic}, std::pair{nic_in, transfer.dst_nic}}) {
      const cluster::NodeId mate = bonds == Bonds::pooled ? fabric.endpoints[nic].mate : cluster::none;
      const base::Rate speed{speed_of(nic) + speed_of(mate)};
      if (speed > base::Rate{}) occupy(side, std::min(nic, mate), bytes, speed);
      if (const std::optional<base::Rate>& cap = fabric.endpoints[nic].cap; cap && side == nic_out) {
        const int members = mate == cluster::none ? 1 : 2;
        // A cap holds back each packet but the first.
        const base::Bytes first =
            capped.insert(std::min(nic, mate)).second ? scenario.spec.wire_bytes(scenario.spec.mtu) : 0;
        occupy(nic_cap, std::min(nic, mate), (bytes / members) - static_cast<double>(first), *cap);
      }
    }
  }
  double longest = 0;
  for (const auto& entry : seconds) longest = std::max(longest, entry.second);
  // Rounding in the sums must not lift the bound above a time that meets it exactly.
  constexpr double margin = 1 - 1e-9;
  return base::from_seconds(longest * margin);
}

}  // namespace closwright::simulation
