#include "topology/buffers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "topology/models.hpp"

#include "description/bridges.hpp"
#include "description/tenant_rules.hpp"

namespace closwright::topology {
namespace {

using base::Bytes;

Bytes configured_headroom(const description::Fabric& spec, const cluster::Fabric& fabric,
                          cluster::PortId port) {
  const cluster::Link& link = fabric.link_of(port);
  if (const std::optional<Bytes> fixed = headroom_at(spec.pfc, link.speed)) return *fixed;
  if (!spec.pfc.headroom_delays) return needed_headroom(spec, fabric, port);
  return std::llround(*spec.pfc.headroom_delays *
                      static_cast<double>(base::bytes_in(link.delay, link.speed)));
}

}  // namespace

std::vector<int> used_priorities(const description::Description& description,
                                 const description::Fabric& spec) {
  std::set<int> used;
  for (const description::Job& job : description.jobs) {
    if (may_use(job, spec, description)) used.merge(priorities_of(job));
  }
  return {used.begin(), used.end()};
}

std::vector<int> lossless_priorities(const description::Description& description,
                                     const description::Fabric& spec) {
  if (!spec.pfc.enabled) return {};
  if (spec.pfc.priorities) {
    const std::set<int> listed(spec.pfc.priorities->begin(), spec.pfc.priorities->end());
    return {listed.begin(), listed.end()};
  }
  std::set<int> all = priorities_of_tenants(description);
  for (const int priority : used_priorities(description, spec)) all.insert(priority);
  if (all.empty()) return {description::roce_priority};
  return {all.begin(), all.end()};
}

int virtual_lanes(const description::Fabric& spec, const cluster::Fabric& fabric) {
  const bool lossless = spec.pfc.enabled || spec.transport == description::Transport::infiniband;
  return lossless ? spec.virtual_lanes.value_or(fabric.design.virtual_lanes) : 1;
}

Bytes credits_of(const description::Fabric& spec, const cluster::Fabric& fabric, cluster::PortId port,
                 std::size_t priorities) {
  const cluster::NodeId receiver = fabric.ports()[port].peer;
  if (!fabric.is_switch(receiver)) return std::numeric_limits<std::int32_t>::max();
  const description::Switch& model = model_of(spec, fabric.switch_at(receiver));
  // A gateway has few links, and gives them all of its buffer.
  const Bytes ports = fabric.switch_at(receiver).role == cluster::Role::gateway
                          ? fabric.port_ids(receiver).size()
                          : std::max<Bytes>(model.ports, fabric.port_ids(receiver).size());
  const Bytes lanes = std::max<Bytes>(1, static_cast<Bytes>(priorities)) * virtual_lanes(spec, fabric);
  return std::clamp<Bytes>(spec.credits.value_or(model.buffer / (ports * lanes)),
                           2 * spec.wire_bytes(spec.mtu), std::numeric_limits<std::int32_t>::max());
}

Bytes needed_headroom(const description::Fabric& spec, const cluster::Fabric& fabric, cluster::PortId port) {
  // Besides the round trip: the packet that crossed the threshold, the one that the pause frame waits
  // behind, the one that the neighbour has just begun, and pause frames of all eight priorities each way.
  constexpr Bytes packets = 3;
  constexpr Bytes pause_frames = 16;
  const base::Rate speed = fabric.link_of(port).speed;
  const base::Time reaction =
      fabric.hop_delay(port) + fabric.hop_delay(fabric.ports()[port].reverse) + response_at(spec.pfc, speed);
  const Bytes largest = std::max({spec.mtu + spec.header_bytes(), spec.ack_bytes(), spec.frames.cnp});
  return base::bytes_in(reaction, speed) + (packets * largest) + (pause_frames * spec.frames.pause);
}

BufferLayout lay_out_buffer(const description::Fabric& spec, const cluster::Fabric& fabric,
                            cluster::NodeId node, std::size_t lossless_priorities) {
  const auto priorities = static_cast<Bytes>(lossless_priorities) * virtual_lanes(spec, fabric);
  const Bytes buffer = model_of(spec, fabric.switch_at(node)).buffer;
  const cluster::IdRange ports = fabric.port_ids(node);
  BufferLayout layout{.reserve = spec.pfc.reserve};
  for (cluster::PortId port = ports.first; port < ports.end; ++port) {
    layout.headroom.push_back(priorities == 0 ? 0 : configured_headroom(spec, fabric, port));
    layout.wanted += (layout.headroom.back() + layout.reserve) * priorities;
  }
  layout.shared = buffer - layout.wanted;
  if (layout.shared > 0) return layout;

  // A real switch would refuse these settings. An even split still shows what the shortfall does.
  const double scale = static_cast<double>(buffer) / 2 / static_cast<double>(layout.wanted);
  const auto scaled = [&](Bytes bytes) { return static_cast<Bytes>(static_cast<double>(bytes) * scale); };
  std::ranges::transform(layout.headroom, layout.headroom.begin(), scaled);
  layout.reserve = scaled(layout.reserve);
  layout.shared = buffer / 2;
  layout.cut = true;
  return layout;
}

}  // namespace closwright::topology
