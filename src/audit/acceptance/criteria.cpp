#include "audit/acceptance/criteria.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace closwright::audit::acceptance {
namespace {

using description::Acceptance;
using formats::Module;
using Versions = std::vector<std::string>;

std::function<Mark(Id)> at_both_ends(const Site& site, std::function<Mark(Id end)> judge) {
  return [&site, judge = std::move(judge)](Id link) {
    std::array<Mark, 2> marks{judge(2 * link), judge((2 * link) + 1)};
    for (const Id side : {0U, 1U}) {
      Mark& mark = marks.at(side);
      if (mark.result == Result::passed || mark.result == Result::failed)
        mark.detail += " at " + site.name((2 * link) + side);
    }
    if (marks[0].result == Result::not_checked && marks[1].result == Result::passed)
      marks[0].detail = "One end only. " + marks[0].detail;
    if (marks[1].result == Result::not_checked && marks[0].result == Result::passed)
      marks[1].detail = "One end only. " + marks[1].detail;
    return worse(std::move(marks[0]), std::move(marks[1]));
  };
}

/// Several readings of one thing: the worst counts.
void keep_worst(Mark& kept, Mark next) {
  if (next.result > kept.result) kept = std::move(next);
}

Mark or_unchecked(Mark mark, const char* why) {
  return mark.result == Result::not_applicable ? unchecked(why) : std::move(mark);
}

Mark judge_rates(const Case& given, Id link) {
  const base::Rate planned = given.site.layout.link(link).speed;
  Mark mark = given.site.speeds[link].result == Result::not_checked ? Mark{} : given.site.speeds[link];
  for (const Id end : {2 * link, (2 * link) + 1}) {
    for (const auto& [rate, where] : given.after.ends[end].rates) {
      keep_worst(mark, judged(rate >= planned,
                              fmt::format("{}, planned {}", base::show(rate), base::show(planned)), {where}));
    }
  }
  return or_unchecked(std::move(mark), "No file shows its speed.");
}

Mark judge_cabling(const Case& given, Id link) {
  Mark mark = given.site.cabled[link];
  if (Mark speed = judge_rates(given, link); speed.result == Result::failed)
    keep_worst(mark, std::move(speed));
  for (const Id end : {2 * link, (2 * link) + 1}) {
    if (const auto& where = given.after.ends[end].down)
      keep_worst(mark, judged(false, "not active at " + given.site.name(end), {*where}));
  }
  return mark;
}

/// Tools pad the parts of a version in their own ways.
std::string unpadded(std::string_view version) {
  std::string text;
  for (std::string_view part : base::split(base::trim(version), '.')) {
    while (part.size() > 1 && part.front() == '0') part.remove_prefix(1);
    text += base::lower(part) + '.';
  }
  return text;
}

Mark judge_version(const Versions& allowed, const std::string& version, const base::Location& where) {
  return judged(std::ranges::count(allowed, unpadded(version), unpadded) > 0, version, {where});
}

Criterion firmware(const Case& given, std::string name, const Versions& allowed, bool of_switch) {
  const auto judge = [&given, &allowed, of_switch](Id end) {
    Mark mark;
    if (given.site.device(end).is_switch() != of_switch) return mark;
    for (const auto& [version, where] : given.after.ends[end].firmware)
      keep_worst(mark, judge_version(allowed, version, where));
    return or_unchecked(std::move(mark), of_switch ? "No ibdiagnet database or mlxlink shows the version."
                                                   : "No ibstat, sysfs or ibdiagnet shows the version.");
  };
  return {std::move(name), base::join(allowed, "or"), at_both_ends(given.site, judge),
          "Install an allowed version, and collect again."};
}

bool is_copper(const Case& given, Id link) {
  const auto& ends = given.after.ends;
  const auto copper = [](const At<const Module*>& module) { return module.value->copper; };
  return std::ranges::any_of(ends[std::size_t{2} * link].modules, copper) ||
         std::ranges::any_of(ends[(std::size_t{2} * link) + 1].modules, copper);
}

using ModuleRule = std::function<Mark(const Module&, const base::Location&)>;

std::function<Mark(Id)> of_modules(const Case& given, bool optical, const char* why, ModuleRule rule) {
  return at_both_ends(given.site, [&given, optical, why, rule = std::move(rule)](Id end) {
    Mark mark;
    if (optical && is_copper(given, end / 2)) return mark;
    for (const auto& [module, where] : given.after.ends[end].modules) keep_worst(mark, rule(*module, where));
    return or_unchecked(std::move(mark), why);
  });
}

Criterion module_firmware(const Case& given) {
  const Versions& allowed = given.contract.firmware.modules;
  return {"module_firmware", base::join(allowed, "or"),
          of_modules(given, true, "No mlxlink -m or ethtool -m shows the version.",
                     [&allowed](const Module& module, const base::Location& where) {
                       return module.firmware.empty() ? Mark{}
                                                      : judge_version(allowed, module.firmware, where);
                     }),
          "Install an allowed version, and collect again."};
}

Criterion bit_errors(const Case& given, std::string name, std::optional<double> most,
                     std::optional<double> Module::* member) {
  if (!most) return {std::move(name)};
  return {std::move(name), fmt::format("at most {:g}", *most),
          of_modules(given, false, "No mlxlink -c shows the bit error rate.",
                     [limit = *most, member](const Module& module, const base::Location& where) {
                       const std::optional<double> rate = module.*member;
                       return rate ? judged(*rate <= limit, fmt::format("{:g}", *rate), {where}) : Mark{};
                     })};
}

Criterion power(const Case& given, std::string name, Acceptance::Range range,
                formats::OpticalPower Module::* member) {
  std::vector<std::string> limits;
  if (range.min) limits.push_back(fmt::format("at least {:g} dBm", *range.min));
  if (range.max) limits.push_back(fmt::format("at most {:g} dBm", *range.max));
  return {std::move(name), base::join(limits),
          of_modules(given, true, "No mlxlink -m or ethtool -m shows the optical power.",
                     [range, member](const Module& module, const base::Location& where) {
                       const std::vector<double>& lanes = (module.*member).lanes_dbm;
                       if (lanes.empty()) return Mark{};
                       const auto [low, high] = std::ranges::minmax(lanes);
                       return judged(low >= range.min.value_or(low) && high <= range.max.value_or(high),
                                     fmt::format("{:.2f} to {:.2f} dBm", low, high), {where});
                     })};
}

Criterion increase(const Case& given, std::size_t kind) {
  Criterion criterion{std::string(description::error_counter_names.at(kind))};
  for (const auto& [limited, most] : given.contract.max_increase) {
    if (limited != kind) continue;
    criterion.threshold =
        most == 0 ? "no increase" : fmt::format("an increase of at most {}", base::grouped(most));
    criterion.judge =
        at_both_ends(given.site, [&given, kind, limit = static_cast<std::uint64_t>(most)](Id end) {
          return judge_increase(given, end, kind, limit);
        });
  }
  return criterion;
}

Criterion tested(const Case& given, std::string name, std::string threshold, std::vector<Mark> marks) {
  if (!given.contract.test_trunks) threshold += "; not for links between switches";
  return {std::move(name), std::move(threshold), [&given, marks = std::move(marks)](Id link) {
            return given.contract.test_trunks || !given.site.is_trunk(link) ? marks[link] : Mark{};
          }};
}

Criterion bandwidth(const Case& given, Report& report) {
  const auto& least = given.contract.min_bandwidth;
  if (!least) return {"bandwidth"};
  return tested(given, "bandwidth",
                least->share > 0 ? fmt::format("at least {:g}% of the line rate", least->share * 100)
                                 : "at least " + base::show(least->rate),
                judge_bandwidth(given, *least, report));
}

Criterion latency(const Case& given, Report& report) {
  const auto& most = given.contract.max_latency;
  if (!most) return {"latency"};
  return tested(given, "latency", "at most " + base::show(*most), judge_latency(given, *most, report));
}

Criterion burn_in(const Case& given) {
  const auto& least = given.contract.min_burn_in;
  if (!least) return {"burn_in"};
  return {"burn_in", "at least " + show_span(base::to_seconds(*least)),
          [&given, span = *least](Id link) { return judge_burn_in(given, link, span); },
          "Let the burn-in go on, and collect again."};
}

}  // namespace

Mark worse(Mark a, Mark b) {
  if (a.result != b.result) return a.result > b.result ? std::move(a) : std::move(b);
  if (a.result == Result::passed || a.result == Result::failed) a.detail += "; " + b.detail;
  a.evidence.insert(a.evidence.end(), b.evidence.begin(), b.evidence.end());
  return a;
}

std::vector<Criterion> criteria(const Case& given, Report& report) {
  const Acceptance& contract = given.contract;
  std::vector<Criterion> all{
      {"cabling", "as planned, active, and not seen slower",
       [&given](Id link) { return judge_cabling(given, link); }, "Follow the work list, and collect again."},
      {"speed", contract.full_speed ? "seen at the planned speed" : "",
       [&given](Id link) { return judge_rates(given, link); },
       "Check the cables and the ports' speed settings."},
      bandwidth(given, report),
      latency(given, report),
      firmware(given, "adapter_firmware", contract.firmware.adapters, false),
      firmware(given, "switch_firmware", contract.firmware.switches, true),
      module_firmware(given),
      bit_errors(given, "raw_ber", contract.max_raw_ber, &Module::raw_ber),
      bit_errors(given, "effective_ber", contract.max_effective_ber, &Module::effective_ber),
      power(given, "rx_power", contract.rx_power_dbm, &Module::rx),
      power(given, "tx_power", contract.tx_power_dbm, &Module::tx),
      burn_in(given)};
  for (std::size_t kind = 0; kind < counter_names().size(); ++kind) all.push_back(increase(given, kind));
  return all;
}

}  // namespace closwright::audit::acceptance
