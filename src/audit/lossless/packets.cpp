#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "audit/lossless/site.hpp"

// The size of RoCE's packets, and the address that they are sent from.
namespace closwright::audit::lossless {
namespace {

/// IPv4, UDP, the base and RDMA transport headers, and the ICRC.
constexpr int roce_headers = 20 + 8 + 12 + 16 + 4;

/// The largest RDMA MTU that an interface takes. Linux leaves 96 bytes for headers (iboe_get_mtu).
int payload_of(int mtu) {
  int payload = 4096;
  while (payload > 256 && payload + 96 > mtu) payload /= 2;
  return payload;
}

int planned_packet(const config::Fabric& fabric) {
  if (fabric.spec->transport != description::Transport::roce) return fabric.host_mtu;
  return payload_of(fabric.host_mtu) + roce_headers;
}

void check_index(const Server& server, const Server::Number& index, const std::string& file,
                 const std::vector<const formats::Gid*>& gids, Tally& tally) {
  const auto usable = [](const formats::Gid* gid) {
    return gid->roce_version == 2 && !gid->gid.starts_with("fe80");
  };
  const auto chosen = std::ranges::find(gids, index.value, &formats::Gid::index);
  if (chosen != gids.end() && usable(*chosen)) return;
  const auto good =
      std::ranges::find_if(gids, [&](const formats::Gid* gid) { return usable(gid) && gid->ipv4; });
  // Unless NCCL_IB_HCA names it, a device without an address may be one that nobody uses.
  const bool sure = good != gids.end() || server.variable("NCCL_IB_HCA") != nullptr;
  const char* what = "is not in the device's table";
  if (chosen != gids.end()) what = (*chosen)->roce_version == 2 ? "is link-local" : "is RoCE v1";
  tally.add(
      {"gid-index", sure ? Severity::error : Severity::warning, "gid",
       fmt::format("NCCL_IB_GID_INDEX is {}, which {}, so no router passes its packets.", index.value, what),
       good == gids.end() ? "Give the interface an IPv4 address, or leave the device out with NCCL_IB_HCA."
                          : "Unset it: NCCL 2.21 and later find the GID of RoCE v2 and IPv4 themselves."},
      {server.name,
       gids.front()->device,
       {index.where, {file, (chosen == gids.end() ? gids.front() : *chosen)->line}}});
}

}  // namespace

void check_mtus(const Site& site, Tally& tally, Report& report) {
  Check check{.what = "MTUs of switch ports", .why = "The port's MTU, or that of the servers, is not known."};
  std::map<const config::Fabric*, int> largest;
  for (const Server& server : site.servers) {
    for (const auto& [interface, mtu] : server.mtus) {
      const config::Nic* nic = server.plan_of(interface);
      const config::Fabric* fabric = nic == nullptr ? nullptr : &site.intent->fabrics[nic->fabric];
      if (fabric == nullptr ? !mtu.rdma : fabric->spec->transport != description::Transport::roce) continue;
      const int payload = payload_of(mtu.value);
      largest[fabric] = std::max(largest[fabric], payload + roce_headers);
      if (fabric == nullptr || payload >= payload_of(fabric->host_mtu)) continue;
      tally.add({"mtu", Severity::warning, "mtu",
                 fmt::format("An MTU of {} leaves RoCE {} bytes a packet, not the planned {}.", mtu.value,
                             payload, payload_of(fabric->host_mtu)),
                 fmt::format("Set the interface's MTU to {}.", fabric->host_mtu),
                 override_of(fabric, fmt::format("mtu={}", payload))},
                {server.name, interface, {mtu.where}});
    }
  }
  for (const Box& box : site.boxes) {
    const int packet = std::max(largest[box.fabric], box.fabric == nullptr ? 0 : planned_packet(*box.fabric));
    for (const Box::Port& port : box.ports) {
      const PortQos& qos = box.of(port);
      if (port.planned == nullptr && !qos.pauses()) continue;
      count(check, packet > 0 && qos.mtu.known(), box.name);
      if (!qos.mtu.known() || qos.mtu.whole() >= packet) continue;
      tally.add({"mtu", Severity::error, "mtu",
                 fmt::format("The port's MTU is {}, and servers send packets of {} bytes, which it drops.",
                             qos.mtu.whole(), packet),
                 fmt::format("Set it to at least {}.",
                             box.fabric == nullptr ? packet : std::max(packet, box.fabric->switch_mtu))},
                box.at(qos, qos.mtu));
    }
  }
  add_check(report, std::move(check));
}

void check_gids(const Site& site, Tally& tally, Report& report) {
  Check check{.what = "GID tables of servers", .why = "Collect 'show_gids' on them."};
  std::map<int, std::vector<Spot>> by_index;
  for (const Server& server : site.servers) {
    const std::optional<Server::Number> index = server.number("NCCL_IB_GID_INDEX");
    if (index || !server.gids.empty()) count(check, !server.gids.empty(), server.name);
    for (const auto& seen : server.gids) {
      const std::string& file = seen.observation->where.file;
      std::map<std::pair<std::string, int>, std::vector<const formats::Gid*>> ports;
      for (const formats::Gid& gid : seen.content->gids) {
        if (!gid.interface.empty() && server.nccl_uses(gid.device))
          ports[{gid.device, gid.port}].push_back(&gid);
      }
      for (const auto& [port, gids] : ports) {
        const auto good =
            std::ranges::find_if(gids, [](const auto* gid) { return gid->roce_version == 2 && gid->ipv4; });
        if (index) {
          check_index(server, *index, file, gids, tally);
        } else if (good != gids.end()) {
          by_index[(*good)->index].push_back({server.name, port.first, {{file, (*good)->line}}});
        } else {
          tally.add(
              {"gid-index", server.variable("NCCL_IB_HCA") != nullptr ? Severity::warning : Severity::note,
               "gid", "The device has no GID of RoCE v2 and IPv4.",
               "Give its interface an address, or leave it out with NCCL_IB_HCA."},
              {server.name, port.first, {{file, gids.front()->line}}});
        }
      }
    }
  }
  const auto usual =
      std::ranges::max_element(by_index, {}, [](const auto& entry) { return entry.second.size(); });
  for (const auto& [index, spots] : by_index) {
    if (index == usual->first) continue;
    for (const Spot& spot : spots) {
      tally.add(
          {"gid-index", Severity::warning, "gid",
           fmt::format("The GID of RoCE v2 and IPv4 has index {}, and {} elsewhere.", index, usual->first),
           "No one NCCL_IB_GID_INDEX fits all. Leave it unset, with NCCL 2.21 or later."},
          spot);
    }
  }
  add_check(report, std::move(check));
}

}  // namespace closwright::audit::lossless
