#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "config/steps.hpp"
#include "topology/buffers.hpp"
#include "topology/marking.hpp"

namespace closwright::config {
namespace {

using Use = TrafficClass::Use;

constexpr int priorities = 8;

int dscp_of(const Fabric& fabric, int priority) {
  for (const auto& [own, dscp] : fabric.settings->dscps) {
    if (own == priority) return dscp;
  }
  // NICs take a DSCP's upper three bits for its priority, and 26 is the custom for RoCE.
  return priority == 0 ? 0 : (priority * 8) + 2;
}

/// Traffic of no job gets the least share that can be set, so that the others' stay as they were simulated.
void share_out(Fabric& fabric) {
  int weights = 0;
  for (const TrafficClass& own : fabric.classes) {
    if (own.use == Use::data && !own.strict) weights += fabric.spec->class_of(own.priority).weight;
  }
  TrafficClass* largest = &fabric.classes.front();
  int given = 0;
  for (TrafficClass& own : fabric.classes) {
    if (own.strict) continue;
    own.percent =
        own.use == Use::data ? std::max(1, 100 * fabric.spec->class_of(own.priority).weight / weights) : 1;
    given += own.percent;
    if (own.percent > largest->percent) largest = &own;
  }
  if (given > 0) largest->percent += 100 - given;
}

void check_dscps(const Fabric& fabric) {
  const auto fail = [&](const std::string& cause, const char* remedy) {
    throw base::InputError(fabric.settings->where,
                           fmt::format("config.fabrics.{}.dscp: {}", fabric.name, cause), remedy);
  };
  std::map<int, int> owners;
  for (const TrafficClass& own : fabric.classes) {
    const auto [first, is_new] = owners.emplace(own.dscp, own.priority);
    if (!is_new)
      fail(fmt::format("priorities {} and {} both have DSCP {}", first->second, own.priority, own.dscp),
           "Give each its own, 'cnp_dscp' included.");
  }
  for (const auto& entry : fabric.settings->dscps) {
    const bool used = std::ranges::any_of(fabric.classes, [&](const TrafficClass& own) {
      return own.priority == entry.first && own.use == Use::data;
    });
    if (!used)
      fail(fmt::format("no job or tenant has priority {}", entry.first),
           "Remove it, or add it to the fabric's 'pfc.priorities'.");
  }
}

void add_classes(const Intent& intent, Fabric& fabric, const std::vector<int>& lossless) {
  const description::Fabric& spec = *fabric.spec;
  const std::vector<int> used = topology::used_priorities(*intent.description, spec);
  std::set<int> data(used.begin(), used.end());
  data.insert(lossless.begin(), lossless.end());
  for (const tenancy::Member& member : intent.policy.members)
    data.insert(member.spec->priority.value_or(description::roce_priority));
  if (data.empty()) data.insert(description::roce_priority);

  int cnp = -1;
  if (!fabric.infiniband && std::holds_alternative<description::Dcqcn>(spec.congestion_control)) {
    // 6 is what NVIDIA's NICs send them in.
    for (const int priority : {1, 2, 3, 4, 5, 7, 6}) cnp = data.contains(priority) ? cnp : priority;
  }
  for (int priority = 0; priority < priorities; ++priority) {
    if (data.contains(priority)) {
      fabric.classes.push_back({priority, dscp_of(fabric, priority), Use::data,
                                fabric.infiniband || std::ranges::count(lossless, priority) > 0,
                                spec.class_of(priority).strict});
    } else if (priority == cnp) {
      fabric.classes.push_back({priority, fabric.settings->cnp_dscp, Use::cnp, false, true});
    } else if (priority == 0) {
      fabric.classes.emplace_back();
    }
  }
  share_out(fabric);
  check_dscps(fabric);
}

/// A server's jobs send in its tenant's class. Without one: in RoCE's usual class, or else the lowest that is
/// used.
void choose_priorities(Intent& intent, const Fabric& fabric) {
  int usual = -1;
  for (const TrafficClass& own : fabric.classes) {
    if (own.use == Use::data && (usual < 0 || own.priority == description::roce_priority))
      usual = own.priority;
  }
  for (Host& host : intent.hosts) {
    for (Nic& nic : host.nics) {
      if (&intent.fabrics[nic.fabric] != &fabric) continue;
      nic.priority =
          host.member == none ? usual : intent.policy.members[host.member].spec->priority.value_or(usual);
    }
  }
}

/// A NIC takes the largest RDMA MTU that fits its interface's, and headroom is reckoned for packets of that
/// size. So the interface's is no larger than it must be.
void choose_mtus(Fabric& fabric) {
  constexpr int headers = 104;  // NVIDIA's advice is 4,200 for RoCE's 4,096.
  constexpr int ethernet = 1500;
  constexpr int tunnel = 50;  // VXLAN over IPv4.
  constexpr int tcp_ip = 52;  // With timestamps.
  const bool tcp = fabric.spec->transport == description::Transport::tcp;
  fabric.host_mtu = std::max(ethernet, static_cast<int>(fabric.spec->mtu) + (tcp ? tcp_ip : headers));
  fabric.switch_mtu = fabric.host_mtu + tunnel;
}

/// The longest round trip within a site, and that of the whole fabric.
std::pair<base::Time, base::Time> round_trips(const Fabric& fabric) {
  base::Time within{};
  base::Time whole{};
  topology::visit_long_paths(
      *fabric.graph, cluster::Routes(*fabric.graph), [&](const std::vector<cluster::PortId>& path) {
        const base::Time time = topology::idle_round_trip(*fabric.spec, *fabric.graph, path);
        whole = std::max(whole, time);
        if (!topology::crosses_gateway(*fabric.graph, path)) within = std::max(within, time);
      });
  return {within == base::Time{} ? whole : within, whole};
}

void add_buffers(Fabric& fabric, std::size_t lossless) {
  const description::Fabric& spec = *fabric.spec;
  const cluster::Fabric& graph = *fabric.graph;
  const auto [within, whole] = topology::marks_by_round_trip(spec, lossless > 0)
                                   ? round_trips(fabric)
                                   : std::pair<base::Time, base::Time>{};
  for (Switch& box : fabric.switches) {
    const topology::BufferLayout layout = topology::lay_out_buffer(spec, graph, box.node, lossless);
    const bool gateway = graph.switch_at(box.node).role == cluster::Role::gateway;
    box.shared_buffer = layout.shared;
    box.reserve = layout.reserve;
    for (SwitchPort& port : box.ports) {
      port.headroom = layout.headroom[port.id - graph.port_ids(box.node).first];
      port.alpha = alpha_at(spec.pfc, port.speed);
      if (spec.ecn.enabled)
        port.marking = topology::marking_for(spec, port.speed, gateway ? whole : within, lossless > 0);
    }
  }
}

}  // namespace

void add_qos(Intent& intent, Fabric& fabric) {
  const std::vector<int> lossless = topology::lossless_priorities(*intent.description, *fabric.spec);
  add_classes(intent, fabric, lossless);
  choose_priorities(intent, fabric);
  choose_mtus(fabric);
  if (fabric.routed) add_buffers(fabric, lossless.size());
}

}  // namespace closwright::config
