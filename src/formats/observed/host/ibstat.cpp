#include <algorithm>

#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/ports.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

/// The device of "CA 'mlx5_0'", or of "CA: 'mlx5_0'", which heads the output for a single port.
std::string_view device_of(std::string_view text) {
  text = base::trim(text);
  if (!text.starts_with("CA '") && !text.starts_with("CA: '")) return {};
  const std::string_view rest = after(text, "'");
  return rest.substr(0, rest.find('\''));
}

bool recognises(const Capture& capture) {
  return std::ranges::any_of(capture.lines, [](const Line& line) { return !device_of(line.text).empty(); }) &&
         (any_line_has(capture, "Physical state:") || any_line_has(capture, "CA type:"));
}

bool read_adapter_field(const Field& field, Adapter& adapter) {
  const auto [key, value] = field;
  if (key == "CA type") {
    adapter.type = value;
  } else if (key == "Firmware version") {
    adapter.firmware = value;
  } else if (key == "Node GUID") {
    adapter.guid = count_of(value).value_or(0);
  } else {
    return key == "Number of ports" || key == "Hardware version" || key == "System image GUID";
  }
  return true;
}

bool read_port_field(const Field& field, AdapterPort& port) {
  const auto [key, value] = field;
  if (key == "State") {
    port.state = state_of(value);
  } else if (key == "Physical state") {
    port.physical_state = state_of(value);
  } else if (key == "Rate") {
    return read_rate(value, port);
  } else if (key == "Base lid") {
    port.lid = index_of(value).value_or(0);
  } else if (key == "Port GUID") {
    port.guid = count_of(value).value_or(0);
  } else if (key == "Link layer") {
    port.link_layer = value == "IB" ? "InfiniBand" : value;
  } else {
    return key == "LMC" || key == "SM lid" || key == "Capability mask";
  }
  return true;
}

bool read_line(const Line& line, std::vector<Adapter>& adapters) {
  if (const std::string_view name = device_of(line.text); !name.empty()) {
    adapters.emplace_back().name = name;
    return true;
  }
  if (adapters.empty()) return false;
  Adapter& adapter = adapters.back();
  const Field field = field_of(line.text);
  if (const std::optional<int> number = index_of(after(field.key, "Port "))) {
    adapter.ports.push_back({.number = *number, .line = line.number});
    return true;
  }
  return read_adapter_field(field, adapter) ||
         (!adapter.ports.empty() && read_port_field(field, adapter.ports.back()));
}

void read(const Capture& capture, Observation& observation) {
  Adapters content;
  for (const Line& line : capture.lines) {
    if (!is_blank(line.text) && !read_line(line, content.adapters)) observation.skip(line);
  }
  finish(std::move(content), observation);
}

}  // namespace

Reader ibstat_reader() { return {"ibstat", recognises, read}; }

}  // namespace closwright::formats::host
