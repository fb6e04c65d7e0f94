#include <fmt/core.h>

#include "config/cli/h3c/h3c.hpp"

namespace closwright::config::cli::h3c {
namespace {

/// Comware counts buffers in the chip's cells. This is Tomahawk 4's and 5's, from facebook/fboss.
constexpr base::Bytes cell = 254;

std::int64_t cells(base::Bytes bytes) { return base::divide_up(bytes, cell); }

void check_cell(const Device& device) {
  const std::string& model = device.self.model->model;
  if (model == "h3c-s9825" || model == "h3c-s9827" || model == "tomahawk4" || model.starts_with("tomahawk5"))
    return;
  device.cannot(
      "buffer sizes in bytes",
      fmt::format("They are written in cells of {} bytes. Scale them if this model's are of another size.",
                  cell));
}

void add_watchdog(Device& device) {
  const description::Watchdog& watchdog = device.pfc.watchdog;
  constexpr std::int64_t most = 15;
  constexpr std::chrono::milliseconds fine(10);
  const bool short_times = watchdog.detection <= most * fine && watchdog.restoration <= most * fine;
  const base::Time step = short_times ? fine : 10 * fine;
  Block& config = device.config;
  config.add(fmt::format("priority-flow-control deadlock precision {}", short_times ? "high" : "normal"));
  for (const int priority : device.lossless) {
    config.add(fmt::format("priority-flow-control deadlock cos {} interval {}", priority,
                           device.steps("a watchdog detection time", watchdog.detection, step, 1, most)));
    config.add(fmt::format("priority-flow-control deadlock auto-recover cos {} delay {}", priority,
                           device.steps("a watchdog restoration time", watchdog.restoration, step, 1, most)));
  }
  config.add("priority-flow-control deadlock auto-recover action discard");
}

void add_buffers(Device& device) {
  std::int64_t pool = 0;
  for (const SwitchPort& port : device.self.ports) pool += cells(port.headroom) * std::ssize(device.lossless);
  device.config.add(fmt::format("priority-flow-control poolid 0 headroom {}", pool));
  // So that the pause comes before the egress queue drops.
  for (const int priority : device.lossless)
    device.config.add(fmt::format("buffer egress cell queue {} shared ratio 100", priority));
  device.config.add("buffer apply");
}

void add_table(Device& device, const std::string& name, const description::Marking& marking) {
  Block& table = device.config.add("qos wred queue table " + name);
  for (const int priority : device.data) {
    for (int level = 0; level < 3; ++level) {
      table.add(fmt::format("queue {} drop-level {} low-limit {} high-limit {} discard-probability {}",
                            priority, level, cells(marking.kmin), cells(marking.kmax),
                            device.percent(marking)));
    }
    table.add(fmt::format("queue {} weighting-constant 0", priority));
    table.add(fmt::format("queue {} ecn", priority));
  }
}

/// The share of the buffer that one queue alone comes to hold, in whole percent, stands for its alpha.
std::string threshold_of(const Device& device, const SwitchPort& port) {
  if (device.pfc.xoff) return fmt::format("static {}", cells(*device.pfc.xoff));
  const double alpha = device.power_of_two(port.alpha);
  return fmt::format("dynamic {}", static_cast<int>(100 * alpha / (1 + alpha)));
}

}  // namespace

void add_qos(Device& device) {
  device.hash_only();
  if (!device.lossless.empty() || device.fabric.spec->ecn.enabled) check_cell(device);
  if (!device.lossless.empty() && !device.self.ports.empty()) {
    add_buffers(device);
    if (device.pfc.watchdog.enabled) add_watchdog(device);
  }
  Block& priorities = device.config.add("qos map-table dscp-dot1p");
  for (int dscp = 0; dscp < 64; ++dscp)
    priorities.add(fmt::format("import {} export {}", dscp, device.priority_of(dscp)));
  Block& queues = device.config.add("qos map-table dot1p-lp");
  for (int priority = 0; priority < 8; ++priority) queues.add(fmt::format("import {0} export {0}", priority));
  for (const Profile& profile : device.profiles) {
    if (profile.marking) add_table(device, profile.name, *profile.marking);
  }
}

void add_port_qos(const Device& device, std::size_t port, Block& interface) {
  interface.add("qos trust dscp");
  interface.add("qos wfq byte-count");
  for (const TrafficClass& each : device.fabric.classes) {
    interface.add(each.strict ? fmt::format("qos wfq {} group sp", queue_name(each.priority))
                              : fmt::format("qos wfq {} group 1 byte-count {}", queue_name(each.priority),
                                            device.fit("a share", each.percent, 1, 100)));
  }
  if (const Profile& profile = device.profiles[device.profile_of[port]]; profile.marking)
    interface.add("qos wred apply " + profile.name);
  if (device.lossless.empty()) return;

  std::string list;
  for (const int priority : device.lossless) list += fmt::format("{}{}", list.empty() ? "" : ",", priority);
  interface.add("priority-flow-control enable");
  interface.add("priority-flow-control no-drop dot1p " + list);
  for (const int priority : device.lossless) {
    const std::string start = fmt::format("priority-flow-control dot1p {}", priority);
    interface.add(fmt::format("{} headroom {}", start, cells(device.self.ports[port].headroom)));
    if (device.self.reserve > 0)
      interface.add(fmt::format("{} reserved-buffer {}", start, cells(device.self.reserve)));
    interface.add(fmt::format("{} ingress-buffer {}", start, threshold_of(device, device.self.ports[port])));
    interface.add(fmt::format("{} ingress-threshold-offset {}", start, cells(device.resume_offset())));
  }
  if (device.pfc.watchdog.enabled) interface.add("priority-flow-control deadlock enable");
}

}  // namespace closwright::config::cli::h3c
