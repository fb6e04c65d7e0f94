#include "monitor/collect/infiniband.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/observed/counters.hpp"
#include "formats/observed/links/readers.hpp"
#include "monitor/agent/rules.hpp"
#include "monitor/program.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

using formats::Wiring;
using namespace std::chrono_literals;

constexpr Millis sweep_every = 60'000;

struct Rule {
  std::string_view name;
  Metric metric = Metric::tx_bytes;
  unsigned bits = 0;  ///< In PortCounters. The extended ones have 64.
};

constexpr auto rules = std::to_array<Rule>({
    {"PortXmitData", Metric::tx_bytes, 32},
    {"PortRcvData", Metric::rx_bytes, 32},
    {"PortXmitPkts", Metric::tx_packets, 32},
    {"PortRcvPkts", Metric::rx_packets, 32},
    {"PortXmitWait", Metric::paused_us, 32},
    {"PortXmitDiscards", Metric::tx_discards, 16},
    {"PortRcvErrors", Metric::rx_errors, 16},
    {"SymbolErrorCounter", Metric::rx_errors, 16},
    {"LinkDownedCounter", Metric::link_downs, 8},
});

formats::Observation observe(const formats::Reader& reader, const Invocation& invocation) {
  const std::string text = run_program(invocation);
  std::vector<formats::Line> lines;
  for (const std::string_view line : base::split(text, '\n'))
    lines.push_back({line, static_cast<int>(lines.size()) + 1});
  const formats::Capture capture{invocation.words.front(), "", "", lines};
  formats::Observation seen;
  reader.read(capture, seen);
  return seen;
}

struct Switch {
  struct Port {
    bool up = false;
    double gbps = 0;
    int lanes = 0;
    std::optional<std::uint64_t> downs;
  };

  std::string name;
  int lid = 0;                ///< 0 if the last sweep did not reach it.
  std::map<int, Port> ports;  ///< All that ever had a link.
  bool extended = true;       ///< Whether it may have extended counters.
  bool extended_worked = false;
};

class Subnet {
 public:
  explicit Subnet(Log log) : log_(std::move(log)) {}

  void operator()(Tally& tally, const std::stop_token& stop) {
    if (now() - swept_ >= sweep_every) sweep(stop);
    std::vector<std::string> silent;
    std::string cause;
    for (auto& [guid, box] : switches_) {
      try {
        if (box.lid != 0 && !stop.stop_requested()) read(box, tally, stop);
      } catch (const std::runtime_error& error) {
        silent.push_back(base::quote(box.name));
        cause = error.what();
      }
    }
    if (!silent.empty())
      throw std::runtime_error("perfquery did not read " + base::join(silent, "and", 5) + ": " + cause);
  }

 private:
  void sweep(const std::stop_token& stop) {
    formats::Observation seen;
    try {
      seen = observe(formats::links::ibnetdiscover(), {{"ibnetdiscover"}, 2min, {}, true, stop});
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("ibnetdiscover: {}. It must be in PATH, and may need root.", error.what()));
    }
    const Wiring& wiring = *seen.as<Wiring>();
    std::map<std::string, int> uses;
    for (const Wiring::Device& device : wiring.devices) ++uses[device.name];
    for (auto& [guid, box] : switches_) {
      box.lid = 0;
      box.extended = true;
      for (auto& [number, port] : box.ports) port.up = false;
    }
    bool reached = false;
    for (const Wiring::Link& link : wiring.links) {
      for (const Wiring::End* end : {&link.a, &link.b}) {
        const Wiring::Device& device = wiring.devices.at(end->device);
        if (device.kind != Wiring::Kind::network_switch || end->lid == 0) continue;
        reached = true;
        Switch& box = switches_[device.guid];
        const bool named = !device.name.empty() && uses[device.name] == 1;
        box.name = named ? base::printable(device.name) : fmt::format("0x{:016x}", device.guid);
        box.lid = end->lid;
        Switch::Port& port = box.ports[end->number];
        port = {true, link.speed ? static_cast<double>(link.speed->bits_per_second) / 1e9 : 0, link.width,
                port.downs};
      }
    }
    if (!reached) throw std::runtime_error("no switch has a LID. See that a subnet manager runs.");
    swept_ = now();
  }

  static formats::Counters query(const Switch& box, bool extended, const std::stop_token& stop) {
    std::string list;
    for (const auto& [number, port] : box.ports) list += (list.empty() ? "" : ",") + std::to_string(number);
    Invocation invocation{{"perfquery", std::to_string(box.lid), list}, 10s, {}, true, stop};
    if (extended) invocation.words.emplace_back("--extended");
    return *observe(formats::links::perfquery(), invocation).as<formats::Counters>();
  }

  /// Older switches have no extended counters, or only those of data and packets.
  void read(Switch& box, Tally& tally, const std::stop_token& stop) {
    std::array<bool, rules.size()> done{};
    try {
      if (box.extended) take(box, query(box, true, stop), true, done, tally);
      box.extended_worked = box.extended_worked || box.extended;
    } catch (const std::runtime_error&) {
      if (box.extended_worked) throw;
      box.extended = false;
    }
    if (std::ranges::count(done, false) > 0) take(box, query(box, false, stop), false, done, tally);
    const Millis at = now();
    for (const auto& [number, port] : box.ports) {
      const Place place{box.name, std::to_string(number)};
      tally.level({place, Metric::up, ""}, at, port.up ? 1 : 0);
      if (port.up && port.gbps > 0) tally.level({place, Metric::speed_gbps, ""}, at, port.gbps);
    }
  }

  void take(Switch& box, const formats::Counters& counters, bool extended,
            std::array<bool, rules.size()>& done, Tally& tally) {
    const Millis at = now();
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (done.at(i)) continue;
      const Rule& rule = rules.at(i);
      for (const formats::Counters::Port& seen : counters.ports) {
        const formats::Counters::Counter* counter = seen.find(rule.name);
        if (counter == nullptr || !counter->available || !box.ports.contains(seen.number)) continue;
        done.at(i) = true;
        Switch::Port& port = box.ports[seen.number];
        const bool ticks = rule.metric == Metric::paused_us;
        if (ticks && port.gbps == 0) continue;
        const double unit = ticks ? wait_tick_us(port.gbps, port.lanes) : std::max(1, counter->unit_bytes);
        const Tally::Key key{{box.name, std::to_string(seen.number)},
                             rule.metric,
                             fmt::format("{}{}", rule.name, extended ? "+" : "")};
        if (tally.count(key, at, counter->value, unit, extended ? 64 : rule.bits)) {
          log_(fmt::format("{} port {}: {} is saturated, and is left out until 'perfquery -R' resets it.",
                           box.name, seen.number, rule.name));
        }
        if (rule.metric == Metric::link_downs &&
            std::exchange(port.downs, counter->value).value_or(counter->value) != counter->value)
          swept_ = 0;
      }
    }
  }

  Log log_;
  std::map<std::uint64_t, Switch> switches_;  ///< By GUID.
  Millis swept_ = 0;
};

}  // namespace

void collect_infiniband(Collector& collector, const Log& log) { collector.start("InfiniBand", Subnet(log)); }

}  // namespace closwright::monitor
