#include <algorithm>
#include <map>

#include "workload/algorithms.hpp"

namespace closwright::workload {
namespace {

using base::Bytes;
using cluster::GpuId;

/// The sends of the ranks of one server. With PXN, what they all have for one remote GPU gathers over NVLink
/// at the rank on that GPU's rail, and leaves as one message.
void add_sends(const Layout& layout, const std::vector<GpuId>& senders, const std::vector<GpuId>& all,
               Bytes share) {
  const JobBuilder& builder = layout.builder;
  std::map<GpuId, Bytes> relayed;
  std::vector<GpuId> near;
  for (const GpuId to : all) {
    if (builder.cluster.domain_of(to) == builder.cluster.domain_of(senders.front())) {
      near.push_back(to);
      continue;
    }
    const GpuId relay = rail_mate(builder, senders.front(), to);
    const bool gathers = layout.settings.pxn && builder.cluster.share_nvlink(relay, senders.back()) &&
                         std::ranges::count(senders, relay) > 0 &&
                         rail_mate(builder, senders.back(), to) == relay;
    if (gathers) {
      builder.add_transfer(relay, to, share * std::ssize(senders));
      relayed[relay] += share;
    } else {
      for (const GpuId from : senders) builder.add_transfer(from, to, share);
    }
  }
  for (const GpuId from : senders) {
    for (const GpuId to : near) {
      if (to != from) builder.add_transfer(from, to, share + relayed[to]);
    }
  }
}

}  // namespace

Phases lay_out_direct(const Layout& layout) {
  const std::vector<GpuId> all = layout.gpus();
  std::map<cluster::ServerId, std::vector<GpuId>> by_server;
  for (const GpuId gpu : all) by_server[layout.builder.cluster.server_of_gpu[gpu]].push_back(gpu);
  layout.builder.expect_transfers(static_cast<double>(by_server.size()) * static_cast<double>(all.size() - 1),
                                  layout.where);
  for (const auto& [server, senders] : by_server) {
    add_sends(layout, senders, all, base::divide_up(layout.size, std::ssize(all)));
    layout.builder.expect_transfers(0, layout.where);
  }
  return {layout.close()};
}

}  // namespace closwright::workload
