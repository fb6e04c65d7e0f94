#include "monitor/agent/nic_port.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace closwright::monitor {
namespace {

// No counter grows faster than the bytes of a port of 3.2 Tb/s. A larger jump is a faulty read.
constexpr double most_per_second = 4e11;
constexpr double bytes_per_word = 4;

double seconds(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }

double leading_number(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  return value > 0 && value < 1e9 ? value : 0;
}

std::string pattern_of(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    const bool digit = c >= '0' && c <= '9';
    if (!digit || !pattern.ends_with('#')) pattern += digit ? '#' : c;
  }
  return pattern;
}

bool is_duration(Metric metric) { return metric == Metric::paused_us || metric == Metric::pausing_us; }

}  // namespace

NicPort::NicPort(const NicSettings& settings, std::filesystem::path folder, std::string name)
    : settings_(settings), folder_(std::move(folder)), name_(std::move(name)) {}

NicPort::Term& NicPort::term(const std::string& key, unsigned bits) {
  Term& own = terms_[key];
  // Its last value would be older than this report's span.
  if (own.report == 0 || own.report < reports_ - 1) own.counter = Counter(bits);
  own.report = reports_;
  return own;
}

std::optional<double> NicPort::advance(Term& term, std::optional<std::uint64_t> value, Nanos before) const {
  const double elapsed = seconds(settings_.clock() - std::exchange(term.read_at, before));
  return term.counter.advance(value, most_per_second * (elapsed + 1));
}

void NicPort::sample() {
  for (Traffic& traffic : traffic_) {
    if (traffic.term == nullptr) continue;
    const Nanos before = settings_.clock();
    const std::optional<std::uint64_t> value = traffic.term->file->number();
    if (!value) continue;
    // From before the last read to after this one, so that a delay cannot make up a burst.
    const double elapsed = seconds(settings_.clock() - traffic.term->read_at);
    const std::optional<double> increase = advance(*traffic.term, value, before);
    traffic.count = increase && traffic.count ? std::optional(*traffic.count + *increase) : std::nullopt;
    if (increase && elapsed > 0 && !traffic.term->counter.saturated())
      traffic.gbps.push_back(*increase * traffic.unit * 8e-9 / elapsed);
  }
}

NicPort::Found NicPort::read_file(const CounterRule& rule, std::string_view name) {
  const std::string key = fmt::format("{}/{}", rule.folder, name);
  Term& own = term(key, rule.bits);
  if (!own.file) own.file.emplace(folder_ / key);
  own.file->follow();
  const Nanos before = settings_.clock();
  const std::optional<std::uint64_t> value = own.file->number();
  Found found{value.has_value()};
  const bool is_traffic = rule.metric == Metric::tx_bytes || rule.metric == Metric::rx_bytes;
  Traffic& traffic = traffic_[rule.metric == Metric::tx_bytes ? 0 : 1];
  if (is_traffic && traffic.term == &own && !traffic.gbps.empty()) {
    found = {true, traffic.count};
  } else {
    found.increase = advance(own, value, before);
  }
  if (is_traffic) {
    if (traffic.term != &own && found.exists) traffic.gbps.clear();
    if (found.exists || traffic.term == &own) traffic.term = found.exists ? &own : nullptr;
    if (found.exists) traffic.unit = rule.unit == CounterRule::Unit::words ? bytes_per_word : 1;
  }

  if (own.counter.saturated() && !own.told) {
    settings_.log(fmt::format("{}: {} is saturated, so {} is left out. 'perfquery -R' clears it.", name_, key,
                              info(rule.metric).name));
  }
  own.told = own.counter.saturated();
  // Errors up to the ceiling are worth knowing. A part of the traffic would pass for all of it.
  if (own.counter.saturated() && rule.bits >= 32) found.increase.reset();
  return found;
}

NicPort::Found NicPort::apply(const CounterRule& rule, const Patterns& ethtool) {
  Found all;
  bool unknown = false;
  const auto add = [&](Found one) {
    all.exists = all.exists || one.exists;
    unknown = unknown || (one.exists && !one.increase);
    if (!one.increase) return;
    // Priorities can be paused at the same time.
    const double before = all.increase.value_or(0);
    all.increase = is_duration(rule.metric) ? std::max(before, *one.increase) : before + *one.increase;
  };
  for (const std::string_view name : base::split(rule.names, ' ')) {
    if (!rule.folder.empty()) {
      add(read_file(rule, name));
      continue;
    }
    for (auto [at, end] = ethtool.equal_range(name); at != end; ++at)
      add({true, advance(term(at->second.first, 0), at->second.second, settings_.clock())});
  }
  // A zero would vouch for the counter that says nothing.
  if (!all.increase || (unknown && *all.increase == 0)) return {all.exists};
  if (rule.unit == CounterRule::Unit::words) *all.increase *= bytes_per_word;
  if (rule.unit == CounterRule::Unit::ticks) *all.increase *= wait_tick_us(link_.gbps, link_.lanes);
  return all;
}

NicPort::Link NicPort::read_link() {
  const auto text = [&](const char* name) {
    Term& own = terms_[name];
    if (!own.file) own.file.emplace(folder_ / name);
    own.file->follow();
    return own.file->text();
  };
  Link link;
  if (const std::string_view state = text("state"); !state.empty()) {
    link.up = state.starts_with("4:");
    const std::string_view rate = text("rate");  // "400 Gb/sec (4X NDR)"
    link.gbps = leading_number(rate);
    if (text("link_layer") == "InfiniBand" && link.gbps > 0 && rate.find('(') != std::string_view::npos)
      link.lanes = static_cast<int>(leading_number(rate.substr(rate.find('(') + 1)));
  } else if (const std::string_view operation = text("operstate"); !operation.empty()) {
    link.up = operation == "up" || operation == "unknown";
    link.gbps = leading_number(text("speed")) / 1e3;
  }
  return link;
}

void NicPort::add_rates(Reading& reading) {
  using enum Metric;
  for (const bool sent : {true, false}) {
    Traffic& traffic = traffic_[sent ? 0 : 1];
    std::vector<double>& gbps = traffic.gbps;
    std::ranges::sort(gbps);
    for (const auto& [metric, share] : {std::pair(sent ? tx_peak_gbps : rx_peak_gbps, 1.0),
                                        std::pair(sent ? tx_p99_gbps : rx_p99_gbps, 0.99),
                                        std::pair(sent ? tx_p50_gbps : rx_p50_gbps, 0.5)}) {
      if (gbps.empty()) break;
      const double rate =
          gbps[static_cast<std::size_t>(std::ceil(share * static_cast<double>(gbps.size()))) - 1];
      // A driver that caches its counters shows two samples' bytes in one.
      reading.values.emplace_back(metric,
                                  link_.up == true && link_.gbps > 0 ? std::min(rate, link_.gbps) : rate);
    }
    gbps.clear();
    traffic.count = 0;
  }
}

std::optional<Reading> NicPort::report(Millis until) {
  ++reports_;
  const Link earlier = std::exchange(link_, read_link());
  std::error_code error;
  const bool there = std::filesystem::exists(folder_, error);
  if (there) last_seen = until;
  if (!there) link_.up = false;
  Patterns ethtool;
  if (!interface.empty()) {
    for (auto& entry : settings_.ethtool(interface))
      ethtool.emplace(pattern_of(entry.first), std::move(entry));
  }

  Reading reading{{settings_.host, name_}, {std::exchange(from_, until), until}};
  const auto span_us = static_cast<double>(until - reading.span.from) * 1e3;
  std::bitset<metrics.size()> done;
  bool fell = earlier.up == false;
  for (const CounterRule& rule : counter_rules()) {
    const auto index = static_cast<std::size_t>(rule.metric);
    if (done[index] || (rule.unit == CounterRule::Unit::ticks && link_.lanes == 0)) continue;
    const Found found = apply(rule, ethtool);
    done[index] = found.exists;
    if (!found.increase) continue;
    reading.values.emplace_back(
        rule.metric, is_duration(rule.metric) ? std::min(*found.increase, span_us) : *found.increase);
    fell = fell || (rule.metric == Metric::link_downs && *found.increase > 0);
  }
  if (link_.up) reading.values.emplace_back(Metric::up, *link_.up && !fell ? 1 : 0);
  if (link_.up == true && link_.gbps > 0) reading.values.emplace_back(Metric::speed_gbps, link_.gbps);
  add_rates(reading);
  // The host's clock may have been set back.
  if (reports_ == 1 || span_us <= 0 || reading.values.empty()) return {};
  return reading;
}

}  // namespace closwright::monitor
