#include "monitor/agent/nics.hpp"

#include <algorithm>

#include "monitor/agent/nic_port.hpp"

namespace closwright::monitor {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries(const fs::path& folder) {
  std::vector<fs::path> all;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (std::error_code ignored; at->is_directory(ignored)) all.push_back(at->path());
  }
  std::ranges::sort(all);
  return all;
}

/// The network interface of an RDMA device's port, if that is Ethernet.
std::string interface_of(const fs::path& device, const fs::path& port) {
  if (Attribute(port / "link_layer").text() != "Ethernet") return "";
  std::string named(Attribute(port / "gid_attrs/ndevs/0").text());
  const std::vector<fs::path> own = entries(device / "device/net");
  // That may be a bond, which has no counters of the hardware's.
  if (std::ranges::count(own, device / "device/net" / named) > 0) return named;
  for (const fs::path& interface : own) {
    if (std::to_string(Attribute(interface / "dev_port").number().value_or(0) + 1) == port.filename())
      return interface.filename();
  }
  return named;
}

}  // namespace

Nics::Nics(NicSettings settings, Millis now) : settings_(std::move(settings)) {
  Batch nothing;
  report(now, nothing);
}

Nics::~Nics() = default;

void Nics::discover() {
  const auto add = [&](const fs::path& folder, const std::string& name, std::string interface) {
    std::unique_ptr<NicPort>& port = ports_[folder];
    if (!port) port = std::make_unique<NicPort>(settings_, folder, name);
    port->interface = std::move(interface);
  };
  // A saved tree may be that folder alone.
  std::error_code error;
  const bool whole = fs::exists(settings_.sysfs / "class", error);
  for (const fs::path& device : entries(whole ? settings_.sysfs / "class/infiniband" : settings_.sysfs)) {
    for (const fs::path& port : entries(device / "ports")) {
      const std::string number = port.filename();
      add(port, device.filename().string() + (number == "1" ? "" : "/" + number), interface_of(device, port));
    }
  }
  for (const std::string& name : settings_.interfaces) add(settings_.sysfs / "class/net" / name, name, name);
}

void Nics::sample() {
  for (const auto& entry : ports_) entry.second->sample();
}

void Nics::report(Millis until, Batch& batch) {
  discover();
  for (const auto& entry : ports_) {
    if (std::optional<Reading> reading = entry.second->report(until))
      batch.readings.push_back(std::move(*reading));
  }
  // A device that has gone is reported as down for a while, as when its driver has failed.
  constexpr Millis remembered = 3'600'000;
  std::erase_if(ports_, [&](const auto& entry) { return entry.second->last_seen < until - remembered; });
}

}  // namespace closwright::monitor
