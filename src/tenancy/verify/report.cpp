#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tenancy/verify/verify.hpp"

namespace closwright::tenancy::verify {
namespace {

using base::Json;
using base::Severity;

constexpr std::size_t cases_told = 5;
constexpr std::size_t cases_listed = 1000;
constexpr std::array<const char*, 5> how_names{"direct", "reflected", "relayed", "tunnel", "missing"};

class Reporter {
 public:
  Reporter(const Site& site, Result& result)
      : site_(site), result_(result), count_(site.cluster.servers.size()) {}

  Json json() {
    Json all{{"format", description::format_version}, {"proved", false}};
    add_pairs(all);
    for (const FabricResult& fabric : result_.fabrics) all["fabrics"][fabric.name] = to_json(fabric);
    all["matrix"] = matrix();
    all["reach"] = reach();
    if (std::ranges::all_of(result_.fabrics,
                            [](const FabricResult& fabric) { return fabric.configs == 0; })) {
      // Without a config nothing is known to be blocked.
      all["pairs"]["blocked"] = 0;
      all["matrix"]["names"] = all["matrix"]["rows"] = all["reach"] = Json::array();
    }
    all["leaks"] = cases(false);
    all["proved"] = all["leaks"].empty() && result_.doubts.empty();
    all["gaps"] = cases(true);
    report_doubts();
    return all;
  }

 private:
  [[nodiscard]] const std::string& name_of(ServerId server) const {
    return site_.cluster.servers[server].name;
  }

  [[nodiscard]] std::string owner_of(ServerId server) const {
    const MemberId member = site_.policy.owner[server];
    return member == none ? "no tenant" : site_.policy.members[member].spec->name;
  }

  [[nodiscard]] std::string names(const Servers& servers) const {
    const std::vector<ServerId> ids = servers.list();
    std::vector<std::string> all(ids.size());
    std::ranges::transform(ids, all.begin(), [&](ServerId id) { return name_of(id); });
    return base::fold_hostlist(all);
  }

  [[nodiscard]] std::int64_t pairs_in(const std::vector<Servers>& rows) const {
    std::int64_t pairs = 0;
    for (ServerId a = 0; a < count_; ++a) {
      for (const ServerId b : rows[a].list()) pairs += static_cast<int>(a < b || (a > b && !rows[b].has(a)));
    }
    return pairs;
  }

  void add_pairs(Json& all) const {
    const std::int64_t reachable = pairs_in(result_.reached);
    all["pairs"] = {{"reachable", reachable},
                    {"blocked", static_cast<std::int64_t>(count_ * (count_ - 1) / 2) - reachable}};
    all["leaking_pairs"] = pairs_in(result_.leaking);
    all["missing_pairs"] = pairs_in(result_.missing);
  }

  [[nodiscard]] Json to_json(const FabricResult& fabric) const {
    Json json{{"verdict", fabric.verdict}, {"configs", fabric.configs}};
    for (const auto& [subnet, partitions] : fabric.partitions) {
      for (const auto& [key, members] : partitions) {
        json["partitions"].push_back({{"subnet", subnet},
                                      {"pkey", fmt::format("{:#06x}", key)},
                                      {"full", names(members.full)},
                                      {"limited", names(members.limited)}});
      }
    }
    return json;
  }

  /// One letter for each sender and receiver; the worst wins.
  [[nodiscard]] Json matrix() const {
    std::vector<std::string> members;
    members.reserve(site_.policy.members.size() + 1);
    for (const Member& member : site_.policy.members) members.push_back(member.spec->name);
    const std::size_t free = members.size();
    if (std::ranges::count(site_.policy.owner, none) > 0) members.emplace_back("(free)");
    const auto index = [&](ServerId id) { return std::min<std::size_t>(site_.policy.owner[id], free); };
    std::vector<std::string> rows(members.size(), std::string(members.size(), '.'));
    for (const auto& [sets, letter] :
         {std::pair(&result_.reached, 'o'), {&result_.missing, 'M'}, {&result_.leaking, 'L'}}) {
      for (ServerId a = 0; a < count_; ++a) {
        for (const ServerId b : (*sets)[a].list()) {
          if (a != b) rows[index(a)][index(b)] = letter;
        }
      }
    }
    return {{"names", members}, {"rows", rows}};
  }

  [[nodiscard]] Json reach() const {
    std::map<Servers, std::size_t> known;
    std::vector<std::pair<Servers, const Servers*>> groups;
    for (ServerId id = 0; id < count_; ++id) {
      const auto [entry, is_new] = known.try_emplace(result_.reached[id], groups.size());
      if (is_new) groups.emplace_back(Servers(count_), &entry->first);
      groups[entry->second].first.add(id);
    }
    Json all = Json::array();
    for (const auto& [from, to] : groups) all.push_back({{"from", names(from)}, {"to", names(*to)}});
    return all;
  }

  [[nodiscard]] Json to_json(const Case& found) const {
    const auto line = [&](Source at) { return at.file == 0 ? Json() : Json(result_.show(at)); };
    Json path = Json::array();
    for (const Step& step : found.path)
      path.push_back({{"place", step.place}, {"action", step.action}, {"line", line(step.at)}});
    return {{"fabric", found.fabric},
            {"how", how_names.at(static_cast<std::size_t>(found.how))},
            {"summary", sentence(found)},
            {"line", line(found.at)},
            {"senders", names(found.senders)},
            {"receivers", names(found.receivers)},
            {"example",
             {{"from", name_of(found.from)},
              {"to", found.to == none ? Json() : Json(name_of(found.to))},
              {"packet", found.packet},
              {"path", path}}}};
  }

  [[nodiscard]] std::string sentence(const Case& found) const {
    const std::string from = fmt::format("{} ({})", name_of(found.from), owner_of(found.from));
    if (found.to == none)
      return fmt::format("On {}, {} can send VXLAN to a switch, and so into any VRF", found.fabric, from);
    constexpr std::array<const char*, 5> verbs{"reaches", "can have answers to a forged source sent to",
                                               "can have a service pass packets on to", "",
                                               "should reach, and cannot reach,"};
    const auto others = std::ssize(found.receivers.list()) - 1;
    return fmt::format("On {}, {} {} {} ({}){}", found.fabric, from,
                       verbs.at(static_cast<std::size_t>(found.how)), name_of(found.to), owner_of(found.to),
                       others > 0 ? " and " + base::counted(others, "other server") : "");
  }

  [[nodiscard]] base::Finding finding_of(const Case& found) const {
    const bool missing = found.how == Case::How::missing;
    std::string path;
    for (const Step& step : found.path) {
      path += fmt::format("{}{}: {}", path.empty() ? "" : "; ", step.place, step.action);
      if (step.at.file != 0) path += fmt::format(" ({})", result_.show(step.at));
    }
    return {missing ? "tenant-blocked" : "tenant-leak",
            Severity::error,
            fmt::format("{}. Example: {}. {}.", sentence(found), found.packet, path),
            {found.at.file != 0 ? result_.show(found.at) : found.fabric},
            "Mend that line, or load what 'closwright config' writes."};
  }

  Json cases(bool missing) {
    Json all = Json::array();
    std::vector<std::string> rest;
    for (const Case& found : result_.cases) {
      if ((found.how == Case::How::missing) != missing) continue;
      if (all.size() < cases_told) {
        result_.findings.push_back(finding_of(found));
      } else {
        rest.push_back(found.at.file != 0 ? result_.show(found.at) : found.fabric);
      }
      if (all.size() < cases_listed) all.push_back(to_json(found));
    }
    if (rest.empty()) return all;
    const std::string message =
        fmt::format("There {} {} of {}.", rest.size() == 1 ? "is" : "are",
                    base::counted(std::ssize(rest), "more group"), missing ? "missing connections" : "leaks");
    std::set<std::string> seen;
    std::erase_if(rest, [&](const std::string& place) { return !seen.insert(place).second; });
    result_.findings.push_back({missing ? "tenant-blocked" : "tenant-leak", Severity::error, message,
                                std::move(rest), "--json and --page show the paths of the first 1,000."});
    return all;
  }

  void report_doubts() {
    std::map<std::string, std::set<std::pair<Source, std::string>>> by_cause;
    for (const Doubt& doubt : result_.doubts) by_cause[doubt.cause].emplace(doubt.at, doubt.detail);
    for (const auto& [cause, places] : by_cause) {
      std::vector<std::string> where;
      where.reserve(places.size());
      for (const auto& [at, detail] : places)
        where.push_back(at.file == 0 ? detail : result_.show(at) + ": " + detail);
      std::string message =
          fmt::format("{}, so isolation is not proved: {}.", cause, base::join(where, "and", 3));
      result_.findings.push_back(
          {"not-proved", Severity::error, std::move(message), std::move(where),
           "docs/verify.md lists the files that are needed, and what is understood in them."});
    }
  }

  const Site& site_;
  Result& result_;
  std::size_t count_;
};

}  // namespace

Json report(const Site& site, Result& result) { return Reporter(site, result).json(); }

std::string summary(const Json& report) {
  const auto pairs = [](const Json& count) { return base::counted(count.get<std::int64_t>(), "pair"); };
  std::vector<std::string> apart;
  std::vector<std::string> open;
  std::string table;
  for (const auto& [name, fabric] : report["fabrics"].items()) {
    const std::string verdict = fabric["verdict"];
    if (verdict == "apart") apart.push_back(name);
    if (verdict == "left-open") open.push_back(name);
    table += fmt::format("  {:<16} {:<11} {}\n", name, verdict,
                         base::counted(fabric["configs"].get<int>(), "config file"));
  }
  std::string text = "Isolation is not proved.";
  if (report["proved"] == true) text = fmt::format("Tenants are apart on {}.", base::join(apart));
  if (!report["leaks"].empty()) text = "Tenants are not apart.";
  if (report["leaking_pairs"] > 0)
    text += fmt::format(" Traffic leaks between {} of servers.", pairs(report["leaking_pairs"]));
  if (report["missing_pairs"] > 0)
    text += fmt::format(" {} of servers should connect and cannot.", pairs(report["missing_pairs"]));
  if (!open.empty()) text += fmt::format(" All servers reach each other on {}.", base::join(open));
  const auto is_nvlink = [](const Json& finding) { return finding["code"] == "nvlink-shared"; };
  if (const Json findings = report.value("findings", Json::array());
      std::any_of(findings.begin(), findings.end(), is_nvlink))
    text += " Some tenants share an NVLink domain, which this does not cover.";
  if (report["reach"].empty()) return fmt::format("{}\n\n{}", text, table);
  return fmt::format("{}\n\n  {} of servers reachable, {} blocked\n{}", text,
                     pairs(report["pairs"]["reachable"]),
                     base::grouped(report["pairs"]["blocked"].get<std::int64_t>()), table);
}

}  // namespace closwright::tenancy::verify
