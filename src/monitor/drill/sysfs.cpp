#include "monitor/drill/sysfs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace closwright::monitor::drill {
namespace {

namespace fs = std::filesystem;

/// InfiniBand's port counters stop at their highest value. The driver's own wrap.
struct Counter {
  std::string_view file;
  Metric metric;
  int bits = 64;
  double per_unit = 1;
  bool ethernet_only = false;

  [[nodiscard]] bool wraps() const { return file.starts_with("hw_counters"); }
};

constexpr std::array<Counter, 12> counters{{
    {"counters/port_xmit_data", Metric::tx_bytes, 64, 0.25},
    {"counters/port_rcv_data", Metric::rx_bytes, 64, 0.25},
    {"counters/port_xmit_packets", Metric::tx_packets},
    {"counters/port_rcv_packets", Metric::rx_packets},
    {"counters/port_xmit_discards", Metric::tx_discards, 16},
    {"counters/port_rcv_errors", Metric::rx_errors, 16},
    {"counters/link_downed", Metric::link_downs, 8},
    {"hw_counters/packet_seq_err", Metric::sequence_errors, 32},
    {"hw_counters/local_ack_timeout_err", Metric::timeouts, 32},
    {"hw_counters/np_ecn_marked_roce_packets", Metric::ecn_marks, 32, 1, true},
    {"hw_counters/np_cnp_sent", Metric::cnps_sent, 32, 1, true},
    {"hw_counters/rp_cnp_handled", Metric::cnps_received, 32, 1, true},
}};

/// An agent works these out from the data counters.
bool is_derived(Metric metric) { return metric >= Metric::tx_peak_gbps && metric <= Metric::rx_p50_gbps; }

/// In place and at once, since a reader may keep the file open.
void put(const fs::path& path, const std::string& text, bool shrinks = true) {
  std::ofstream file(path, shrinks ? std::ios::out : std::ios::in | std::ios::out);
  file << text << std::flush;
  if (!file)
    throw base::InputError({path.string()}, "it cannot be written", "Choose another folder for --sysfs.");
}

void claim(const fs::path& folder) {
  std::error_code error;
  const bool ours = fs::exists(folder / simulated_mark, error);
  if (!ours && fs::exists(folder, error) && !fs::is_empty(folder, error)) {
    throw base::InputError({folder.string()}, "it is not empty, and no drill wrote it",
                           "Give --sysfs a new folder.");
  }
  fs::create_directories(folder, error);
  put(folder / simulated_mark, "Every counter here is simulated, by closwright drill.\n");
}

}  // namespace

Sysfs::Sysfs(const fs::path& folder, const std::vector<Place>& nics, bool infiniband)
    : infiniband_(infiniband) {
  for (const Place& place : nics) {
    if (place.device.starts_with('.') || (place.device + place.port).find('/') != std::string::npos) {
      throw base::InputError({"--sysfs"}, base::quote(place.device) + " cannot be a folder's name",
                             "Rename the server.");
    }
  }
  claim(folder);
  for (const Place& place : nics) {
    if (!fs::exists(folder / place.device / simulated_mark)) claim(folder / place.device);
    Nic& nic = nics_[place] = {folder / place.device / place.port / "ports" / "1",
                               std::vector<double>(counters.size()), std::vector<double>(counters.size())};
    std::error_code error;
    fs::create_directories(nic.folder / "counters", error);
    fs::create_directories(nic.folder / "hw_counters", error);
    put(nic.folder / "link_layer", infiniband ? "InfiniBand\n" : "Ethernet\n");
    // Those that wrap start just below their top, so that they do.
    for (std::size_t i = 0; i < counters.size(); ++i) {
      if (counters.at(i).wraps()) nic.totals[i] = std::ldexp(1, counters.at(i).bits) - 1000;
    }
  }
}

void Sysfs::take(Batch& batch) {
  for (auto& [place, nic] : nics_) std::ranges::fill(nic.increases, 0);
  for (Reading& reading : batch.readings) {
    const auto found = nics_.find(reading.place);
    if (found == nics_.end()) continue;
    Nic& nic = found->second;
    std::vector<std::pair<Metric, double>> left;
    for (const auto& [metric, value] : reading.values) {
      const auto* counter = std::ranges::find(counters, metric, &Counter::metric);
      if (counter != counters.end()) {
        nic.increases[static_cast<std::size_t>(counter - counters.begin())] = value * counter->per_unit;
      } else if (metric == Metric::up) {
        nic.up = value > 0;
      } else if (metric == Metric::speed_gbps) {
        nic.gbps = value;
      } else if (!is_derived(metric)) {
        left.emplace_back(metric, value);
      }
    }
    reading.values = std::move(left);
  }
}

void Sysfs::advance(double share) {
  for (auto& [place, nic] : nics_) {
    for (std::size_t i = 0; i < counters.size(); ++i) nic.totals[i] += share * nic.increases[i];
    write(nic);
  }
}

void Sysfs::write(Nic& nic) const {
  const auto show = [&](std::string_view file, const std::string& text) {
    std::string& before = nic.written[file];
    if (text == before) return;
    // Blanks cover the rest of a longer text, so that the file is never empty.
    put(nic.folder / file, fmt::format("{:<{}}\n", text, before.size()), before.empty());
    if (text.size() < before.size()) {
      put(nic.folder / file, text + '\n', false);
      fs::resize_file(nic.folder / file, text.size() + 1);
    }
    before = text;
  };
  show("state", nic.up ? "4: ACTIVE" : "1: DOWN");
  show("phys_state", nic.up ? "5: LinkUp" : "2: Polling");
  show("rate", fmt::format("{:g} Gb/sec (4X)", nic.gbps));
  for (std::size_t i = 0; i < counters.size(); ++i) {
    const Counter& counter = counters.at(i);
    if (counter.ethernet_only && infiniband_) continue;
    const double top = std::ldexp(1, counter.bits);
    const double total = std::round(nic.totals[i]);
    show(counter.file,
         fmt::format("{:.0f}", counter.wraps() ? std::fmod(total, top) : std::min(total, top - 1)));
  }
}

}  // namespace closwright::monitor::drill
