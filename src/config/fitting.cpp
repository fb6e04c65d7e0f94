#include "config/fitting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/words.hpp"

namespace closwright::config {

using base::Severity;

void Fitting::report(const char* code, Severity severity, const std::string& message,
                     const std::string& remedy) const {
  output.report({code, severity, message, {device.name}, remedy});
}

void Fitting::cannot(const std::string& setting, const std::string& remedy, Severity severity) const {
  output.cannot(setting, device.name, remedy, severity);
}

void Fitting::rounded(std::string_view setting, double wanted, double written, std::string_view unit) const {
  constexpr double much = 0.1;
  if (std::abs(written - wanted) <= much * wanted) return;
  report("setting-rounded", Severity::warning,
         fmt::format("{} gets {:.4g}{} for {}, where {:.4g}{} was simulated.", output.target(), written, unit,
                     setting, wanted, unit),
         "Put the written value in the description, and simulate again.");
}

int Fitting::exponent(std::string_view setting, double alpha, int least, int most) const {
  const int power = std::clamp(static_cast<int>(std::lround(std::log2(alpha))), least, most);
  rounded(setting, alpha, std::ldexp(1.0, power));
  return power;
}

int Fitting::marking_percent(double pmax) const {
  const int percent = std::max(static_cast<int>(std::lround(pmax * 100)), pmax > 0 ? 1 : 0);
  rounded("ecn.pmax", pmax, percent / 100.0);
  return percent;
}

int Fitting::mtu() const {
  constexpr int largest = 9216;
  if (fabric.switch_mtu <= largest) return fabric.switch_mtu;
  cannot(fmt::format("an MTU of {} bytes", fabric.switch_mtu),
         "Ports get 9216, and drop larger packets. Lower the fabric's mtu.", Severity::error);
  return largest;
}

int Fitting::paths(int most) const {
  if (fabric.paths <= most) return fabric.paths;
  cannot(fmt::format("{} equal paths", fabric.paths), fmt::format("A route uses {} of them.", most));
  return most;
}

base::Bytes Fitting::in_cells(base::Bytes bytes) const {
  const base::Bytes cell = platform.cell;
  const base::Bytes packet = fabric.spec->mtu + fabric.spec->header_bytes();
  return base::divide_up(bytes * base::divide_up(packet, cell), packet) * cell;
}

std::vector<int> Fitting::lossless() const {
  std::vector<int> priorities;
  for (const TrafficClass& kind : fabric.classes) {
    if (kind.lossless) priorities.push_back(kind.priority);
  }
  return priorities;
}

void Fitting::report_unexpressed(bool adaptive) const {
  using description::LoadBalancing;
  const description::Fabric& spec = *fabric.spec;
  const LoadBalancing kind = spec.load_balancing;
  // REPS is the NIC's work: it changes the source port, and switches only hash.
  if (kind != LoadBalancing::ecmp && kind != LoadBalancing::reps && !adaptive) {
    cannot(fmt::format("load_balancing: {}", name_of(kind)),
           "ECMP is written. Add the vendor's setting to the base config, or simulate with ecmp.");
  }
  if (spec.routing != description::Routing::minimal)
    cannot("routes that are not the shortest", "BGP takes shortest paths. Simulate with routing: minimal.");
  if (!lossless().empty() && spec.virtual_lanes.value_or(fabric.graph->design.virtual_lanes) > 1)
    cannot("virtual lanes", "A packet keeps its priority on every hop, so pauses can deadlock.");
  if (spec.telemetry_bytes() > 0)
    cannot("HPCC's in-band telemetry", "Add the vendor's setting to the base config, or use DCQCN.");
  if (spec.transport == description::Transport::uec && spec.uec.trimming)
    cannot("packet trimming", "Full queues drop. Add the vendor's setting to the base config.");
  if (spec.links.retry) cannot("link-level retry", "Add the vendor's setting to the base config.");
  if (std::ranges::any_of(device.ports, &SwitchPort::bonded)) {
    cannot("host routes that follow a bond's active member",
           "The standby's leaf announces nothing, so a server is cut off after a failover. Add the vendor's "
           "way to announce ARP entries to the base config.");
  }
  if (platform.cell > 1 && !lossless().empty()) {
    report("headroom-full-packets", Severity::note,
           fmt::format("{} gets the simulated headroom, which is for full packets. Small ones waste most of "
                       "each cell, and the vendors' own tables leave room for that.",
                       output.target()),
           "If lossless traffic has many small packets, set pfc.headroom to the vendor's figure.");
  }
}

base::Bytes spectrum_pipeline(int lanes) {
  // SONiC's asic_table.j2 and buffer_headroom_mellanox.lua: 19 KiB, and twice that for eight lanes.
  constexpr base::Bytes latency = base::Bytes{19} * 1024;
  return lanes >= 8 ? 2 * latency : latency;
}

int metres_of(const SwitchPort& port) { return std::max(1, static_cast<int>(std::ceil(port.cable.metres))); }

std::string far_end(const SwitchPort& port) {
  constexpr std::size_t longest = 255;
  return plain_word(port.peer + ':' + port.peer_label, ".-/:").substr(0, longest);
}

std::string with_commas(const std::vector<int>& numbers) {
  std::string text;
  for (const int number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
  return text;
}

std::optional<int> small_number(std::string_view text) {
  if (text.empty() || text.size() > 4 || text.find_first_not_of("0123456789") != std::string_view::npos)
    return {};
  return std::stoi(std::string(text));
}

}  // namespace closwright::config
