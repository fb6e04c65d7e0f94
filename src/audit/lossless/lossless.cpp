#include "audit/lossless/lossless.hpp"

#include <algorithm>
#include <set>

#include "audit/lossless/site.hpp"
#include "audit/lossless/variables.hpp"

namespace closwright::audit {
namespace {

using lossless::Box;
using lossless::Server;

bool tells_pfc(const Box& box) {
  return std::ranges::any_of(box.ports,
                             [&](const Box::Port& port) { return box.of(port).classes[0].pfc.known(); });
}

void count_devices(const lossless::Site& site, Report& report) {
  Check switches{.what = "QoS settings of switches",
                 .why = "No config with their ports' QoS was given. FRR's holds none."};
  Check servers{.what = "QoS settings of servers", .why = "Collect 'mlnx_qos -i INTERFACE' on them."};
  std::map<std::string, bool> boxes;
  std::map<std::string, bool> hosts;
  for (const Box& box : site.boxes) boxes[box.name] |= tells_pfc(box);
  for (const Server& server : site.servers) {
    if (!server.nics.empty()) hosts[server.name] = true;
  }
  if (site.intent != nullptr) {
    for (const config::Fabric& fabric : site.intent->fabrics) {
      if (!fabric.routed) continue;
      for (const config::Switch& box : fabric.switches) boxes.emplace(box.name, false);
    }
    for (const config::Host& host : site.intent->hosts) {
      const auto on_roce = [&](const config::Nic& nic) {
        return site.intent->fabrics[nic.fabric].spec->transport == description::Transport::roce;
      };
      if (std::ranges::any_of(host.nics, on_roce)) hosts.emplace(host.name, false);
    }
  }
  for (const auto& [name, seen] : boxes) count(switches, seen, name);
  for (const auto& [name, seen] : hosts) count(servers, seen, name);
  add_check(report, std::move(switches));
  add_check(report, std::move(servers));
}

}  // namespace

void check_lossless(const Subject& subject, Report& report) {
  const lossless::Site site(subject);
  Tally tally;
  for (const Box& box : site.boxes)
    tally.know(box.name, box.ports.size(), box.fabric == nullptr ? "" : "switches of " + box.fabric->name);
  for (const Server& server : site.servers) tally.know(server.name, server.nics.size(), "servers");
  count_devices(site, report);
  check_definitions(site, tally);
  check_chain(site, tally, report);
  check_buffers(subject, site, tally, report);
  check_mtus(site, tally, report);
  check_gids(site, tally, report);
  check_drift(site, tally, report);
  check_variables(subject, site, tally);
  check_peers(site, tally);
  tally.report(report);
}

}  // namespace closwright::audit
