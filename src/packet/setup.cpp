#include "packet/setup.hpp"

#include <algorithm>

#include "topology/buffers.hpp"

namespace closwright::packet {
namespace {

/// RoCE's timeouts are 4.096 us times a power of two. This is the first that is twice a round trip in which
/// every switch on the way has its whole buffer queued at the slowest link.
Time usual_timeout(const workload::Scenario& scenario, const Paths& paths) {
  const Time drain = std::min<Time>(base::wire_time(scenario.spec.switch_model.buffer, paths.slowest),
                                    std::chrono::minutes{1});
  const Time longest_wait = paths.longest.round_trip + (drain * std::max(1, paths.most_switches));
  Time timeout = std::chrono::nanoseconds{4096};
  while (timeout < 2 * longest_wait) timeout *= 2;
  return timeout;
}

}  // namespace

Setup::Setup(const workload::Scenario& scenario, int threads)
    : Scenario(scenario),
      paths(trace_paths(scenario)),
      units(partition(scenario, paths.bytes_by_node, threads)),
      window(longest_window),
      timeout(spec.acks.timeout.value_or(usual_timeout(scenario, paths))),
      retry_period(std::max(paths.longest.round_trip, usual_timeout(scenario, paths) / 32)) {
  const Bytes smallest =
      std::min({spec.header_bytes() + 1, spec.ack_bytes(), spec.frames.cnp, spec.frames.pause});
  for (cluster::PortId port = 0; port < fabric.ports().size(); ++port) {
    const base::Rate speed = fabric.link_of(port).speed;
    const Time delay = fabric.hop_delay(port);
    window = std::min(window, delay + base::wire_time(smallest, speed));
    longest_flight = std::max(longest_flight, delay + base::wire_time(spec.mtu + spec.header_bytes(), speed));
  }

  const std::vector<int> protected_priorities = topology::lossless_priorities(description, spec);
  lossless_priorities = protected_priorities.size();
  for (const int priority : topology::used_priorities(description, spec)) {
    if (std::ranges::count(protected_priorities, priority) > 0) lossless |= bit(lanes);
    lane_of_priority.at(static_cast<std::size_t>(priority)) = static_cast<Lane>(lanes++);
  }

  keys.reserve(2 * program.transfers.size());
  for (const workload::Transfer& transfer : program.transfers) {
    keys.push_back(forward_key(transfer, fabric));
    keys.push_back(backward_key(transfer, fabric));
  }
}

Address Setup::address_of_nic(cluster::NodeId nic) const {
  const std::uint32_t domain = cluster.servers[fabric.endpoints[nic].server].domain;
  Address address = units.domains[domain];
  address.port = static_cast<std::uint16_t>(nic - nics_of(domain).first);
  return address;
}

Address Setup::peer_of(cluster::PortId port) const {
  const cluster::Port& hop = fabric.ports()[port];
  if (!fabric.is_switch(hop.peer)) return address_of_nic(hop.peer);
  Address address = units.switches[hop.peer - fabric.first_switch()];
  address.port = static_cast<std::uint16_t>(hop.reverse - fabric.port_ids(hop.peer).first);
  return address;
}

}  // namespace closwright::packet
