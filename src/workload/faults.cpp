#include "workload/faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "workload/placement.hpp"

namespace closwright::workload {
namespace {

using cluster::NodeId;
using cluster::PortId;
using description::Fault;

[[noreturn]] void fail(const Fault& fault, const std::string& cause, const std::string& remedy) {
  throw base::InputError(fault.where, "faults: " + cause, remedy);
}

/// Both directions of each link at the fault's place.
std::vector<PortId> ports_of(const Fault& fault, const cluster::Cluster& cluster,
                             const cluster::Fabric& fabric) {
  const cluster::IdRange nics =
      fault.gpu ? cluster.nics_of(static_cast<cluster::GpuId>(*fault.gpu), fabric) : cluster::IdRange{};
  const auto is_near_end = [&](NodeId node) {
    if (fault.gpu) return node >= nics.first && node < nics.end;
    const bool named = cluster.name_of(node, fabric) ==
                       fault.switch_name.value_or(fault.link.empty() ? "" : fault.link.front());
    return named && (!fault.switch_name || fabric.is_switch(node));
  };
  std::vector<PortId> ports;
  for (NodeId node = 0; node < fabric.node_count(); ++node) {
    if (!is_near_end(node)) continue;
    for (PortId port = fabric.port_ids(node).first; port < fabric.port_ids(node).end; ++port) {
      const cluster::Port& hop = fabric.ports()[port];
      if (fault.link.empty() || cluster.name_of(hop.peer, fabric) == fault.link.back())
        ports.insert(ports.end(), {port, hop.reverse});
    }
  }
  return ports;
}

[[noreturn]] void fail_to_find(const Fault& fault) {
  const char* remedy = "'closwright plan --out DIR' lists every device and link in cables.csv.";
  if (fault.gpu) fail(fault, fmt::format("GPU {} has no link", *fault.gpu), remedy);
  if (fault.switch_name) fail(fault, "there is no switch " + base::quote(*fault.switch_name), remedy);
  fail(
      fault,
      fmt::format("no link joins {} and {}", base::quote(fault.link.front()), base::quote(fault.link.back())),
      remedy);
}

/// Where faults overlap, the lowest speed holds.
void add_changes(PortId port, base::Rate healthy, const std::vector<const Fault*>& faults,
                 std::vector<SpeedChange>& changes) {
  for (const Fault* fault : faults) {
    for (const base::Time at : {fault->at, fault->until}) {
      base::Rate speed = healthy;
      for (const Fault* other : faults)
        speed = other->at <= at && at < other->until ? std::min(speed, other->speed) : speed;
      if (at != base::never) changes.push_back({at, port, speed});
    }
  }
}

}  // namespace

std::vector<std::vector<SpeedChange>> find_speed_changes(const description::Description& description,
                                                         const cluster::Cluster& cluster) {
  std::vector<std::map<PortId, std::vector<const Fault*>>> faults(cluster.fabrics.size());
  for (const Fault& fault : description.faults) {
    if (fault.gpu) require_gpu(*fault.gpu, cluster, fault.where, "faults");
    if (fault.kind != Fault::Kind::link_degrade) continue;
    base::Rate fastest;
    for (std::size_t index = 0; index < faults.size(); ++index) {
      for (const PortId port : ports_of(fault, cluster, cluster.fabrics[index])) {
        faults[index][port].push_back(&fault);
        fastest = std::max(fastest, cluster.fabrics[index].link_of(port).speed);
      }
    }
    if (fastest == base::Rate{}) fail_to_find(fault);
    if (fault.speed > fastest) {
      fail(fault,
           fmt::format("{} is more than the link's own {}", base::show(fault.speed), base::show(fastest)),
           "Lower 'speed'.");
    }
  }
  std::vector<std::vector<SpeedChange>> changes(faults.size());
  for (std::size_t index = 0; index < faults.size(); ++index) {
    for (const auto& [port, own] : faults[index])
      add_changes(port, cluster.fabrics[index].link_of(port).speed, own, changes[index]);
    std::ranges::sort(changes[index]);
  }
  return changes;
}

}  // namespace closwright::workload
