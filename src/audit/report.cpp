#include "audit/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>

#include "audit/work_list.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "description/description.hpp"

namespace closwright::audit {
namespace {

using base::Json;
using base::Severity;

std::vector<std::string> places(const std::vector<base::Location>& evidence) {
  std::vector<std::string> texts;
  texts.reserve(evidence.size());
  for (const base::Location& where : evidence) {
    if (std::string text = where.text(); texts.empty() || texts.back() != text)
      texts.push_back(std::move(text));
  }
  return texts;
}

Json json_of(const Price& price) {
  return {{"job", price.job},
          {"planned_time_us", base::to_us(price.planned)},
          {"time_us", price.time ? Json(base::to_us(*price.time)) : Json()},
          {"slowdown_percent", price.time ? Json(price.slowdown() * 100) : Json()},
          {"engine", price.engine},
          {"shared_with", price.shared_with.empty() ? Json() : Json(price.shared_with)}};
}

Json json_of(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json& entry = list.emplace_back(std::move(base::to_json({finding}).front()));
    entry["key"] = finding.key;
    entry["family"] = finding.family;
    entry["evidence"] = places(finding.evidence);
    if (finding.price) entry["cost"] = json_of(*finding.price);
    if (!finding.unpriced.empty()) entry["unpriced"] = finding.unpriced;
  }
  return list;
}

std::string sentence(const Price& price) {
  const std::string how =
      fmt::format("{} engine{}", price.engine, price.shared_with.empty() ? "" : ", from an alike finding");
  if (!price.time) return fmt::format(" Job {} cannot finish ({}).", price.job, how);
  if (price.slowdown() < 0.0005) return fmt::format(" It slows no job ({}).", how);
  return fmt::format(" Job {} takes {:.1f}% longer: {}, not {} ({}).", price.job, price.slowdown() * 100,
                     base::show(*price.time), base::show(price.planned), how);
}

}  // namespace

double Price::slowdown() const {
  if (!time) return std::numeric_limits<double>::infinity();
  return planned.count() == 0 ? 0 : (base::to_seconds(*time) / base::to_seconds(planned)) - 1;
}

void Report::section(std::string name, Json value) {
  sections.push_back({std::move(name), std::make_shared<const Json>(std::move(value))});
}

std::int64_t Report::count(Severity severity) const {
  return std::ranges::count(findings, severity, &Finding::severity);
}

Json to_json(const Report& report) {
  Json json{{"format", description::format_version},
            {"errors", report.count(Severity::error)},
            {"warnings", report.count(Severity::warning)},
            {"checks", Json::array()}};
  for (const Check& check : report.checks) {
    json["checks"].push_back({{"what", check.what},
                              {"checked", check.checked},
                              {"not_checked", check.not_checked},
                              {"why", check.not_checked == 0 ? "" : check.why},
                              {"where", check.where}});
  }
  for (const Report::Section& section : report.sections) json[section.name] = *section.value;
  json["work"] = work_json(report);
  json["findings"] = json_of(report.findings);
  json["accepted"] = json_of(report.accepted);
  return json;
}

std::string summary(const Report& report) {
  const std::int64_t errors = report.count(Severity::error);
  const std::int64_t warnings = report.count(Severity::warning);
  std::string text = base::counted(errors, "error") + " and " + base::counted(warnings, "warning");
  if (errors + warnings == 0) {
    const bool any = std::ranges::any_of(report.checks, [](const Check& check) { return check.checked > 0; });
    text = any ? "No errors or warnings in what was checked" : "Nothing could be checked";
  }
  if (!report.accepted.empty()) text += fmt::format("; {} accepted", report.accepted.size());
  text += ".\n" + work_summary(report);
  for (const std::string_view line : base::split(report.summary, '\n')) {
    if (!line.empty()) text += base::printable(line) + "\n";
  }
  if (!report.checks.empty()) text += fmt::format("\n{:>9}  {:>11}\n", "checked", "not checked");
  for (const Check& check : report.checks) {
    text += fmt::format("{:>9}  {:>11}  {}\n", base::grouped(check.checked), base::grouped(check.not_checked),
                        base::printable(check.what));
    if (check.not_checked > 0 && !check.why.empty())
      text += fmt::format("{:26}{}\n", "", base::printable(check.why));
  }
  return text;
}

base::Findings readable(const Report& report) {
  constexpr std::int64_t most_alike = 10;
  base::Findings findings;
  std::map<std::pair<Severity, std::string>, std::int64_t> counts;
  for (const Finding& finding : report.findings) {
    if (++counts[{finding.severity, finding.code}] > most_alike) continue;
    std::string& message = findings.emplace_back(finding).message;
    // These rules word a fault without its places, so that all of them make one finding.
    if ((finding.family == "lossless" || finding.family == "health") && !finding.where.empty())
      message += " On " + base::join(finding.where, "and", 3) + ".";
    if (finding.price) message += sentence(*finding.price);
    if (!finding.unpriced.empty()) message += " Not priced: " + finding.unpriced + ".";
    if (!finding.evidence.empty())
      message += " Seen at " + base::join(places(finding.evidence), "and", 3) + ".";
  }
  for (const auto& [kind, count] : counts) {
    if (count <= most_alike) continue;
    findings.push_back({kind.second,
                        kind.first,
                        fmt::format("And {} more.", base::grouped(count - most_alike)),
                        {},
                        "'--out DIR' and '--json' list them all."});
  }
  return findings;
}

}  // namespace closwright::audit
