#include "workload/ring.hpp"

namespace closwright::workload {

void add_ring(const JobBuilder& builder, const std::vector<Island>& islands, std::size_t channel,
              base::Bytes message, RingForm form) {
  const bool closed = form == RingForm::closed;
  const JunctionId origin = builder.add_junctions(1);
  JunctionId at = origin;
  std::uint8_t lag = closed ? 1 : 0;
  const auto hop = [&](cluster::GpuId from, cluster::GpuId to, bool back_to_origin) -> Transfer& {
    Transfer& transfer = builder.add_transfer(from, to, message);
    transfer.waits_at = at;
    transfer.feeds = at = back_to_origin ? origin : builder.add_junctions(1);
    transfer.lag = std::exchange(lag, closed ? 1 : 0);
    return transfer;
  };

  for (std::size_t index = 0; index < islands.size(); ++index) {
    const Island& island = islands[index];
    const Rail& rail = island.rails[channel % island.rails.size()];
    const std::size_t size = island.gpus.size();
    const std::size_t entry = !closed && index == 0 ? 0 : rail.member;
    for (std::size_t step = 1; step < size; ++step) {
      hop(island.gpus[(entry + step - 1) % size], island.gpus[(entry + step) % size], false);
    }
    const bool last = index + 1 == islands.size();
    if (last && !closed) break;

    const cluster::GpuId tail = island.gpus[(entry + size - 1) % size];
    const cluster::GpuId door = island.gpus[rail.member];
    if (islands.size() == 1) {
      hop(tail, door, true);
      break;
    }
    if (tail != door) {
      hop(tail, door, false);
      lag = 0;  // The GPU beside the NIC only relays; it is no step of the ring.
    }
    const Island& next = islands[(index + 1) % islands.size()];
    const Rail& next_rail = next.rails[channel % next.rails.size()];
    Transfer& crossing = hop(door, next.gpus[next_rail.member], last);
    crossing.src_nic = rail.nic;
    crossing.dst_nic = next_rail.nic;
  }
}

}  // namespace closwright::workload
