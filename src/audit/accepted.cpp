#include "audit/accepted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/csv_writer.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace closwright::audit {
namespace {
constexpr const char* stale_code = "stale-acceptance";
}

Accepted::Accepted(const std::filesystem::path& path) {
  static constexpr std::array<base::Column, 1> columns{{{"key"}}};
  base::Findings other_columns;  // They are for people.
  base::read_table(path, columns, other_columns, [&](const base::Row& row) {
    if (row.cells[0].find(':') == std::string::npos) {
      throw base::InputError(row.where, base::quote(row.cells[0]) + " is not the key of a finding",
                             "Copy rows from the findings.csv that '--out DIR' writes.");
    }
    keys_.emplace_back(base::lower(row.cells[0]), row.where);
  });
}

void Accepted::apply(Report& report) const {
  std::set<std::string> listed;
  for (const auto& [key, where] : keys_) listed.insert(key);
  const auto quiet = std::ranges::stable_partition(
      report.findings, [&](const Finding& finding) { return listed.erase(finding.key) == 0; });
  std::ranges::move(quiet, std::back_inserter(report.accepted));
  report.findings.erase(quiet.begin(), quiet.end());

  Finding stale({stale_code,
                 base::Severity::note,
                 "",
                 {},
                 "If they were mended, delete their rows, so that they are reported if they come back."});
  for (const auto& [key, where] : keys_) {
    if (!listed.contains(key)) continue;
    stale.where.push_back(key);
    stale.evidence.push_back(where);
  }
  if (stale.where.empty()) return;
  stale.message = fmt::format("This audit did not find {}: {}.",
                              base::counted(std::ssize(stale.where), "accepted finding"),
                              base::join(stale.where, "and", 5));
  stale.family = "input";
  stale.key = stale_code;
  report.add(std::move(stale));
}

std::string findings_csv(const Report& report) {
  base::CsvWriter csv;
  csv.row({"key", "severity", "accepted", "slowdown_percent", "message", "remedy"});
  for (const std::vector<Finding>* findings : {&report.findings, &report.accepted}) {
    for (const Finding& finding : *findings) {
      if (finding.code == stale_code) continue;
      std::string slowdown;
      if (finding.price)
        slowdown = finding.price->time ? fmt::format("{:.2f}", std::max(0.0, finding.price->slowdown()) * 100)
                                       : "never finishes";
      csv.row({finding.key, name_of(finding.severity), findings == &report.accepted ? "yes" : "no", slowdown,
               finding.message, finding.remedy});
    }
  }
  return std::move(csv).finish();
}

}  // namespace closwright::audit
