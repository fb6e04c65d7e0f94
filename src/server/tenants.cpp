#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"
#include "config/tenant_change.hpp"
#include "config/tenant_verify.hpp"
#include "monitor/wire.hpp"
#include "server/tenure.hpp"
#include "tenancy/output.hpp"

namespace closwright::server {
namespace {

using base::Json;
using monitor::Millis;
using tenancy::Action;

Response list_tenants(State& state, const Request& request) {
  const std::shared_ptr<const Site> site = state.site();
  base::Findings findings;
  Json json = tenancy::listing(site->description, site->cluster, findings);
  if (request.caller.role != Role::tenant) {
    json["findings"] = base::to_json(findings);
    return reply(json);
  }
  Json own = Json::object();
  const std::string& name = request.caller.tenant;
  if (json.at("tenants").contains(name)) own[name] = json.at("tenants").at(name);
  return reply({{"format", json.at("format")}, {"tenants", own}});
}

template <Action Asked>
Response edit_tenant(State& state, const Request& request) {
  const Json body = Asked == Action::remove
                        ? request.object({"tenant", "dry_run"})
                        : request.object({"tenant", "servers", "gpus", "with", "dry_run"});
  tenancy::Request asked{Asked, text_in(body, "tenant"), text_in(body, "servers", "")};
  if (body.contains("gpus")) asked.gpus = static_cast<int>(integer_in(body, "gpus", 1, base::limits::gpus));
  const Json with = body.value("with", Json::object());
  const Json dry_run = body.value("dry_run", Json(false));
  if (!with.is_object() || !dry_run.is_boolean()) {
    throw base::ValueError("with must be an object, and dry_run true or false",
                           R"(For example: {"tenant": "red", "gpus": 64, "with": {"cap": "100G"}}.)");
  }
  for (const auto& [key, value] : with.items()) {
    asked.with.push_back(key + "=" + (value.is_null() ? "" : base::dump(value)));
  }
  const config::TenantChange change = config::change_tenant(
      state.file(), asked, {.user = "serve:" + request.caller.name, .dry_run = dry_run.get<bool>()});
  try {
    state.follow();
  } catch (const std::runtime_error& error) {
    throw Refusal(500, std::string("the description was changed, but cannot be followed: ") + error.what());
  }
  return reply(to_json(change));
}

Response verify_tenants(State& state, const Request& /*request*/) {
  namespace verify = tenancy::verify;
  const std::shared_ptr<const Site> site = state.site();
  if (site->intent == nullptr)
    throw Refusal(409, "there are no configs to verify: " + site->network.refusal());
  const verify::Site cabled = config::site_to_verify(*site->intent);
  base::Findings findings;
  verify::Result result = verify::verify(cabled, config::own_configs(*site->intent, "", findings));
  Json json = verify::report(cabled, result);
  findings.insert(findings.end(), result.findings.begin(), result.findings.end());
  json["source"] = "planned";
  json["findings"] = base::to_json(findings);
  return reply(json);
}

Response give_usage(State& state, const Request& request) {
  const auto whole_minute = [](Millis at) {
    return (at + monitor::minute - 1) / monitor::minute * monitor::minute;
  };
  const monitor::Span asked = request.span(30 * monitor::day);
  const monitor::Span span{whole_minute(asked.from), whole_minute(asked.until)};
  const Millis until = std::min(span.until, monitor::now());
  std::map<std::string, monitor::Traffic> traffic = state.store().traffic(span);
  std::map<std::string, Millis> gpu_time;
  for (const monitor::Holding& holding : state.store().holdings()) {
    const Millis held = std::min(until, holding.until.value_or(until)) - std::max(span.from, holding.from);
    if (held <= 0) continue;
    gpu_time[holding.tenant] += held * holding.gpus;
    traffic.try_emplace(holding.tenant);
  }
  Json tenants = Json::object();
  for (const auto& [tenant, bytes] : traffic) {
    if (request.caller.role == Role::tenant && tenant != request.caller.tenant) continue;
    tenants[tenant] = {{"gpu_hours", static_cast<double>(gpu_time[tenant]) / monitor::hour},
                       {"tx_bytes", std::round(bytes.tx_bytes)},
                       {"rx_bytes", std::round(bytes.rx_bytes)}};
  }
  return reply({{"simulated", state.simulated()},
                {"from_ms", span.from},
                {"until_ms", span.until},
                {"tenants", tenants}});
}

}  // namespace

Routes tenant_routes() {
  return {
      {"GET", "/api/v1/tenants", Access::view, {}, list_tenants},
      {"GET", "/api/v1/usage", Access::view, {"from_ms", "until_ms"}, give_usage},
      {"GET", "/api/v1/tenants/verify", Access::admin, {}, verify_tenants},
      {"POST", "/api/v1/tenants/add", Access::admin, {}, edit_tenant<Action::add>},
      {"POST", "/api/v1/tenants/grow", Access::admin, {}, edit_tenant<Action::grow>},
      {"POST", "/api/v1/tenants/shrink", Access::admin, {}, edit_tenant<Action::shrink>},
      {"POST", "/api/v1/tenants/remove", Access::admin, {}, edit_tenant<Action::remove>},
  };
}

}  // namespace closwright::server
