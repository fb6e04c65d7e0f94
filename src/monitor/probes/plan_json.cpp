#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "description/description.hpp"
#include "monitor/probes/plan.hpp"

namespace closwright::monitor {
namespace {

using base::Json;

[[noreturn]] void refuse(const std::string& cause) {
  throw base::ValueError(cause, "Write the plan with 'closwright probes FILE --json'.");
}

const Json& field(const Json& object, const char* key, bool (Json::*fits)() const noexcept,
                  const char* kind) {
  const auto found = object.find(key);
  if (found == object.end() || !((*found).*fits)()) refuse(fmt::format("'{}' must be {}", key, kind));
  return *found;
}

std::string word(const Json& object, const char* key) {
  auto text = field(object, key, &Json::is_string, "text").get<std::string>();
  if (text.empty() || text.size() > 255 || base::printable(text) != text)
    refuse(fmt::format("'{}' must be a name, not {}", key, base::quote(text)));
  return text;
}

int number(const Json& object, const char* key, std::uint64_t most) {
  const auto value = field(object, key, &Json::is_number_unsigned, "a whole number").get<std::uint64_t>();
  if (value > most) refuse(fmt::format("'{}' must be at most {}", key, most));
  return static_cast<int>(value);
}

ProbeEnd read_end(const Json& object) {
  constexpr base::Ipv4 first_multicast = 0xe0000000;
  const std::string text = word(object, "address");
  const base::Ipv4 address = base::parse_ipv4(text).value_or(0);
  if (address == 0 || address >= first_multicast)
    refuse(base::quote(text) + " is not one host's IPv4 address");
  return {{word(object, "device"), word(object, "port")}, address};
}

Json to_json(const ProbeEnd& end) {
  return {{"device", end.place.device}, {"port", end.place.port}, {"address", base::dotted(end.address)}};
}

}  // namespace

std::int64_t ProbePlan::flows() const {
  std::int64_t count = 0;
  for (const ProbingNic& nic : nics) count += nic.source_ports * std::ssize(nic.targets);
  return count;
}

ProbePlan ProbePlan::share(std::string_view server) const {
  const auto short_name = [](std::string_view name) { return base::lower(name.substr(0, name.find('.'))); };
  ProbePlan own;
  for (const ProbingNic& nic : nics) {
    if (nic.place.device == server) own.nics.push_back(nic);
  }
  if (!own.nics.empty()) return own;
  const std::string wanted = short_name(server);
  for (const ProbingNic& nic : nics) {
    if (short_name(nic.place.device) != wanted) continue;
    if (!own.nics.empty() && own.nics.front().place.device != nic.place.device) return {};
    own.nics.push_back(nic);
  }
  return own;
}

std::string write_probe_plan(const ProbePlan& plan) {
  Json json{{"format", description::format_version}, {"flows", plan.flows()}};
  if (plan.links > 0) {
    json["links"] = plan.links;
    json["links_reached"] = plan.links_reached;
    json["chance"] = plan.chance;
  }
  Json& nics = json["nics"] = Json::array();
  for (const ProbingNic& nic : plan.nics) {
    Json& own = nics.emplace_back(to_json(nic));
    own["dscp"] = nic.dscp;
    own["source_ports"] = nic.source_ports;
    Json& targets = own["targets"] = Json::array();
    for (const ProbeEnd& target : nic.targets) targets.push_back(to_json(target));
  }
  return base::dump(json);
}

ProbePlan read_probe_plan(std::string_view json) {
  // Ordered objects copy their members as they grow, which deep nesting would make overflow the stack.
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 8) refuse("it is nested too deeply");
    return true;
  };
  Json root;
  try {
    root = Json::parse(json, shallow);
  } catch (const Json::exception& error) {
    refuse("it is not JSON: " + base::printable(std::string(error.what()).substr(0, 160)));
  }
  ProbePlan plan;
  for (const Json& item : field(root, "nics", &Json::is_array, "a list")) {
    ProbingNic nic{read_end(item), number(item, "dscp", 63), number(item, "source_ports", most_source_ports)};
    for (const Json& target : field(item, "targets", &Json::is_array, "a list"))
      nic.targets.push_back(read_end(target));
    plan.nics.push_back(std::move(nic));
  }
  return plan;
}

}  // namespace closwright::monitor
