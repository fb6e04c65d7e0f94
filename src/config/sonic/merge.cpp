#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.hpp"
#include "config/sonic/database.hpp"

namespace closwright::config::sonic {
namespace {

using Json = nlohmann::json;

Json read_base(const Base& base) {
  const char* const remedy = "Name a config_db.json as `config save` writes it.";
  const auto is_shallow = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    constexpr int deepest = 8;
    if (depth > deepest)
      throw base::InputError({base.file}, "it is nested deeper than a config_db.json", remedy);
    return true;
  };
  Json tables;
  try {
    tables = Json::parse(base.text, is_shallow);
  } catch (const Json::parse_error& error) {
    const auto before = std::string_view(base.text).substr(0, error.byte > 0 ? error.byte - 1 : 0);
    throw base::InputError({base.file, static_cast<int>(std::ranges::count(before, '\n')) + 1},
                           "this is not JSON", remedy);
  } catch (const Json::out_of_range&) {
    throw base::InputError({base.file}, "a number in it is too large", remedy);
  }
  const auto is_object = [](const Json& value) { return value.is_object(); };
  if (!tables.is_object()) throw base::InputError({base.file, 1}, "it is no object of tables", remedy);
  for (const auto& [name, table] : tables.items()) {
    if (!table.is_object() || !std::all_of(table.begin(), table.end(), is_object))
      throw base::InputError({base.file}, base::quote(name) + " is no table of entries", remedy);
  }
  return tables;
}

std::string text_in(const Json& entry, const char* field) {
  return entry.contains(field) && entry[field].is_string() ? entry[field].get<std::string>() : "";
}

class Merger {
 public:
  Merger(const Fitting& fit, Json base, Json ours)
      : fit_(fit), site_(std::move(base)), ours_(std::move(ours)) {}

  Json run() && {
    keep_identity();
    if (!has(site_, "MACSEC_PROFILE", "closwright")) report_missing_keys(fit_);
    sort_ports();
    for (const auto& [table, entries] : site_.items()) drop_displaced(table, entries);
    for (const auto& [table, entries] : ours_.items()) {
      for (const auto& [key, entry] : entries.items()) lay_over(table, key, entry);
    }
    report_conflicts();
    return std::move(site_);
  }

 private:
  static bool has(const Json& tables, const std::string& table, std::string_view key) {
    return tables.contains(table) && tables[table].contains(key);
  }

  void report_conflicts() const {
    if (site_["BUFFER_POOL"].size() > ours_["BUFFER_POOL"].size()) {
      fit_.report("base-conflict", base::Severity::warning,
                  "The base config has buffer pools of its own, and the planned ones take the whole buffer.",
                  "Take them, and the profiles that use them, out of the base config.");
    }
    if (conflicts_.empty()) return;
    const std::vector<std::string> tables(conflicts_.begin(), conflicts_.end());
    fit_.report(
        "base-conflict", base::Severity::warning,
        fmt::format("The plan replaces what the base config has in {}.", base::printable(base::join(tables))),
        "Compare the two files. Take those entries out of the base config, or change the description.");
  }

  /// The site knows its hardware better, and a wrong management address would cut the switch off.
  void keep_identity() {
    Json& own = ours_["DEVICE_METADATA"]["localhost"];
    const auto keep = [&](const std::string& what) {
      fit_.report("base-conflict", base::Severity::warning,
                  fmt::format("The base config's {} is not the planned one, and is kept.", what),
                  "Check that the base config, the inventory and the port_config.ini are of this switch.");
    };
    for (const char* field : {"hwsku", "mac"}) {
      if (!has(site_, "DEVICE_METADATA", "localhost")) break;
      const std::string theirs = text_in(site_["DEVICE_METADATA"]["localhost"], field);
      if (theirs.empty()) continue;
      if (own.contains(field) && base::lower(text_in(own, field)) != base::lower(theirs)) keep(field);
      own.erase(field);
    }
    if (site_.value("MGMT_INTERFACE", Json()).empty()) {
      report_assumed_gateway(fit_);
      return;
    }
    const auto& address = fit_.device.management;
    if (address && !has(site_, "MGMT_INTERFACE", "eth0|" + base::dotted(*address)))
      keep("management address");
    ours_.erase("MGMT_INTERFACE");
    if (site_.contains("MGMT_PORT")) ours_.erase("MGMT_PORT");
  }

  /// A port without a planned cable stays as the site has it, unless its lanes are needed.
  void sort_ports() {
    std::set<std::string> used_lanes;
    const auto lanes_of = [](const Json& port) {
      const std::string text = text_in(port, "lanes");
      const std::vector<std::string_view> lanes = base::split(text, ',');
      return text.empty() ? std::vector<std::string>() : std::vector<std::string>(lanes.begin(), lanes.end());
    };
    const auto overlaps = [&](const Json& port, const std::set<std::string>& lanes) {
      return std::ranges::any_of(lanes_of(port),
                                 [&](const std::string& lane) { return lanes.contains(lane); });
    };
    Json& ports = ours_["PORT"];
    std::set<std::string> used_cages;
    for (const auto& [name, port] : ports.items()) {
      if (!port.contains("description")) continue;
      cabled_.insert(name);
      used_cages.insert(text_in(port, "index"));
    }
    std::vector<std::string> spare;
    for (const auto& [name, port] : ports.items()) {
      if (!used_cages.contains(text_in(port, "index"))) {
        spare.push_back(name);
        continue;
      }
      for (const std::string& lane : lanes_of(port)) used_lanes.insert(lane);
    }
    const Json theirs = site_.value("PORT", Json::object());
    std::set<std::string> kept_lanes;
    for (const auto& [name, port] : theirs.items()) {
      if (ports.contains(name) && std::ranges::count(spare, name) == 0) continue;
      if (overlaps(port, used_lanes)) {
        gone_.insert(name);
      } else {
        for (const std::string& lane : lanes_of(port)) kept_lanes.insert(lane);
      }
    }
    for (const std::string& name : spare) {
      if (!theirs.contains(name) && !overlaps(ports[name], kept_lanes)) continue;
      ports.erase(name);
      ours_["BREAKOUT_CFG"].erase(name);
    }
  }

  [[nodiscard]] bool is_displaced(const std::string& table, const std::string& key) const {
    constexpr std::array<std::string_view, 6> by_port{"INTERFACE", "BUFFER_PG",   "BUFFER_QUEUE",
                                                      "QUEUE",     "VLAN_MEMBER", "PORTCHANNEL_MEMBER"};
    if (has(ours_, table, key)) return false;
    const std::vector<std::string_view> parts = base::split(key, '|');
    if (parts.empty()) return false;
    if (table == "ACL_RULE") return has(ours_, "ACL_TABLE", parts.front());
    const bool ours_alone = std::ranges::count(by_port, table) > 0;
    return std::ranges::any_of(parts, [&](std::string_view part) {
      return gone_.contains(part) || (ours_alone && cabled_.contains(part));
    });
  }

  void drop_displaced(const std::string& table, Json& entries) {
    std::vector<std::string> keys;
    for (const auto& [key, entry] : entries.items()) {
      if (is_displaced(table, key)) keys.push_back(key);
      if (table == "CABLE_LENGTH") {
        for (const std::string& port : gone_) entry.erase(port);
      }
      if (table == "ACL_TABLE" && entry.contains("ports") && entry["ports"].is_array()) {
        std::erase_if(entry["ports"].get_ref<Json::array_t&>(), [&](const Json& port) {
          return port.is_string() && gone_.contains(port.get<std::string>());
        });
      }
      if (table == "BGP_NEIGHBOR" && key.find('|') == std::string::npos) {
        fit_.report(
            "base-conflict", base::Severity::warning,
            "The base config has BGP neighbours without a VRF in their key. They stay in the file, but "
            "frrcfgd starts no session with them.",
            "Write them as default|ADDRESS, with a BGP_NEIGHBOR_AF entry.");
      }
    }
    for (const std::string& key : keys) {
      entries.erase(key);
      conflicts_.insert(table);
    }
  }

  void lay_over(const std::string& table, const std::string& key, const Json& entry) {
    Json& merged = site_[table][key];
    if (merged.is_null()) merged = Json::object();
    // A field left over in one of these would change what the planned ones mean.
    const bool whole = table == "ACL_RULE" || table == "BUFFER_PROFILE" || table == "BUFFER_POOL" ||
                       table == "QUEUE" || table == "PORT_QOS_MAP" || table == "INTERFACE" ||
                       table == "SCHEDULER";
    bool differs = whole && !merged.empty() && merged != entry;
    if (whole) merged = entry;
    for (const auto& [field, value] : entry.items()) {
      differs = differs || (merged.contains(field) && merged[field] != value);
      merged[field] = value;
    }
    if (table == "PORT" && !entry.contains("subport")) merged.erase("subport");
    if (differs) conflicts_.insert(table);
  }

  const Fitting& fit_;
  Json site_;
  Json ours_;
  std::set<std::string, std::less<>> cabled_;
  std::set<std::string, std::less<>> gone_;  ///< The site's ports whose lanes the plan gives to others.
  std::set<std::string> conflicts_;          ///< Tables.
};

std::string escaped(const std::string& text) {
  const std::string quoted = Json(text).dump();
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

std::string merge(const Fitting& fit, const Base& base, const std::string& ours) {
  const Json merged = Merger(fit, read_base(base), Json::parse(ours)).run();
  Database database;
  for (const auto& [table, entries] : merged.items()) {
    const std::string name = escaped(table);
    for (const auto& [key, entry] : entries.items()) database.add_json(name, escaped(key), entry.dump());
  }
  return database.text();
}

std::optional<File> patch(const File& from, const File& to) {
  const auto parse = [](const File& file) {
    return file.content.empty() ? Json::object() : Json::parse(file.content);
  };
  std::string text = "[";
  for (const Json& step : Json::diff(parse(from), parse(to)))
    text += (text.size() == 1 ? "\n  " : ",\n  ") + step.dump();
  return File{to.path.substr(0, to.path.rfind('/') + 1) + "patch.json", to.device, text + "\n]\n"};
}

}  // namespace closwright::config::sonic
