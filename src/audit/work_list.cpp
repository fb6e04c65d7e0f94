#include "audit/work_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "audit/spelling.hpp"
#include "base/csv_writer.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace closwright::audit {
namespace {

using Action = Step::Action;

std::string_view name_of(Action action) {
  static constexpr std::array<std::string_view, 6> names{"remove", "unplug", "move",
                                                         "plug",   "add",    "inspect"};
  return names.at(static_cast<std::size_t>(action));
}

/// Removals free ports for moves, and moves for new cables. Between findings of one phase any order will do,
/// so they go by rack.
std::vector<const Finding*> in_order(const Report& report) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : report.findings) {
    if (!finding.steps.empty()) findings.push_back(&finding);
  }
  const auto phase = [](const Step& step) {
    return step.action == Action::unplug ? Action::move : step.action;
  };
  std::ranges::stable_sort(findings, [&](const Finding* a, const Finding* b) {
    const Step& x = a->steps.front();
    const Step& y = b->steps.front();
    if (phase(x) != phase(y)) return phase(x) < phase(y);
    const Step::Spot& p = x.from.device.empty() ? x.to : x.from;
    const Step::Spot& q = y.from.device.empty() ? y.to : y.from;
    if (p.rack != q.rack) return naturally_before(p.rack, q.rack);
    return p.device != q.device ? naturally_before(p.device, q.device) : naturally_before(p.port, q.port);
  });
  return findings;
}

base::Json json_of(const Step::Spot& spot) {
  if (spot.device.empty()) return {};
  base::Json json{{"device", spot.device}, {"port", spot.port}};
  if (!spot.rack.empty()) json["rack"] = spot.rack;
  if (spot.unit > 0) json["unit"] = spot.unit;
  return json;
}

std::string sentence(const Step& step) {
  const std::string from = text_of(step.from);
  const std::string to = text_of(step.to);
  switch (step.action) {
    case Action::remove:
      return fmt::format("Remove the cable between {} and {}.", from, text_of(step.far));
    case Action::unplug:
      return fmt::format("Unplug {}.", from);
    case Action::move:
      return fmt::format("Move the plug in {} to {}.", from, to);
    case Action::plug:
      return fmt::format("Put the first plug into {}.", to);
    case Action::add:
      return fmt::format("Seat, replace or lay the cable between {} and {}.", to, text_of(step.far));
    case Action::inspect:
      break;
  }
  return fmt::format(
      "Clean and reseat {} and {}, and check both ports' speed settings; then replace the cable.", from,
      text_of(step.far));
}

}  // namespace

std::string text_of(const Step::Spot& spot) {
  std::string text = spot.port.empty() ? spot.device : spot.device + " port " + spot.port;
  if (spot.rack.empty()) return text;
  return fmt::format("{} ({}{})", text, spot.rack, spot.unit > 0 ? fmt::format(" U{}", spot.unit) : "");
}

std::string text_of(const std::vector<Step>& steps) {
  constexpr std::size_t most = 5;
  if (steps.size() > most)
    return fmt::format("Follow its {} steps in the work list of '--out DIR'.", steps.size());
  if (steps.size() == 3 && steps[0].action == Action::unplug)
    return fmt::format("Exchange the plugs in {} and {}.", text_of(steps[0].from), text_of(steps[1].from));
  std::string text;
  for (const Step& step : steps) text += (text.empty() ? "" : " ") + sentence(step);
  return text;
}

std::string work_summary(const Report& report) {
  std::map<Action, std::int64_t> counts;
  for (const Finding& finding : report.findings) {
    for (const Step& step : finding.steps) ++counts[step.action == Action::plug ? Action::move : step.action];
  }
  counts.erase(Action::unplug);
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [action, count] : counts)
    parts.push_back(fmt::format("{} {}", name_of(action),
                                base::counted(count, action == Action::move ? "plug" : "cable")));
  return parts.empty() ? "" : fmt::format("For the crew: {}.\n", base::join(parts));
}

std::string work_csv(const Report& report) {
  base::CsvWriter csv;
  csv.row({"step", "action", "from_rack", "from_unit", "from_device", "from_port", "to_rack", "to_unit",
           "to_device", "to_port", "far_rack", "far_unit", "far_device", "far_port", "finding"});
  const auto unit = [](const Step::Spot& spot) { return spot.unit > 0 ? std::to_string(spot.unit) : ""; };
  int number = 0;
  for (const Finding* finding : in_order(report)) {
    for (const auto& [action, far, from, to] : finding->steps) {
      csv.row({std::to_string(++number), name_of(action), from.rack, unit(from), from.device, from.port,
               to.rack, unit(to), to.device, to.port, far.rack, unit(far), far.device, far.port,
               finding->key});
    }
  }
  return std::move(csv).finish();
}

base::Json work_json(const Report& report) {
  base::Json list = base::Json::array();
  for (const Finding* finding : in_order(report)) {
    for (const Step& step : finding->steps) {
      list.push_back({{"action", name_of(step.action)},
                      {"from", json_of(step.from)},
                      {"to", json_of(step.to)},
                      {"far", json_of(step.far)},
                      {"finding", finding->key}});
    }
  }
  return list;
}

}  // namespace closwright::audit
