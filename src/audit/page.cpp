#include "audit/page.hpp"

#include <algorithm>
#include <map>

#include "base/json.hpp"

namespace closwright::audit {
namespace {

using base::Json;

constexpr std::size_t most_alike = 20;
constexpr std::size_t most_places = 8;
constexpr std::size_t most_steps = 300;
constexpr std::size_t most_runs = 8;
constexpr std::size_t most_links = 100;
constexpr std::size_t most_inputs = 40;

/// Keeps the first `most` of each sort in a list. `sort` is the field that tells them, or null for one sort.
void cut(Json& owner, const std::string& field, std::size_t most, const char* sort = nullptr) {
  Json kept = Json::array();
  std::map<std::string, std::size_t> counts;
  const std::size_t total = owner.at(field).size();
  for (Json& item : owner.at(field)) {
    if (++counts[sort != nullptr ? item.at(sort).get<std::string>() : ""] <= most)
      kept.push_back(std::move(item));
  }
  owner[field] = std::move(kept);
  owner[field + "_total"] = total;
}

void cut_runs(Json& nccl) {
  const auto share = [](const Json& run) {
    const Json& judged = run.at("judged");
    if (judged.is_null()) return std::pair(true, 0.0);
    return std::pair(
        false, judged.at("busbw_gbyte_s").get<double>() / judged.at("expected_busbw_gbyte_s").get<double>());
  };
  std::ranges::stable_sort(nccl.at("runs").get_ref<Json::array_t&>(), {}, share);
  cut(nccl, "runs", most_runs);
  for (Json& run : nccl.at("runs")) {
    cut(run, "hosts", most_places);
    run.erase("clues");
  }
  nccl.erase("slow_nodes");
}

}  // namespace

Json page_json(const Report& report) {
  Json all = to_json(report);
  Json json{{"errors", all["errors"]}, {"warnings", all["warnings"]}, {"accepted", report.accepted.size()}};
  for (const char* field : {"findings", "work", "checks", "nccl", "acceptance"}) {
    if (all.contains(field)) json[field] = std::move(all[field]);
  }
  cut(json, "findings", most_alike, "code");
  for (Json& finding : json["findings"]) {
    cut(finding, "where", most_places);
    cut(finding, "evidence", most_places);
  }
  cut(json, "work", most_steps);
  for (Json& check : json["checks"]) cut(check, "where", most_places);
  if (json.contains("nccl")) cut_runs(json["nccl"]);
  if (json.contains("acceptance")) {
    cut(json["acceptance"], "links", most_links, "verdict");
    cut(json["acceptance"], "inputs", most_inputs, "role");
  }
  return json;
}

}  // namespace closwright::audit
