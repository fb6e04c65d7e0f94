#include "formats/observed/host/ports.hpp"

#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"

namespace closwright::formats::host {

std::string state_of(std::string_view text) {
  const std::string state = base::lower(has(text, ":") ? field_of(text).value : text);
  return state == "initializing" ? "init" : state;
}

bool read_rate(std::string_view text, AdapterPort& port) {
  const std::optional<double> gbps = leading_number(text);
  if (!gbps || *gbps < 0 || *gbps > base::limits::fastest_rate.gbps()) return false;
  if (*gbps > 0) port.rate = base::Rate{std::llround(*gbps * 1e9)};
  const std::string_view width = after(text, "(");
  port.lanes = index_of(width.substr(0, width.find('X'))).value_or(0);
  return true;
}

void finish(Adapters content, Observation& observation) {
  double ports = 0;
  double active = 0;
  double counters = 0;
  for (const Adapter& adapter : content.adapters) {
    for (const AdapterPort& port : adapter.ports) {
      ++ports;
      active += port.active() ? 1 : 0;
      counters += static_cast<double>(port.counters.size());
    }
  }
  observation.figures = {{"adapters", content.adapters.size()}, {"ports", ports}, {"active_ports", active}};
  if (counters > 0) observation.figures.emplace_back("counters", counters);
  observation.content = std::make_shared<Adapters>(std::move(content));
}

}  // namespace closwright::formats::host
