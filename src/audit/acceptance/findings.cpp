#include <fmt/core.h>

#include <set>

#include "audit/acceptance/ledger.hpp"
#include "audit/work_list.hpp"
#include "base/text.hpp"

namespace closwright::audit::acceptance {
namespace {

using base::Severity;

std::string name_of_link(const Site& site, Id link) {
  return site.name(2 * link) + " to " + site.name((2 * link) + 1);
}

void add_link(Finding& finding, const Site& site, Id link) {
  for (const Id end : {2 * link, (2 * link) + 1}) cabling::add_place(finding, site.spot(end));
}

/// What points to one cable is a finding of that link.
void report_cable(const Site& site, const Ledger& ledger, const Ledger::Entry& entry, Report& report) {
  Finding finding({"acceptance-failed", Severity::error});
  for (const auto& [column, mark] : entry.faults) {
    const Criterion& criterion = ledger.columns[column].criterion;
    if (!criterion.remedy.empty()) continue;
    finding.topic += criterion.name + ' ';
    finding.message += fmt::format(" {}: {}, against {}.", criterion.name, mark.detail,
                                   criterion.threshold.substr(0, criterion.threshold.find(';')));
    finding.evidence.insert(finding.evidence.end(), mark.evidence.begin(), mark.evidence.end());
  }
  if (finding.message.empty()) return;
  finding.message =
      fmt::format("The link from {} fails acceptance.{}", name_of_link(site, entry.link), finding.message);
  add_link(finding, site, entry.link);
  finding.remedy = "Test it again when it is mended.";
  if (site.cabled[entry.link].result != Result::failed) {
    finding.steps.push_back(
        {Step::Action::inspect, site.spot((2 * entry.link) + 1), site.spot(2 * entry.link)});
    finding.remedy = text_of(finding.steps) + " " + finding.remedy;
  }
  report.add(std::move(finding));
}

/// What has one remedy for all links is one finding.
void report_column(const Site& site, const Ledger& ledger, std::size_t index, Report& report) {
  const Criterion& criterion = ledger.columns[index].criterion;
  Finding finding({"acceptance-failed", Severity::error, "", {}, criterion.remedy});
  finding.topic = criterion.name;
  for (const Ledger::Entry& entry : ledger.entries) {
    for (const auto& [column, mark] : entry.faults) {
      if (column != index) continue;
      add_link(finding, site, entry.link);
      finding.evidence.insert(finding.evidence.end(), mark.evidence.begin(), mark.evidence.end());
      if (!finding.message.empty()) continue;
      finding.message = fmt::format("Acceptance fails on {} ({}) for {}, such as {}: {}.", criterion.name,
                                    criterion.threshold,
                                    base::counted(ledger.columns[index].totals.of(Result::failed), "link"),
                                    name_of_link(site, entry.link), mark.detail);
    }
  }
  if (!finding.message.empty()) report.add(std::move(finding));
}

void report_untested(const Ledger& ledger, Report& report) {
  const std::int64_t untested = ledger.totals.of(Result::not_checked);
  report.checks.push_back({"links against the contract",
                           ledger.totals.of(Result::passed) + ledger.totals.of(Result::failed), untested,
                           "One criterion at least lacks its evidence."});
  if (untested == 0) return;
  std::set<std::size_t> gaps;
  for (const Ledger::Entry& entry : ledger.entries) {
    if (entry.result == Result::not_checked) gaps.insert(entry.gaps.begin(), entry.gaps.end());
  }
  std::vector<std::string> names;
  names.reserve(gaps.size());
  for (const std::size_t column : gaps) names.push_back(ledger.columns[column].criterion.name);
  report.add({"acceptance-untested",
              Severity::warning,
              fmt::format("Evidence of {} is lacking, which leaves {} untested.", base::join(names),
                          base::counted(untested, "link")),
              {},
              "acceptance.csv in '--out DIR' tells what each link lacks."},
             {});
}

void report_unplaced(const Case& given, Report& report) {
  std::vector<base::Location> places = given.after.unplaced;
  if (given.before != nullptr)
    places.insert(places.end(), given.before->unplaced.begin(), given.before->unplaced.end());
  if (places.empty()) return;
  const std::string count = base::counted(std::ssize(places), "reading");
  report.add(
      {"acceptance-unknown-port",
       Severity::note,
       fmt::format("No planned link is known to end at the ports of {}.", count),
       {},
       "Idle ports and other networks are harmless. For the rest, add a sweep or LLDP tables, or name the "
       "NICs in the description's 'config' section."},
      std::move(places));
}

std::string summary_of(const Ledger& ledger) {
  const std::int64_t failed = ledger.totals.of(Result::failed);
  const std::int64_t untested = ledger.totals.of(Result::not_checked);
  std::string_view verdict = untested > 0 ? "incomplete" : "passed";
  if (failed > 0) verdict = "failed";
  std::string text = fmt::format("Acceptance of {}: {}. {} passed, {} failed, {} untested.\n", ledger.scope,
                                 verdict, base::counted(ledger.totals.of(Result::passed), "link"),
                                 base::grouped(failed), base::grouped(untested));
  text +=
      fmt::format("  {:<18}{:>8}{:>8}{:>13}  threshold\n", "criterion", "passed", "failed", "not checked");
  for (const auto& [criterion, totals, reasons] : ledger.columns) {
    text += fmt::format("  {:<18}{:>8}{:>8}{:>13}  {}\n", criterion.name,
                        base::grouped(totals.of(Result::passed)), base::grouped(totals.of(Result::failed)),
                        base::grouped(totals.of(Result::not_checked)), criterion.threshold);
    for (const auto& [why, count] : reasons) text += fmt::format("      {}: {}\n", base::grouped(count), why);
  }
  if (!ledger.not_judged.empty())
    text += fmt::format("  Not judged, for want of a threshold: {}.\n", base::join(ledger.not_judged));
  return text;
}

}  // namespace

void add_findings(const Case& given, const Ledger& ledger, Report& report) {
  for (std::size_t index = 0; index < ledger.columns.size(); ++index) {
    if (!ledger.columns[index].criterion.remedy.empty()) report_column(given.site, ledger, index, report);
  }
  for (const Ledger::Entry& entry : ledger.entries) report_cable(given.site, ledger, entry, report);
  report_untested(ledger, report);
  report_unplaced(given, report);
  report.summary.insert(0, summary_of(ledger));
}

}  // namespace closwright::audit::acceptance
