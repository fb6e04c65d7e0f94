#include <set>

#include "audit/acceptance/ledger.hpp"
#include "base/json.hpp"
#include "description/description.hpp"

namespace closwright::audit::acceptance {
namespace {

using base::Json;

Json json_of(const Ledger::Column& column) {
  Json reasons = Json::array();
  for (const auto& [why, links] : column.reasons) reasons.push_back({{"why", why}, {"links", links}});
  return {{"name", column.criterion.name},
          {"threshold", column.criterion.threshold},
          {"passed", column.totals.of(Result::passed)},
          {"failed", column.totals.of(Result::failed)},
          {"not_checked", column.totals.of(Result::not_checked)},
          {"not_applicable", column.totals.of(Result::not_applicable)},
          {"reasons", std::move(reasons)}};
}

Json json_of(const Site& site, const Ledger& ledger, const Ledger::Entry& entry) {
  const auto end = [&](Id side) {
    const Step::Spot spot = site.spot((2 * entry.link) + side);
    return spot.device + ":" + spot.port;
  };
  Json failures = Json::array();
  for (const auto& [column, mark] : entry.faults) {
    failures.push_back({{"criterion", ledger.columns[column].criterion.name},
                        {"detail", mark.detail},
                        {"evidence", texts_of(mark.evidence)}});
  }
  Json gaps = Json::array();
  for (const std::size_t column : entry.gaps) gaps.push_back(ledger.columns[column].criterion.name);
  return {{"a", end(0)},
          {"b", end(1)},
          {"verdict", entry.result == Result::failed ? "failed" : "untested"},
          {"failures", std::move(failures)},
          {"not_checked", std::move(gaps)}};
}

/// The files that were read, for the JSON and as sha256sum lists them.
class Inputs {
 public:
  explicit Inputs(const Handover& handover) : handover_(handover) {}

  void add(const std::string& path, std::string_view role) {
    if (!known_.insert(path).second) return;
    const std::optional<std::string> digest =
        handover_.file_digest != nullptr ? handover_.file_digest(path) : std::nullopt;
    json.push_back({{"path", path}, {"role", role}, {"sha256", base::or_null(digest)}});
    if (digest && path.find('\n') == std::string::npos) list += *digest + "  " + path + "\n";
  }

  void add(const Subject& subject, std::string_view role) {
    for (const formats::Observation& observation : subject.observations.all)
      add(observation.where.file, role);
  }

  Json json = Json::array();
  std::string list;

 private:
  const Handover& handover_;
  std::set<std::string> known_;
};

}  // namespace

void add_section(const Case& given, Ledger ledger, const Handover& handover, Report& report) {
  const std::int64_t failed = ledger.totals.of(Result::failed);
  const std::int64_t untested = ledger.totals.of(Result::not_checked);
  Json json{{"verdict", untested > 0 ? "incomplete" : "passed"},
            {"scope", ledger.scope},
            {"passed", ledger.totals.of(Result::passed)},
            {"failed", failed},
            {"untested", untested},
            {"criteria", Json::array()},
            {"not_judged", ledger.not_judged}};
  if (failed > 0) json["verdict"] = "failed";
  for (const Ledger::Column& column : ledger.columns) json["criteria"].push_back(json_of(column));
  Json links = Json::array();
  for (const Ledger::Entry& entry : ledger.entries) links.push_back(json_of(given.site, ledger, entry));

  Inputs inputs(handover);
  for (const std::filesystem::path& path : given.subject.description->files)
    inputs.add(path.string(), "description");
  if (handover.before != nullptr) inputs.add(*handover.before, "before");
  inputs.add(given.subject, "after");
  const auto digest = [&](const std::string& text) {
    return handover.text_digest != nullptr ? Json(handover.text_digest(text)) : Json();
  };
  json["table_sha256"] = digest(ledger.csv);
  json["inputs_sha256"] = digest(inputs.list);
  json["inputs"] = std::move(inputs.json);
  json["links"] = std::move(links);
  report.section("acceptance", std::move(json));
  report.files.push_back({"acceptance.csv", std::move(ledger.csv)});
  report.files.push_back({"inputs.sha256", std::move(inputs.list)});
}

}  // namespace closwright::audit::acceptance
