#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/cli/huawei/huawei.hpp"

namespace closwright::config::cli::huawei {
namespace {

constexpr std::int64_t most_kibibytes = 30'720;

std::int64_t headroom_of(const Device& device, const SwitchPort& port) {
  return device.fit("a headroom in KiB", std::max<std::int64_t>(kibibytes(port.headroom), 16), 16,
                    most_kibibytes);
}

/// Both timers count one step, the first up to 15 and the second up to 31.
base::Time watchdog_step(const description::Watchdog& watchdog) {
  for (const int step : {10, 100, 500}) {
    const std::chrono::milliseconds time(step);
    if (watchdog.detection <= 15 * time && watchdog.restoration <= 31 * time) return time;
  }
  return std::chrono::seconds(1);
}

void add_pfc(Device& device) {
  // A profile has priority 3 unless told otherwise, and takes three more.
  const bool has_third = std::ranges::count(device.lossless, 3) > 0;
  if (device.lossless.size() > (has_third ? 4U : 3U))
    device.cannot("PFC for more than three priorities besides 3",
                  "The switch will refuse the rest. Use fewer.");
  if (!device.pfc.xoff) {
    device.cannot(
        "`pfc.alpha` and `pfc.resume_offset`",
        "The switch keeps its own dynamic threshold. Give `pfc.xoff` and `pfc.xon`, which it can take.");
  }
  std::int64_t pool = 0;
  std::set<std::int64_t> sizes;
  for (const SwitchPort& port : device.self.ports) {
    pool += headroom_of(device, port) * std::ssize(device.lossless);
    sizes.insert(headroom_of(device, port));
  }
  if (sizes.size() > 31)
    device.cannot("more than 31 sizes of headroom", "The switch will refuse the rest. Set `pfc.headroom`.");
  device.config.add(fmt::format("qos buffer headroom-pool size {} kbytes slot 1",
                                device.fit("a headroom pool in KiB", pool, 16, most_kibibytes)));
  device.config.add("dcb pfc dscp-mapping enable slot 1");

  const description::Watchdog& watchdog = device.pfc.watchdog;
  const base::Time step = watchdog_step(watchdog);
  if (watchdog.enabled) {
    device.config.add(
        fmt::format("dcb pfc deadlock-detect interval {}", step / std::chrono::milliseconds(1)));
    device.cannot("a watchdog that drops", "While it recovers, the queue ignores pauses.",
                  base::Severity::note);
  } else {
    device.cannot("PFC without a watchdog", "Deadlock detection is always on, at 100 ms.",
                  base::Severity::note);
  }
  Block& profile = device.config.add("dcb pfc ROCE");
  if (!has_third) profile.add("undo priority 3");
  for (const int priority : device.lossless) {
    profile.add(fmt::format("priority {}", priority));
    if (!watchdog.enabled) continue;
    profile.add(fmt::format("priority {} deadlock-detect time {}", priority,
                            device.steps("a watchdog detection time", watchdog.detection, step, 1, 15)));
    profile.add(fmt::format("priority {} deadlock-recovery time {}", priority,
                            device.steps("a watchdog restoration time", watchdog.restoration, step, 0, 31)));
  }
}

void add_balancing(Device& device) {
  using description::LoadBalancing;
  const description::Fabric& spec = *device.fabric.spec;
  if (spec.load_balancing == LoadBalancing::flowlet) {
    constexpr base::Time unit = std::chrono::nanoseconds(1024);
    const std::int64_t gap = device.fit("a flowlet gap in units of 1,024 ns",
                                        base::divide_up(spec.flowlet_gap.count(), unit.count()), 16, 32'000);
    device.config.add("load-balance ecmp").add(fmt::format("ecmp mode eligible flowlet-gap-time {}", gap));
  } else if (spec.load_balancing == LoadBalancing::adaptive || spec.load_balancing == LoadBalancing::spray) {
    device.config.add("load-balance ecmp").add("ecmp mode spray");
    if (spec.load_balancing == LoadBalancing::spray)
      device.cannot("an even spray", "Each packet takes the least loaded link.", base::Severity::note);
  } else {
    device.hash_only();
  }
}

}  // namespace

void add_qos(Device& device) {
  add_balancing(device);
  Block& domain = device.config.add("diffserv domain ROCE");
  for (int dscp = 0; dscp < 64; ++dscp)
    domain.add(fmt::format("ip-dscp-inbound {} phb {} green", dscp, queue_name(device.priority_of(dscp))));
  for (const Profile& profile : device.profiles) {
    if (!profile.marking) continue;
    device.config.add("drop-profile " + profile.name)
        .add(fmt::format("ecn buffer-size low-limit {} high-limit {} discard-percentage {}",
                         profile.marking->kmin, profile.marking->kmax, device.percent(*profile.marking)));
  }
  if (!device.lossless.empty() && !device.self.ports.empty()) add_pfc(device);
}

void add_port_qos(const Device& device, std::size_t port, Block& interface) {
  const Profile& profile = device.profiles[device.profile_of[port]];
  interface.add("trust upstream ROCE");
  interface.add("trust dscp");
  // A queue is strict unless told otherwise.
  for (const TrafficClass& each : device.fabric.classes) {
    if (each.strict) continue;
    interface.add(fmt::format("qos drr {}", each.priority));
    interface.add(fmt::format("qos queue {} drr weight {}", each.priority,
                              device.fit("a share", each.percent, 1, 100)));
  }
  for (const int priority : device.data) {
    if (!profile.marking) break;
    interface.add(fmt::format("qos queue {} wred {}", priority, profile.name));
    interface.add(fmt::format("qos queue {} ecn", priority));
  }
  if (!device.lossless.empty()) interface.add("dcb pfc enable ROCE mode manual");
  for (const int priority : device.lossless) {
    interface.add(fmt::format("dcb pfc buffer {} hdrm {} kbytes", priority,
                              headroom_of(device, device.self.ports[port])));
    if (device.self.reserve > 0) {
      interface.add(fmt::format("dcb pfc buffer {} guaranteed {} bytes", priority,
                                device.fit("`pfc.reserve` in bytes", device.self.reserve, 640, 25'600)));
    }
    if (!device.pfc.xoff) continue;
    const std::int64_t xoff = device.fit("`pfc.xoff` in KiB", kibibytes(*device.pfc.xoff), 2, most_kibibytes);
    interface.add(
        fmt::format("dcb pfc buffer {} xoff static {} kbytes xon offset {} kbytes", priority, xoff,
                    device.fit("a resume offset in KiB", kibibytes(device.resume_offset()), 1, xoff - 1)));
  }
}

}  // namespace closwright::config::cli::huawei
