#pragma once

#include <vector>

#include "packet/host.hpp"
#include "packet/inbox.hpp"
#include "packet/recorder.hpp"
#include "packet/switch.hpp"

namespace closwright::packet {

/// The units of one thread.
template <class Control>
class alignas(64) Worker {
 public:
  Worker(Transport<Control>& transport, TelemetryStore& telemetry, std::size_t index)
      : space{.outbox = Outbox(transport.setup.window, transport.setup.longest_flight,
                               transport.setup.units.workers.size()),
              .telemetry = telemetry,
              .message_times = std::vector<base::Distribution>(transport.setup.program.jobs.size())},
        index_(index),
        window_(transport.setup.window),
        inbox_(unit_count(transport.setup, index), window_),
        alarms_(unit_count(transport.setup, index)) {
    const Partition::Share& share = transport.setup.units.workers[index];
    hosts.reserve(share.domains.size());
    switches.reserve(share.switches.size());
    for (const std::uint32_t domain : share.domains) hosts.emplace_back(transport, domain);
    for (const cluster::NodeId node : share.switches) switches.emplace_back(transport.setup, node);
  }

  Workspace space;
  std::vector<Host<Control>> hosts;
  std::vector<Switch> switches;
  Recorder recorder;
  workload::Counters totals;

  /// The earliest time at which it has anything to do.
  [[nodiscard]] Time next_due() const { return next_due_; }

  /// Only between windows.
  void launch(std::uint32_t unit, TransferId transfer, Time at) {
    hosts[unit].launch(transfer, at);
    if (at < alarms_.time_of(unit)) alarms_.set(unit, at);
    next_due_ = std::min(next_due_, at);
  }

  /// Only between windows.
  void set_speed(Address port, base::Rate speed) {
    if (port.unit < hosts.size()) {
      hosts[port.unit].set_speed(port.port, speed);
    } else {
      switches[port.unit - hosts.size()].set_speed(port.port, speed);
    }
  }

  void run_window(std::int64_t window, std::int64_t first_window, std::span<Outbox* const> outboxes) {
    space.begin = window_ * window;
    space.end = space.begin + window_;
    space.outbox.open_window(window);
    for (; alarms_.time() < space.end; alarms_.set(alarms_.index(), never)) inbox_.wake(alarms_.index());
    for (const std::uint32_t unit : busy_) inbox_.wake(unit);
    busy_.clear();
    bins_.clear();
    for (Outbox* outbox : outboxes) bins_.push_back(&outbox->bin(window, index_));
    inbox_.gather(bins_);

    const Time next_end = space.end + window_;
    const std::size_t host_count = hosts.size();
    inbox_.deliver([&](std::uint32_t unit, std::span<const Packet> arrivals) {
      const Time due = unit < host_count ? hosts[unit].advance(arrivals, space)
                                         : switches[unit - host_count].advance(arrivals, space);
      if (due < next_end) {
        busy_.push_back(unit);
      } else if (due != alarms_.time_of(unit)) {
        alarms_.set(unit, due);
      }
    });

    next_due_ = busy_.empty() ? std::min(alarms_.time(), space.outbox.next_due()) : space.end;
    recorder.record(window - first_window, space.counters);
    totals.add(std::exchange(space.counters, {}));
  }

 private:
  static std::size_t unit_count(const Setup& setup, std::size_t index) {
    return setup.units.workers[index].domains.size() + setup.units.workers[index].switches.size();
  }

  std::size_t index_;
  Time window_;
  Time next_due_ = never;
  Inbox inbox_;
  Earliest alarms_;                  ///< Of units that sleep through the next window.
  std::vector<std::uint32_t> busy_;  ///< Those that do not.
  std::vector<Bin*> bins_;
};

}  // namespace closwright::packet
