#include "config/frr/frr.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/linux.hpp"

namespace closwright::config::frr {
namespace {

constexpr std::string_view unit = R"(# Written by closwright.
[Unit]
Description=Ports, filters and tunnels of the fabric
Before=frr.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/etc/closwright/switch.sh
Restart=on-failure
RestartSec=5

[Install]
RequiredBy=frr.service
)";

std::vector<std::string> port_names(const Fabric& /*fabric*/, const Switch& box) {
  std::vector<std::string> names;
  names.reserve(box.ports.size());
  for (const SwitchPort& port : box.ports) {
    if (is_interface_name(port.given)) {
      names.push_back(port.given);
    } else {
      names.push_back(port.split > 1 ? fmt::format("swp{}s{}", port.number, port.part)
                                     : fmt::format("swp{}", port.number));
    }
  }
  return names;
}

void report_limits(const Fabric& fabric, Output& output) {
  using description::LoadBalancing;
  const std::string elsewhere =
      "Set it with the tools of the switch's driver, or use a dialect such as cumulus.";
  const auto any_port = [&](const auto& has) {
    return std::ranges::any_of(fabric.switches,
                               [&](const Switch& box) { return std::ranges::any_of(box.ports, has); });
  };
  if (std::ranges::any_of(fabric.classes, &TrafficClass::lossless))
    output.cannot("PFC, its watchdog, or buffers and headroom", fabric.name, elsewhere);
  if (any_port([](const SwitchPort& port) { return port.marking.has_value(); }))
    output.cannot("ECN marking", fabric.name, elsewhere);
  if (fabric.classes.size() > 1) output.cannot("queues by DSCP, or their shares", fabric.name, elsewhere);
  if (any_port([](const SwitchPort& port) { return port.macsec; })) {
    output.cannot(
        "MACsec", fabric.name,
        "Links between sites are not encrypted. Set MACsec up with wpa_supplicant, or use another dialect.");
  }
  if (any_port([](const SwitchPort& port) { return port.split > 1; })) {
    output.cannot("the breakout of ports", fabric.name,
                  "Split them with 'devlink port split' before switch.sh runs.", base::Severity::note);
  }
  const LoadBalancing balancing = fabric.spec->load_balancing;
  if (balancing != LoadBalancing::ecmp && balancing != LoadBalancing::reps) {
    output.cannot(fmt::format("the load balancing '{}'", name_of(balancing)), fabric.name,
                  "ECMP by addresses and ports is written. Simulate with 'load_balancing: ecmp'.");
  }
  if (fabric.paths > most_paths) {
    output.cannot(fmt::format("more than {} equal paths", most_paths), fabric.name,
                  "The other links carry nothing. Use fewer and faster ones.");
  }
  if (fabric.overlay) {
    output.report(
        {"frr-version",
         base::Severity::note,
         "VRFs share one VXLAN device, which FRR 8 does not know. They have never carried packets in a test.",
         {fabric.name},
         "Run FRR 9 or later, and try them on two leaves first."});
  }
}

void write(const Intent& /*intent*/, std::span<const Fabric* const> fabrics, Output& output) {
  for (const Fabric* fabric : fabrics) {
    report_limits(*fabric, output);
    for (const Switch& box : fabric->switches) {
      const Device device{*fabric, box, port_names(*fabric, box)};
      if (std::ranges::any_of(box.ports, [](const SwitchPort& port) {
            return !port.given.empty() && !is_interface_name(port.given);
          })) {
        output.cannot("a port's name that Linux does not allow, or that is a number", box.name,
                      "It is written as swpN. Give names of at most 15 characters, without slashes.");
      }
      output.files.push_back({box.name + "/frr.conf", box.name, routing(device, output.base_of(box.name))});
      output.files.push_back({box.name + "/switch.sh", box.name, script(device), true});
      output.files.push_back({box.name + "/closwright-switch.service", box.name, std::string(unit)});
      if (!box.filters.empty())
        output.files.push_back({box.name + "/tenants.nft", box.name, filters(device)});
    }
  }
}

}  // namespace

Target target() {
  return {.name = "frr",
          .checked_by = "FRR 8.4",
          .suits = is_routed,
          .write = write,
          .apply =
              "Copy the switch's files to /etc/closwright, run switch.sh, copy frr.conf to /etc/frr, and run "
              "'systemctl reload frr'.",
          .port_names = port_names};
}

}  // namespace closwright::config::frr
