#include <algorithm>

#include "base/text.hpp"
#include "formats/observed/host/adapters.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

constexpr std::string_view heading = "NIC statistics:";

/// A name may hold a colon, as in "[0]: rx_ucast_packets: 7".
std::optional<std::pair<std::string_view, std::uint64_t>> counter_of(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view name = base::trim(text.substr(0, colon));
  const std::optional<std::uint64_t> value = count_of(base::trim(text.substr(colon + 1)));
  if (!value || name.empty()) return std::nullopt;
  return std::pair(name, *value);
}

/// The heading is lost where people filter the output, so most lines being such counters will do.
bool recognises(const Capture& capture) {
  constexpr std::size_t enough = 40;
  std::size_t counters = 0;
  std::size_t others = 0;
  for (const Line& line : capture.lines.first(std::min(enough, capture.lines.size()))) {
    if (base::trim(line.text) == heading) return true;
    const auto counter = counter_of(line.text);
    if (counter && (counter->first.starts_with("rx") || counter->first.starts_with("tx"))) {
      ++counters;
    } else if (!counter && !is_blank(line.text)) {
      ++others;
    }
  }
  return counters >= 2 && counters > others;
}

void read(const Capture& capture, Observation& observation) {
  auto content = std::make_shared<InterfaceCounters>();
  content->interface = subject_of(capture, {"-S", "--statistics"});
  for (const Line& line : capture.lines) {
    if (is_blank(line.text) || base::trim(line.text) == heading) continue;
    const auto counter = counter_of(line.text);
    if (!counter || !content->counters.emplace(counter->first, counter->second).second)
      observation.skip(line);
  }
  const auto nonzero =
      std::ranges::count_if(content->counters, [](const auto& one) { return one.second > 0; });
  observation.figures = {{"counters", content->counters.size()}, {"nonzero_counters", nonzero}};
  observation.content = std::move(content);
}

}  // namespace

Reader ethtool_counters_reader() { return {"ethtool-statistics", recognises, read}; }

}  // namespace closwright::formats::host
