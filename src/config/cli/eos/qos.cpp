#include <fmt/core.h>

#include <algorithm>

#include "config/cli/eos/eos.hpp"

namespace closwright::config::cli::eos {
namespace {

constexpr int control_queue = 7;

void check_classes(const Device& device) {
  bool strict_below = false;
  for (const TrafficClass& each : device.fabric.classes) {
    if (each.priority == control_queue && (!each.strict || each.use == TrafficClass::Use::data)) {
      device.cannot("a share or ECN for priority 7",
                    "Queue 7 is strict, and kept for control traffic. Use another priority.");
    } else if (strict_below && !each.strict) {
      device.cannot(
          "a strict class below one with a share",
          "EOS makes every queue below a shared one shared too. Give strict classes the top priorities.");
    }
    if (each.lossless && each.priority < 2) {
      device.cannot("PFC for priority 0 or 1",
                    "EOS swaps these two between traffic classes and CoS. Use a priority from 2 to 6.");
    }
    strict_below = strict_below || each.strict;
  }
}

void add_profile(Device& device, const Profile& profile) {
  Block& block = device.config.add("qos profile " + profile.name);
  block.add("qos trust dscp");
  if (!device.lossless.empty()) {
    block.add("priority-flow-control on");
    for (const int priority : device.lossless)
      block.add(fmt::format("priority-flow-control priority {} no-drop", priority));
    if (device.pfc.watchdog.enabled) block.add("priority-flow-control pause watchdog");
  }
  for (const TrafficClass& each : device.fabric.classes) {
    if (each.priority == control_queue) continue;
    Block& queue = block.add(fmt::format("uc-tx-queue {}", each.priority));
    queue.add(each.strict ? "priority strict" : "no priority");
    if (!each.strict)
      queue.add(fmt::format("bandwidth percent {}", device.fit("a share", each.percent, 1, 100)));
    if (each.use == TrafficClass::Use::data && profile.marking) {
      queue.add(
          fmt::format("random-detect ecn minimum-threshold {} bytes maximum-threshold {} bytes "
                      "max-mark-probability {} weight 0",
                      device.fit("an ECN threshold in bytes", profile.marking->kmin, 1, 256'000'000),
                      device.fit("an ECN threshold in bytes", profile.marking->kmax, 1, 256'000'000),
                      device.percent(*profile.marking)));
    }
  }
}

/// One profile holds for the whole switch, so it takes the largest headroom and the smallest alpha.
void add_buffers(Device& device) {
  const std::vector<SwitchPort>& ports = device.self.ports;
  const base::Bytes headroom = std::ranges::max_element(ports, {}, &SwitchPort::headroom)->headroom;
  const double alpha = std::ranges::min_element(ports, {}, &SwitchPort::alpha)->alpha;
  base::Bytes pool = 0;
  for (const SwitchPort& port : ports) pool += port.headroom * std::ssize(device.lossless);
  if (std::ranges::any_of(ports, [&](const SwitchPort& port) { return port.headroom != headroom; })) {
    device.cannot(
        "a headroom for each port",
        "Each port may use the switch's largest, from a pool that holds the sum of the planned ones.",
        base::Severity::note);
  }
  Block& profile = device.config.add("platform trident mmu queue profile ROCE");
  if (device.pfc.xoff) {
    device.cannot("a fixed `pfc.xoff`", "The switch keeps its own dynamic threshold. Use `pfc.alpha`.");
  } else {
    if (std::ranges::any_of(ports, [&](const SwitchPort& port) { return port.alpha != alpha; }))
      device.cannot("a PFC alpha for each port", "The switch's smallest is written.");
    const double near = device.power_of_two(alpha);
    profile.add(near < 1 ? fmt::format("ingress threshold 1/{:g}", 1 / near)
                         : fmt::format("ingress threshold {:g}", near));
    device.cannot("`pfc.resume_offset`", "The switch keeps its own.",
                  device.pfc.resume_offset ? base::Severity::warning : base::Severity::note);
  }
  profile.add(fmt::format("ingress headroom bytes {}", headroom));
  if (device.self.reserve > 0) profile.add(fmt::format("ingress reserved bytes {}", device.self.reserve));
  // The loosest, so that the pause comes before the egress queue drops.
  for (const int priority : device.lossless)
    profile.add(fmt::format("egress unicast queue {} threshold 8", priority));
  device.config.add("platform trident mmu queue profile ROCE apply");
  device.config.add(fmt::format("platform trident mmu headroom-pool limit bytes {}", pool));
}

void add_watchdog(Device& device) {
  const auto add = [&](std::string_view timer, std::string_view what, base::Time time) {
    const std::int64_t count = device.steps(what, time, std::chrono::milliseconds(10), 1, 6000);
    device.config.add(fmt::format("priority-flow-control pause watchdog default {} {}.{:02}", timer,
                                  count / 100, count % 100));
  };
  add("timeout", "a watchdog detection time", device.pfc.watchdog.detection);
  add("recovery-time", "a watchdog restoration time", device.pfc.watchdog.restoration);
  device.config.add("priority-flow-control pause watchdog action drop");
}

void add_balancing(Device& device) {
  using description::LoadBalancing;
  const LoadBalancing kind = device.fabric.spec->load_balancing;
  if (kind != LoadBalancing::flowlet && kind != LoadBalancing::adaptive) {
    device.hash_only();
    return;
  }
  device.config.add("ip hardware fib load-balance distribution dynamic");
  device.cannot(
      kind == LoadBalancing::flowlet ? "`flowlet_gap`" : "`load_balancing: adaptive`",
      "Dynamic load balancing is on, by flowlets with the switch's own gap. Tune it in the base config.");
}

}  // namespace

void add_qos(Device& device) {
  check_classes(device);
  add_balancing(device);
  for (int dscp = 0; dscp < 64; ++dscp)
    device.config.add(fmt::format("qos map dscp {} to traffic-class {}", dscp, device.priority_of(dscp)));
  if (!device.lossless.empty() && !device.self.ports.empty()) {
    add_buffers(device);
    if (device.pfc.watchdog.enabled) add_watchdog(device);
  }
  for (const Profile& profile : device.profiles) add_profile(device, profile);
}

}  // namespace closwright::config::cli::eos
