#include "audit/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/observed/counters.hpp"

namespace closwright::audit {
namespace {

using formats::Wiring;
using Lines = std::vector<std::string>;
using Tally = std::map<std::string, std::int64_t>;

void add_tally(Lines& lines, std::string_view title, const Tally& tally) {
  Lines items;
  items.reserve(tally.size());
  for (const auto& [name, count] : tally) items.push_back(fmt::format("{} ({})", name, base::grouped(count)));
  if (!items.empty()) lines.push_back(fmt::format("{}: {}", title, base::join(items)));
}

std::string show(const Wiring& wiring, const Wiring::End& end) {
  const Wiring::Device& device = wiring.devices[end.device];
  std::string name = device.name.empty() ? device.chassis : device.name;
  if (name.empty() && device.guid != 0) name = fmt::format("{:#018x}", device.guid);
  return end.port.empty() ? name : fmt::format("{}{}port {}", name, name.empty() ? "" : " ", end.port);
}

void describe(const Wiring& wiring, Lines& lines) {
  const std::size_t shown = wiring.source == Wiring::Source::lldp ? wiring.links.size() : 1;
  Tally speeds;
  Tally devices;
  Tally firmware;
  for (std::size_t i = 0; i < wiring.links.size(); ++i) {
    const Wiring::Link& link = wiring.links[i];
    if (i < shown) {
      lines.push_back(fmt::format("{}{} to {}", shown < wiring.links.size() ? "First link: " : "",
                                  show(wiring, link.a), show(wiring, link.b)));
    }
    if (!link.speed) continue;
    ++speeds[link.generation.empty() ? base::show(*link.speed)
                                     : fmt::format("{}x {}", link.width, link.generation)];
  }
  for (const Wiring::Device& device : wiring.devices) {
    if (device.kind == Wiring::Kind::aggregation_node) {
      ++devices["aggregation nodes"];
    } else if (device.name.empty() && wiring.source == Wiring::Source::infiniband) {
      ++devices[device.kind == Wiring::Kind::adapter ? "adapters with no host name"
                                                     : "switches with no name"];
    }
    if (!device.firmware.empty()) ++firmware[device.firmware];
  }
  add_tally(lines, "Speeds", speeds);
  add_tally(lines, "Among the devices", devices);
  add_tally(lines, "Firmware", firmware);
  if (!wiring.idle.empty()) lines.push_back("Ports with no link: " + base::grouped(std::ssize(wiring.idle)));
}

void describe(const formats::Counters& counters, Lines& lines) {
  Tally raised;
  Tally saturated;
  for (const formats::Counters::Port& port : counters.ports) {
    for (const formats::Counters::Counter& counter : port.counters) {
      const std::string& name = counter.name;
      const bool of_traffic = counter.unit_bytes > 0 || name.find("Pkts") != std::string::npos;
      if (counter.value > 0 && !of_traffic && !name.ends_with("Ext")) ++raised[name];
      if (counter.saturated) ++saturated[name];
    }
  }
  add_tally(lines, "Ports with a count above 0", raised);
  add_tally(lines, "Ports with a saturated counter", saturated);
}

}  // namespace

formats::Observations inspect(const std::filesystem::path& path) {
  formats::Observations found = formats::observe(std::span(&path, 1));
  std::erase_if(found.unknown, [&](const std::filesystem::path& file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return false;
    try {
      std::optional<formats::Observation> seen = inspect_simulator_input(file);
      if (!seen) return false;
      found.all.push_back(*std::move(seen));
      return true;
    } catch (const base::InputError&) {
      if (file == path) throw;
      return false;
    }
  });
  if (found.all.empty()) {
    const bool sheet = path.extension() == ".csv" || path.extension() == ".xlsx";
    throw base::InputError(
        {path.string()}, "there is nothing here of a known kind",
        sheet
            ? "If it is a cable sheet, head its columns Device A, Port A, Device B, Port B and Speed."
            : "docs/inspect.md lists the kinds. Unpack an archive first, and save a command's whole output.");
  }
  return found;
}

std::vector<std::string> understood(const formats::Observation& seen) {
  Lines lines;
  if (const auto* wiring = seen.as<Wiring>()) describe(*wiring, lines);
  if (const formats::Counters* counters = formats::counters_of(seen)) describe(*counters, lines);
  return lines;
}

}  // namespace closwright::audit
