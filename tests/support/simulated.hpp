#pragma once

#include "simulation/simulate.hpp"
#include "support/built.hpp"
#include "support/findings.hpp"

namespace closwright::testing {

/// A description that has run, on the packet engine unless another is named.
struct Simulated : Built {
  explicit Simulated(const std::string& yaml, const std::vector<std::string>& overrides = {},
                     const workload::RunOptions& options = {}, const std::filesystem::path& path = "c.yaml",
                     simulation::Engine engine = simulation::Engine::packet)
      : Built(yaml, overrides, path),
        result(simulation::simulate(description, cluster, {options, engine}, findings)),
        said(text_of(result.findings)) {}

  [[nodiscard]] const workload::Outcome& outcome() const { return result.runs.front().outcome; }

  /// A job's time in picoseconds, or -1 if it did not finish.
  [[nodiscard]] std::int64_t time(std::size_t job = 0) const {
    return result.jobs.at(job).time.value_or(base::Time{-1}).count();
  }

  simulation::Result result;
  std::string said;  ///< Its findings, as text.
};

/// Servers of one NIC on a fabric `net` with round numbers: 100G, so 80 ps a byte; packets of 1,000 bytes;
/// cables of 1 us; no congestion control. `jobs` is the inside of a YAML map.
inline std::string round_fabric(int count, int ports, const std::string& jobs) {
  return "servers: {h: {count: " + std::to_string(count) +
         ", nic_speed: 100G}}\nfabrics: {net: {switch: {ports: " + std::to_string(ports) +
         ", speed: 100G, buffer: 16MB}, links: {delay: 1us}, mtu: 1000, congestion_control: none}}\njobs: {" +
         jobs + "}\n";
}

/// Picoseconds on a link of `round_fabric`.
inline constexpr std::int64_t packet_time = (1000 + 82) * 80;
inline constexpr std::int64_t ack_time = 86 * 80;
inline constexpr std::int64_t cable_time = 1'000'000;

/// A lone flow of full packets. Each link stores and forwards the first packet and the last ACK; the other
/// packets follow back to back.
constexpr std::int64_t lone_time(std::int64_t packets, std::int64_t links, std::int64_t delay = cable_time) {
  return (links * (packet_time + ack_time + (2 * delay))) + ((packets - 1) * packet_time);
}

}  // namespace closwright::testing
