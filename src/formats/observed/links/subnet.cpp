#include "formats/observed/links/subnet.hpp"

#include <array>

#include "formats/observed/links/scan.hpp"

namespace closwright::formats::links {
namespace {

using Kind = Wiring::Kind;

struct Generation {
  std::string_view name;
  std::string_view signalling;  ///< As iblinkinfo prints a lane's gigabits.
  std::string_view sold;        ///< As ibdiagnet does.
  int mbps;
};

constexpr std::array<Generation, 9> generations{{{"SDR", "2.5", "2.5", 2'500},
                                                 {"DDR", "5.0", "5", 5'000},
                                                 {"QDR", "10.0", "10", 10'000},
                                                 {"FDR10", "FDR10", "FDR10", 10'000},
                                                 {"FDR", "14.0625", "14", 14'000},
                                                 {"EDR", "25.78125", "25", 25'000},
                                                 {"HDR", "53.125", "50", 50'000},
                                                 {"NDR", "106.25", "100", 100'000},
                                                 {"XDR", "212.5", "200", 200'000}}};

bool is_factory_default(std::string_view description) {
  return description.empty() ||
         has_any(description, {"Mellanox Technologies", "Infiniband HCA", "InfiniHost"}) ||
         description.starts_with("NVIDIA ");
}

/// "MF0;leaf1:MQM9700/U1", or for one chip of a director "MF0;core1:MCS8500/L01/U1".
std::string switch_name(std::string_view description) {
  if (is_factory_default(description)) return {};
  if (!description.starts_with("MF0;")) return std::string(description);
  const std::size_t colon = std::min(description.rfind(':'), description.size());
  std::string name(description.substr(4, colon - 4));
  const std::vector<std::string_view> parts = base::split(description.substr(colon), '/');
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i] != "U1") name.append("-").append(parts[i]);
  }
  return name;
}

void name_adapter(Wiring::Device& device, std::string_view description) {
  if (is_factory_default(description)) return;
  Scan scan(description);
  const std::string_view host = scan.word();
  device.adapter = base::trim(scan.rest);
  if (is_one_of(host.substr(0, host.find('.')), {"localhost", "ubuntu", "(none)"})) return;
  device.host = host;
  device.name = description;
}

void name(Wiring::Device& device) {
  const std::string_view description = base::trim(device.description);
  if (device.kind != Kind::network_switch && has(description, "Aggregation Node")) {
    device.kind = Kind::aggregation_node;
  } else if (device.kind == Kind::adapter) {
    name_adapter(device, description);
  } else {
    device.name = switch_name(description);
  }
}

/// What the second listing of a cable adds to the first.
void complete(Wiring::End& end, Wiring::End& again) {
  if (end.label.empty()) end.label = std::move(again.label);
  if (end.guid == 0) end.guid = again.guid;
  if (end.lid == 0) end.lid = again.lid;
}

int bits_of(std::string_view counter) {
  if (is_one_of(counter, {"LocalLinkIntegrityErrors", "ExcessiveBufferOverrunErrors"})) return 4;
  if (is_one_of(counter, {"LinkDownedCounter", "LinkErrorRecoveryCounter", "PortXmitConstraintErrors",
                          "PortRcvConstraintErrors"})) {
    return 8;
  }
  if (is_one_of(counter, {"PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts", "PortXmitWait"}))
    return 32;
  return counter.ends_with("Ext") || counter.ends_with("Extended") || counter.ends_with("Pkts") ? 64 : 16;
}

}  // namespace

void set_rate(Wiring::Link& link, int width, std::string_view lane) {
  link.width = width;
  for (const Generation& generation : generations) {
    if (width == 0 || !is_one_of(lane, {generation.name, generation.signalling, generation.sold})) continue;
    link.generation = generation.name;
    link.speed = base::mbps(std::int64_t{generation.mbps} * width);
  }
}

bool set_rate(Wiring::Link& link, std::string_view word) {
  Scan scan(word);
  const int width = scan.small();
  if (!scan.ok || width > 12 || !scan.accept("x")) return false;
  set_rate(link, width, scan.rest);
  return true;
}

void set_state(Wiring::Link& link, std::string_view state) {
  const std::string start = base::lower(base::trim(state).substr(0, 3));
  if (start == "ini") link.state = "Init";
  if (start == "arm") link.state = "Armed";
}

Counters::Counter port_counter(std::string_view name, std::string_view value) {
  const std::optional<std::uint64_t> count = whole_number(value);
  Counters::Counter counter{std::string(name), count.value_or(0), count.has_value()};
  counter.saturated = counter.value != 0 && counter.value == UINT64_MAX >> (64 - bits_of(name));
  counter.unit_bytes = name.starts_with("PortXmitData") || name.starts_with("PortRcvData") ? 4 : 0;
  return counter;
}

int Subnet::device(std::uint64_t guid, int line) {
  const auto [found, is_new] = by_guid_.try_emplace(guid, static_cast<int>(wiring_->devices.size()));
  if (is_new) wiring_->devices.push_back({.guid = guid, .line = line});
  return found->second;
}

int Subnet::device(std::string_view key, int line) {
  const auto [found, is_new] =
      by_key_.try_emplace(std::string(key), static_cast<int>(wiring_->devices.size()));
  if (is_new) wiring_->devices.push_back({.line = line});
  return found->second;
}

bool Subnet::add(Wiring::Link link) {
  const std::uint64_t a = key_of(link.a.device, link.a.number);
  const std::uint64_t b = key_of(link.b.device, link.b.number);
  const auto at_a = links_.find(a);
  const auto at_b = links_.find(b);
  if (at_a == links_.end() && at_b == links_.end()) {
    links_[a] = links_[b] = wiring_->links.size();
    link.a.port = std::to_string(link.a.number);
    link.b.port = std::to_string(link.b.number);
    wiring_->links.push_back(std::move(link));
    return true;
  }
  if (at_a == links_.end() || at_b == links_.end() || at_a->second != at_b->second) return false;
  Wiring::Link& first = wiring_->links[at_a->second];
  const bool same_way = key_of(first.a.device, first.a.number) == a;
  complete(first.a, same_way ? link.a : link.b);
  complete(first.b, same_way ? link.b : link.a);
  if (first.state.empty()) first.state = link.state;
  if (link.speed && (!first.speed || link.speed < first.speed)) set_rate(first, link.width, link.generation);
  return true;
}

void Subnet::add_idle(Wiring::End end) {
  end.port = std::to_string(end.number);
  wiring_->idle.push_back(std::move(end));
}

void Subnet::list_port(int device, int port) {
  Wiring::Device& listed = (*this)[device];
  listed.ports = std::max(listed.ports, port);
  listed.complete = ++listed_[device] >= listed.ports || listed.kind == Kind::adapter;
}

void Subnet::finish(Observation& seen) {
  std::ranges::for_each(wiring_->devices, name);
  std::unordered_map<std::string_view, int> hosts;
  double switches = 0;
  double adapters = 0;
  for (const Wiring::Device& device : wiring_->devices) {
    switches += device.kind == Kind::network_switch ? 1 : 0;
    adapters += device.kind == Kind::adapter || device.kind == Kind::aggregation_node ? 1 : 0;
    if (!device.host.empty()) ++hosts[device.host];
  }
  seen.figures = {{"switches", switches},
                  {"adapters", adapters},
                  {"hosts", hosts.size()},
                  {"links", wiring_->links.size()}};
  const auto unrated =
      std::ranges::find_if(wiring_->links, [](const auto& link) { return link.width > 0 && !link.speed; });
  if (unrated != wiring_->links.end()) {
    seen.findings.push_back(
        {"unknown-speed",
         base::Severity::warning,
         base::Location{seen.where.file, unrated->line}.text() +
             ": the speed of this link is not a known one.",
         {seen.where.file},
         "Collect it again with a version of the tool that knows the fabric's generation."});
  }
  if (wiring_->counters.ports.empty()) {
    seen.content = std::make_shared<Wiring>(std::move(static_cast<Wiring&>(*wiring_)));
  } else {
    seen.figures.emplace_back("ports", wiring_->counters.ports.size());
    seen.content = std::move(wiring_);
  }
}

}  // namespace closwright::formats::links
