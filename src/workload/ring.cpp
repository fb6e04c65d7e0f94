#include "workload/algorithms.hpp"
#include "workload/nccl_costs.hpp"

namespace closwright::workload {

namespace {

using base::Bytes;
using description::CollectiveOp;

/// In a closed ring each rank passes on what it got in the round before. In a chain the first rank starts,
/// and each passes on a message as soon as it has it.
void add_ring(const JobBuilder& builder, std::span<const Island> islands, std::size_t channel, Bytes message,
              bool closed) {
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

}  // namespace

Phases lay_out_rings(const Layout& layout) {
  const Bytes n = std::ssize(layout.gpus());
  const auto channels = static_cast<Bytes>(layout.channels);
  layout.builder.expect_transfers(static_cast<double>(channels * (n + std::ssize(layout.islands))),
                                  layout.where);
  const Bytes per_channel = base::divide_up(layout.size, channels);
  const bool chain = layout.op == CollectiveOp::broadcast;
  const Bytes pieces = chain ? base::divide_up(per_channel, pipeline_piece) : n;
  for (std::size_t channel = 0; channel < layout.channels; ++channel) {
    add_ring(layout.builder, layout.islands, channel, base::divide_up(per_channel, pieces), !chain);
  }
  return {layout.close(chain ? pieces : (layout.op == CollectiveOp::all_reduce ? 2 : 1) * (n - 1))};
}

Phases lay_out_hierarchy(const Layout& layout) {
  const JobBuilder& builder = layout.builder;
  const std::size_t local = layout.islands.front().gpus.size();
  const Bytes share = base::divide_up(layout.size, static_cast<Bytes>(local));
  const auto within = [&] {
    for (const Island& island : layout.islands) add_ring(builder, {&island, 1}, 0, share, true);
    return layout.close(static_cast<std::int64_t>(local) - 1);
  };

  Phases phases;
  if (layout.op != CollectiveOp::all_gather) phases.push_back(within());
  const Bytes count = std::ssize(layout.islands);
  for (std::size_t member = 0; member < local; ++member) {
    std::vector<Island> peers;
    peers.reserve(layout.islands.size());
    for (const Island& island : layout.islands) {
      peers.push_back(
          {{island.gpus[member]}, {{builder.cluster.nics_of(island.gpus[member], builder.fabric).first, 0}}});
    }
    add_ring(builder, peers, 0, base::divide_up(share, count), true);
  }
  phases.push_back(layout.close((layout.op == CollectiveOp::all_reduce ? 2 : 1) * (count - 1)));
  if (layout.op != CollectiveOp::reduce_scatter)
    phases.push_back(layout.op == CollectiveOp::all_reduce ? phases.front() : within());
  return phases;
}

}  // namespace closwright::workload
