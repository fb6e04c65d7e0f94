#include "audit/acceptance/acceptance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "audit/acceptance/ledger.hpp"
#include "base/csv_writer.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "description/description.hpp"

namespace closwright::audit {
namespace acceptance {
namespace {

using description::Acceptance;

std::vector<bool> listed_devices(const Site& site, const Acceptance& contract) {
  std::vector<bool> listed(site.layout.devices.size(), contract.hosts.empty() && contract.switches.empty());
  for (const bool switches : {false, true}) {
    for (const std::string& name : switches ? contract.switches : contract.hosts) {
      const Device device = site.layout.names.device(name);
      if (switches ? device.is_switch() : device.is_server()) {
        listed[site.layout.id_of(device)] = true;
        continue;
      }
      std::vector<std::string> choices;
      for (const Device& other : site.layout.devices) {
        if (other.is_switch() == switches) choices.push_back(other.name);
      }
      throw base::InputError(contract.where,
                             fmt::format("acceptance.{}: there is no {} {}", switches ? "switches" : "hosts",
                                         switches ? "switch" : "server", base::quote(name)),
                             base::suggest(name, choices));
    }
  }
  return listed;
}

std::vector<Id> links_in_scope(const Site& site, const Acceptance& contract) {
  std::vector<std::string> fabrics;
  fabrics.reserve(site.layout.cluster.fabrics.size());
  for (const cluster::Fabric& fabric : site.layout.cluster.fabrics) fabrics.push_back(fabric.name);
  for (const std::string& name : contract.fabrics) {
    if (std::ranges::count(fabrics, name) > 0) continue;
    throw base::InputError(contract.where, "acceptance.fabrics: there is no fabric " + base::quote(name),
                           base::suggest(name, fabrics));
  }
  const std::vector<bool> listed = listed_devices(site, contract);
  const auto is_listed = [&](Id end) { return listed[site.layout.id_of(site.device(end))]; };
  std::vector<Id> links;
  for (Id link = 0; link < site.links(); ++link) {
    const bool wanted = contract.fabrics.empty() ||
                        std::ranges::count(contract.fabrics, fabrics[site.layout.fabric_of(link)]) > 0;
    if (wanted && (is_listed(2 * link) || is_listed((2 * link) + 1))) links.push_back(link);
  }
  if (links.empty()) {
    throw base::InputError(contract.where, "acceptance: no link is in scope",
                           "Name hosts or switches that are on those fabrics.");
  }
  return links;
}

std::string scope_of(const Acceptance& contract) {
  std::vector<std::string> parts;
  for (const auto* names : {&contract.hosts, &contract.switches}) {
    if (!names->empty()) parts.push_back(base::fold_hostlist(*names));
  }
  return (parts.empty() ? "all links" : "the links of " + base::join(parts, "and of")) +
         (contract.fabrics.empty() ? "" : " in " + base::join(contract.fabrics));
}

void write_rows(const Site& site, const Ledger& ledger, const Ledger::Entry& entry,
                const std::vector<Mark>& marks, base::CsvWriter& csv) {
  static constexpr std::array<std::string_view, 4> results{"not applicable", "passed", "not checked",
                                                           "failed"};
  const Step::Spot a = site.spot(2 * entry.link);
  const Step::Spot b = site.spot((2 * entry.link) + 1);
  const std::string_view verdict =
      entry.result == Result::not_checked ? "untested" : results.at(static_cast<std::size_t>(entry.result));
  for (std::size_t i = 0; i < marks.size(); ++i) {
    std::string evidence;
    for (const std::string& place : texts_of(marks[i].evidence))
      evidence += (evidence.empty() ? "" : "; ") + place;
    csv.row({site.layout.cluster.fabrics[site.layout.fabric_of(entry.link)].name, a.device, a.port, b.device,
             b.port, verdict, ledger.columns[i].criterion.name,
             results.at(static_cast<std::size_t>(marks[i].result)), marks[i].detail, evidence});
  }
}

Ledger judge(const Case& given, const std::vector<Id>& links, Report& report) {
  Ledger ledger{.scope = scope_of(given.contract)};
  for (Criterion& criterion : criteria(given, report)) {
    if (criterion.threshold.empty()) {
      ledger.not_judged.push_back(criterion.name);
    } else {
      ledger.columns.push_back({std::move(criterion)});
    }
  }
  base::CsvWriter csv;
  csv.row({"fabric", "a_device", "a_port", "b_device", "b_port", "verdict", "criterion", "result", "detail",
           "evidence"});
  std::vector<Mark> marks(ledger.columns.size());
  for (const Id link : links) {
    Ledger::Entry entry{link};
    for (std::size_t i = 0; i < marks.size(); ++i) {
      Ledger::Column& column = ledger.columns[i];
      const Mark& mark = marks[i] = column.criterion.judge(link);
      column.totals.add(mark.result);
      entry.result = std::max(entry.result, mark.result);
      if (mark.result == Result::failed) entry.faults.emplace_back(i, mark);
      if (mark.result != Result::not_checked) continue;
      entry.gaps.push_back(i);
      ++column.reasons[mark.detail];
    }
    write_rows(given.site, ledger, entry, marks, csv);
    ledger.totals.add(entry.result);
    if (entry.result != Result::passed) ledger.entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(ledger.entries, std::greater{}, &Ledger::Entry::result);
  ledger.csv = std::move(csv).finish();
  return ledger;
}

}  // namespace

std::vector<std::string> texts_of(const std::vector<base::Location>& evidence) {
  std::vector<std::string> texts;
  for (const base::Location& where : evidence) {
    if (std::string text = where.text(); std::ranges::count(texts, text) == 0)
      texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace acceptance

void check_acceptance(const Subject& subject, const Handover& handover, Report& report) {
  using namespace acceptance;
  if (subject.description == nullptr || !subject.description->acceptance) return;
  const description::Acceptance& contract = *subject.description->acceptance;
  Site site(subject);
  const std::vector<Id> links = links_in_scope(site, contract);
  const Evidence after = gather(subject, site);
  std::optional<Evidence> before;
  if (handover.before != nullptr) {
    Site earlier = site;
    earlier.take_lids_from(*handover.before);
    before = gather(*handover.before, earlier);
  }
  const Case given{subject, contract, site, after, before ? &*before : nullptr};
  Ledger ledger = judge(given, links, report);
  add_findings(given, ledger, report);
  add_section(given, std::move(ledger), handover, report);
}

}  // namespace closwright::audit
