#include "monitor/agent/exposition.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace closwright::monitor {
namespace {

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '\n') out += '\\';
    out += c == '\n' ? 'n' : c;
  }
  return out;
}

}  // namespace

std::string exposed_name(Metric metric) {
  return fmt::format("closwright_{}{}", info(metric).name, info(metric).merge == Merge::sum ? "_total" : "");
}

void Exposition::put(const std::string& name, std::string_view help, const Place& place, Value value) {
  if (!std::isfinite(value.value)) return;
  Family& family = families_[name];
  family.help = help;
  Value& kept = family.values[place];
  if (name.ends_with("_total")) {
    kept = {kept.value + value.value, std::max(kept.at, value.at)};
  } else if (value.at >= kept.at) {
    kept = value;
  }
}

void Exposition::add(std::span<const Reading> readings) {
  const std::scoped_lock lock(mutex_);
  for (const Reading& reading : readings) {
    for (const auto& [metric, value] : reading.values)
      put(exposed_name(metric), info(metric).help, reading.place, {value, reading.span.until});
  }
}

void Exposition::add(std::span<const Probe> probes) {
  const std::scoped_lock lock(mutex_);
  for (const Probe& probe : probes) {
    put("closwright_probes_sent_total", "Probes sent.", probe.from, {1.0 * probe.sent, probe.span.until});
    put("closwright_probes_lost_total", "Probes that had no answer.", probe.from,
        {1.0 * probe.lost, probe.span.until});
  }
}

void Exposition::add_report(const Batch& batch, Millis at) {
  const std::scoped_lock lock(mutex_);
  add(batch.readings);
  add(batch.probes);
  for (const auto& [place, span, values] : batch.readings) {
    const Millis from = std::max(span.from, families_[covered_name].values[place].at);
    const double seconds = static_cast<double>(std::max<Millis>(0, span.until - from)) / 1e3;
    put(covered_name, "The time that the sums cover.", place, {seconds, span.until});
  }
  const auto gauge = [](const char* name, const char* help, double value) {
    return fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n{0} {2}\n", name, help, value);
  };
  own_ = gauge(report_name, "When the agent last reported.", static_cast<double>(at) / 1e3) +
         gauge(simulated_name, "1 if the counters are a drill's.", batch.simulated ? 1 : 0);
}

void Exposition::expire(Millis before) {
  const std::scoped_lock lock(mutex_);
  oldest_ = before;
}

std::string Exposition::text() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [name, family] : families_) {
    bool introduced = false;
    for (const auto& [place, value] : family.values) {
      if (value.at < oldest_) continue;
      if (!std::exchange(introduced, true)) {
        text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, family.help,
                            name.ends_with("_total") ? "counter" : "gauge");
      }
      text += fmt::format("{}{{device=\"{}\",port=\"{}\"}} {}\n", name, escaped(place.device),
                          escaped(place.port), value.value);
    }
  }
  return text + own_;
}

}  // namespace closwright::monitor
