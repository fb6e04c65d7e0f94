#include "importer/ns3/fabric.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/quantity.hpp"

namespace closwright::importer::ns3 {

constexpr std::int64_t largest_count = std::numeric_limits<std::uint32_t>::max();

std::string map_acks(Settings& settings, const Network& network, base::Bytes first_packet, Gaps& gaps) {
  const std::int64_t interval = settings.integer("L2_ACK_INTERVAL", 0, 0, largest_count);
  if (interval == 0 || interval > first_packet) {
    gaps.warn(
        fmt::format("{}: with L2_ACK_INTERVAL {}, {}. Here every packet is acknowledged.",
                    settings.where("L2_ACK_INTERVAL").text(), interval,
                    interval == 0
                        ? "no flow of ns-3 ever ends"
                        : "ns-3 acknowledges a flow's first bytes only at ends of L2_CHUNK_SIZE blocks"),
        {"L2_ACK_INTERVAL", "L2_CHUNK_SIZE"}, "Set it to 1 in ns-3 to compare.");
    settings.find("L2_CHUNK_SIZE");
  }
  if (settings.flag("L2_BACK_TO_ZERO", false)) {
    gaps.warn(settings.where("L2_BACK_TO_ZERO").text() +
                  ": L2_BACK_TO_ZERO is not modelled. ns-3 then acknowledges and resends whole blocks of "
                  "L2_CHUNK_SIZE; here a sender goes back to the gap.",
              {"L2_BACK_TO_ZERO", "L2_CHUNK_SIZE"}, "Set it to 0 in ns-3 to compare.");
    settings.find("L2_CHUNK_SIZE");
  }
  if (network.lossy) {
    gaps.warn(
        "Links lose packets, and not the same ones as in ns-3. As there, no timer resends them, so a flow "
        "that "
        "loses its last packet never ends.",
        {"ERROR_RATE_PER_LINK"}, "Set 'acks.timeout' for flows that always end.");
  }
  return fmt::format("    acks: {{every: 1, nak_interval: 500us, timeout: never, ignore_pause: {}}}\n",
                     settings.flag("ACK_HIGH_PRIO", false));
}

void report_link_down(Settings& settings, Gaps& gaps) {
  const formats::Ns3Setting* setting = settings.find("LINK_DOWN");
  if (setting == nullptr) return;
  const auto value = [&](std::size_t index) {
    return settings.parse(*setting, index,
                          [](const auto& text) { return base::parse_integer(text, 0, largest_count); });
  };
  if (value(0) == 0) return;
  gaps.warn(
      fmt::format("{}: LINK_DOWN is not modelled. The link between nodes {} and {} stays up after {}.",
                  settings.where("LINK_DOWN").text(), value(1), value(2),
                  base::exact(base::Time{std::chrono::seconds{2} + std::chrono::microseconds{value(0)}})),
      {"LINK_DOWN"}, "Delete that cable from the list to see the fabric without it.");
}

std::string map_switch(Settings& settings, const Network& network, Gaps& gaps) {
  constexpr std::int64_t wraps_at = 4096;
  const std::int64_t mebibytes = settings.integer("BUFFER_SIZE", 16, 1, 1 << 20);
  if (mebibytes >= wraps_at) {
    gaps.warn(settings.where("BUFFER_SIZE").text() +
                  ": this BUFFER_SIZE overflows 32 bits in ns-3. It is kept in full.",
              {"BUFFER_SIZE"}, "Stay below 4096 to compare.");
  }
  const std::set<base::Rate>& speeds =
      network.switch_speeds.empty() ? network.host_speeds : network.switch_speeds;
  return fmt::format("    switch: {{ports: {}, speed: {}, buffer: {}MiB, latency: 0ns}}\n",
                     network.switch_ports, base::exact(*speeds.rbegin()), mebibytes);
}

}  // namespace closwright::importer::ns3
