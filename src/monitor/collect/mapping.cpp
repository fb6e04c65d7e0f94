#include "monitor/collect/mapping.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/files.hpp"
#include "base/text.hpp"
#include "description/record.hpp"
#include "monitor/prometheus/api.hpp"
#include "monitor/wire.hpp"

namespace closwright::monitor {
namespace {

/// How long a scrape may take to show in Prometheus: its default timeout.
constexpr Millis scrape_delay = 10'000;
constexpr double largest_count = 0x1p64;

struct Rule {
  base::Location where;
  Metric metric = Metric::tx_bytes;
  std::string series;
  std::string device;
  std::string port;
  std::string port_prefix;
  double scale = 1;
};

struct Mapping {
  std::vector<Rule> rules;
};

Mapping read_mapping(const std::filesystem::path& file) {
  using namespace description;
  std::vector<std::string_view> names;
  names.reserve(metrics.size());
  for (const MetricInfo& metric : metrics) names.push_back(metric.name);
  Record<Rule> rule;
  rule.key("metric", &Rule::metric, types::enumeration<Metric>(names), required(), "What it measures.")
      .key("series", &Rule::series, types::text(), required(), "A selector of Prometheus's.")
      .key("device", &Rule::device, types::name(), required(), "The label that names the device.")
      .key("port", &Rule::port, types::name(), required(), "The label that names the port or GPU.")
      .key("port_prefix", &Rule::port_prefix, types::name(), derived(), "Put before that label's value.")
      .key("scale", &Rule::scale, types::number(1e-12, 1e12), preset("1"), "Multiplies each value.")
      .then([](const Rule& read, const Value& value) {
        if (!read.series.empty() && read.series.find_first_of("([*/+ ") >= read.series.find('{')) return;
        value.fail_at("series", "this is no selector",
                      "Write a metric's name, and perhaps {label=\"value\"}. Counters are taken raw.");
      });
  Record<Mapping> mapping;
  mapping.key("metrics", &Mapping::rules, types::list(rule.type()), required(), "What to take in.")
      .then([](const Mapping& read, const Value& value) {
        if (read.rules.empty()) value.fail_at("metrics", "the list is empty", "See docs/collect.md.");
      });
  const Node root = parse_yaml(base::read_text(file), file.string());
  description::Reading reading;
  return mapping.type().read({root, reading});
}

/// Raw samples bring the time of their scrape, so no rate depends on when it is asked for.
bool take(const Client& client, const Rule& rule, Millis range, Tally& tally) {
  const auto all = prometheus::ask(client, fmt::format("{}[{}ms]", rule.series, range), now());
  std::string lacking;
  for (const auto& [labels, points] : all) {
    if (!labels.contains(rule.device) || !labels.contains(rule.port)) {
      lacking = labels.contains(rule.device) ? rule.port : rule.device;
      continue;
    }
    Tally::Key key{{base::printable(without_port(labels.at(rule.device))),
                    base::printable(rule.port_prefix + labels.at(rule.port))},
                   rule.metric,
                   rule.series};
    for (const auto& [label, value] : labels) key.part += fmt::format("\n{}={}", label, value);
    const auto [at, raw] = points.back();
    const double value = raw * rule.scale;
    if (info(rule.metric).merge != Merge::sum) {
      // DCGM writes a number near 2^63 where it has no value.
      if (std::abs(raw) < largest_count / 4) tally.level(key, at, value);
    } else if (value >= 0 && value < largest_count) {
      tally.count(key, at, static_cast<std::uint64_t>(std::round(value)));
    }
  }
  if (!lacking.empty())
    throw std::runtime_error("series without the label " + base::quote(lacking) + " are left out.");
  return !all.empty();
}

}  // namespace

void collect_mapped(Collector& collector, const std::filesystem::path& file, const Endpoint& prometheus,
                    Millis period) {
  const Client client(prometheus);
  for (const Rule& rule : read_mapping(file).rules) {
    collector.start(rule.where.text(), [=](Tally& tally, const std::stop_token&) {
      if (take(client, rule, period + scrape_delay, tally)) return;
      if (prometheus::ask(client, "count(" + rule.series + ")", now()).empty())
        throw std::runtime_error("Prometheus has no series " + base::quote(rule.series) + ".");
    });
  }
}

}  // namespace closwright::monitor
