#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace closwright::monitor {

/// What is measured at a port or a GPU, whoever measures it. Stored samples hold these numbers, so new ones
/// go at the end.
enum class Metric : std::uint8_t {
  tx_bytes,
  rx_bytes,
  tx_packets,
  rx_packets,
  tx_pauses,
  rx_pauses,
  paused_us,
  pausing_us,
  ecn_marks,
  cnps_sent,
  cnps_received,
  sequence_errors,
  timeouts,
  tx_discards,
  rx_discards,
  rx_errors,
  fec_corrected,
  fec_uncorrected,
  link_downs,
  watchdog_events,
  up,
  speed_gbps,
  rx_power_dbm,
  queue_bytes,
  tx_peak_gbps,
  rx_peak_gbps,
  tx_p99_gbps,
  rx_p99_gbps,
  tx_p50_gbps,
  rx_p50_gbps,
  gpu_busy,
  gpu_clock_mhz,
  gpu_celsius
};

/// How the values of several spans make that of a longer one.
enum class Merge : std::uint8_t { sum, least, most, mean };

struct MetricInfo {
  std::string_view name;
  Merge merge = Merge::sum;  ///< A sum is a counter's increase during the span.
  std::string_view help;
};

inline constexpr std::array<MetricInfo, 33> metrics{{
    {"tx_bytes", Merge::sum, "Bytes sent."},
    {"rx_bytes", Merge::sum, "Bytes received."},
    {"tx_packets", Merge::sum, "Packets sent."},
    {"rx_packets", Merge::sum, "Packets received."},
    {"tx_pauses", Merge::sum, "Pause frames sent."},
    {"rx_pauses", Merge::sum, "Pause frames received."},
    {"paused_us", Merge::sum, "Time in which a pause or a lack of credits kept the port from sending."},
    {"pausing_us", Merge::sum, "Time for which the port kept its neighbour paused."},
    {"ecn_marks", Merge::sum, "Packets that a switch marked, or that a NIC received marked."},
    {"cnps_sent", Merge::sum, "Congestion notifications sent."},
    {"cnps_received", Merge::sum, "Congestion notifications received."},
    {"sequence_errors", Merge::sum, "Gaps in RDMA sequence numbers, seen or told of."},
    {"timeouts", Merge::sum, "RDMA acknowledgements that did not come in time."},
    {"tx_discards", Merge::sum, "Packets dropped on the way out."},
    {"rx_discards", Merge::sum, "Packets dropped on the way in."},
    {"rx_errors", Merge::sum, "Damaged packets or symbols received."},
    {"fec_corrected", Merge::sum, "Blocks or bits that FEC mended."},
    {"fec_uncorrected", Merge::sum, "Blocks that FEC could not mend."},
    {"link_downs", Merge::sum, "Times that the link went down."},
    {"watchdog_events", Merge::sum, "Times that a PFC watchdog or a pause-storm guard fired."},
    {"up", Merge::least, "1 if the link was up throughout, else 0."},
    {"speed_gbps", Merge::least, "The link's speed."},
    {"rx_power_dbm", Merge::least, "The light that the weakest lane receives."},
    {"queue_bytes", Merge::most, "The longest queue."},
    {"tx_peak_gbps", Merge::most, "The highest rate sent between two samples."},
    {"rx_peak_gbps", Merge::most, "The highest rate received between two samples."},
    {"tx_p99_gbps", Merge::most,
     "The 99th percentile of the rate sent; over several reports, their highest."},
    {"rx_p99_gbps", Merge::most,
     "The 99th percentile of the rate received; over several reports, their highest."},
    {"tx_p50_gbps", Merge::mean, "The median of the rate sent; over several reports, their mean."},
    {"rx_p50_gbps", Merge::mean, "The median of the rate received; over several reports, their mean."},
    {"gpu_busy", Merge::mean, "The share of time in which a GPU ran a kernel."},
    {"gpu_clock_mhz", Merge::mean, "A GPU's clock."},
    {"gpu_celsius", Merge::most, "A GPU's temperature."},
}};

constexpr const MetricInfo& info(Metric metric) { return metrics.at(static_cast<std::size_t>(metric)); }

constexpr std::optional<Metric> metric_named(std::string_view name) {
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (metrics.at(i).name == name) return static_cast<Metric>(i);
  }
  return {};
}

static_assert(metric_named("gpu_celsius") == Metric::gpu_celsius);

}  // namespace closwright::monitor
