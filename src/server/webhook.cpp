#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <ranges>

#include "base/json.hpp"
#include "monitor/wire.hpp"
#include "server/alerts.hpp"

namespace closwright::server {
namespace {

using base::Json;
using monitor::Millis;

enum Told : std::uint8_t { nothing, firing, resolved };

/// Alertmanager resolves an alert that it has not heard of again, after five minutes by default.
constexpr Millis reminder = monitor::minute;
constexpr Millis longest_pause = monitor::minute;

std::string rfc3339(Millis at) {
  const std::time_t seconds = at / 1000;
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec, at % 1000);
}

std::string joined(const std::vector<std::string>& items, const char* separator) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : separator) + item;
  return text;
}

/// Labels are an alert's identity, so whatever may change while it fires is an annotation.
Json postable(const KeptAlert& alert, const std::string& cluster, bool simulated) {
  std::vector<std::string> costs;
  costs.reserve(alert.costs.size());
  for (const auto& [job, slowdown] : alert.costs) {
    costs.push_back(fmt::format("job {} takes {:.0f}% longer, as simulated", job, slowdown * 100));
  }
  Json json{{"labels",
             {{"alertname", alert.code},
              {"cluster", cluster},
              {"key", alert.key},
              {"severity", alert.severity == base::Severity::error     ? "critical"
                           : alert.severity == base::Severity::warning ? "warning"
                                                                       : "info"},
              {"simulated", simulated ? "true" : "false"}}},
            {"annotations",
             {{"summary", (simulated ? "SIMULATED: " : "") + alert.message},
              {"description", joined(alert.evidence, "\n")},
              {"remedy", alert.remedy},
              {"where", joined(alert.where, ",")},
              {"jobs", joined(alert.jobs, ",")},
              {"tenants", joined(alert.tenants, ",")},
              {"cost", joined(costs, "\n")}}},
            {"startsAt", rfc3339(alert.since)}};
  if (alert.until) json["endsAt"] = rfc3339(*alert.until);
  return json;
}

/// What Alertmanager sends to a webhook, for a group of one alert.
Json notification(Json alert, const KeptAlert& kept) {
  const char* status = kept.until ? "resolved" : "firing";
  alert["status"] = status;
  if (!kept.until) alert["endsAt"] = "0001-01-01T00:00:00Z";
  alert["generatorURL"] = "";
  alert["fingerprint"] = fmt::format("{:016x}", kept.id);
  return {{"version", "4"},
          {"groupKey", kept.key},
          {"truncatedAlerts", 0},
          {"status", status},
          {"receiver", "closwright"},
          {"groupLabels", {{"key", kept.key}}},
          {"commonLabels", alert.at("labels")},
          {"commonAnnotations", alert.at("annotations")},
          {"externalURL", ""},
          {"alerts", Json::array({alert})}};
}

}  // namespace

Webhook::Webhook(const monitor::Endpoint& endpoint)
    : client_(endpoint), alertmanager_(endpoint.url.ends_with("/api/v2/alerts")) {}

void Webhook::deliver(State& state) {
  const Millis now = monitor::now();
  if (now < next_try_ && next_try_ - now <= longest_pause) return;
  monitor::Store& store = state.store();
  const std::shared_ptr<const Site> site = state.site();
  const monitor::Span span{
      std::min(now, store.extent().value_or(monitor::Span{now, now}).until) - monitor::day, end_of_time};
  const std::vector<KeptAlert> alerts = kept_alerts(store, *site, span);
  std::map<std::int64_t, std::int64_t> told;
  for (const monitor::Note& note : store.notes("alert", span, most_notes)) told[note.id] = note.told;
  const bool remind = alertmanager_ && now >= next_reminder_;
  std::string problem;
  for (const KeptAlert& alert : std::views::reverse(alerts)) {
    const Told due = alert.until ? resolved : firing;
    const std::int64_t last = told[alert.id];
    if ((alert.silenced && last == nothing) || (last == due && (!remind || due != firing))) continue;
    const Json json = postable(alert, site->description.name, state.simulated());
    const monitor::Reply reply =
        client_.post("", base::dump(alertmanager_ ? Json::array({json}) : notification(json, alert)));
    if (reply.ok()) {
      if (last != due) store.set_told(alert.id, due);
      continue;
    }
    problem = reply.problem();
    if (reply.worth_retrying()) break;  // Otherwise this one alert must not hold up the rest.
  }
  state.report("webhook", problem);
  pause_ = problem.empty() ? 0 : std::clamp<Millis>(2 * pause_, 1000, longest_pause);
  next_try_ = now + pause_;
  if (remind && problem.empty()) next_reminder_ = now + reminder;
}

}  // namespace closwright::server
