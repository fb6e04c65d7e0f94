#include "config/cli/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace closwright::config::cli {
namespace {

using description::IpProtocol;

bool marks_alike(const Profile& profile, const SwitchPort& port) {
  if (profile.speed != port.speed || profile.marking.has_value() != port.marking.has_value()) return false;
  return !port.marking ||
         (profile.marking->kmin == port.marking->kmin && profile.marking->kmax == port.marking->kmax &&
          profile.marking->pmax == port.marking->pmax);
}

void check_common(const Device& device, const Vendor& vendor) {
  if (device.fabric.spec->routing != description::Routing::minimal)
    device.cannot("routing over paths longer than the shortest", "BGP uses the shortest ones alone.");
  for (std::size_t index = 0; index < device.self.ports.size(); ++index) {
    const SwitchPort& port = device.self.ports[index];
    if (port.macsec && !vendor.has_keys(device.config, device.names[index])) {
      device.output.report(
          {"macsec-keys-missing",
           base::Severity::warning,
           fmt::format("The base config for {} holds no MACsec keys.", device.output.target()),
           {device.self.name},
           std::string(vendor.keys_remedy)});
    }
    if (!port.address)
      device.cannot("a bond's second port without an address", "The port is up and carries no traffic.");
  }
}

std::string wildcard(std::string_view side, Prefix prefix) {
  if (prefix.length == 0) return "";
  return fmt::format(" {} {} {}", side, base::dotted(prefix.network().address),
                     prefix.length == 32 ? "0" : base::dotted(~prefix.mask()));
}

}  // namespace

Device::Device(const Fabric& its_fabric, const Switch& itself, std::vector<std::string> port_names,
               Output& to)
    : fabric(its_fabric), self(itself), pfc(its_fabric.spec->pfc), output(to), names(std::move(port_names)) {
  for (const TrafficClass& each : fabric.classes) {
    if (each.lossless) lossless.push_back(each.priority);
    if (each.use == TrafficClass::Use::data) data.push_back(each.priority);
  }
  for (const SwitchPort& port : self.ports) {
    widest_split_ = std::max(widest_split_, port.split);
    const auto found =
        std::ranges::find_if(profiles, [&](const Profile& each) { return marks_alike(each, port); });
    profile_of.push_back(static_cast<std::size_t>(found - profiles.begin()));
    if (found != profiles.end()) continue;
    std::string name = fmt::format("ROCE_{}G", whole_gbps(port.speed));
    if (std::ranges::count(profiles, name, &Profile::name) > 0) name += fmt::format("_{}", profiles.size());
    profiles.push_back({std::move(name), port.speed, port.marking});
  }
  leaked_.reserve(self.vrfs.size());
  for (const Vrf& vrf : self.vrfs) {
    leaked_.push_back(std::ranges::any_of(
        self.vrfs, [&](const Vrf& other) { return std::ranges::count(other.leaks, vrf.name) > 0; }));
  }
}

void Device::cannot(const std::string& setting, const std::string& remedy, base::Severity severity) const {
  output.cannot(setting, self.name, remedy, severity);
}

std::int64_t Device::fit(std::string_view what, std::int64_t value, std::int64_t least,
                         std::int64_t most) const {
  const std::int64_t near = std::clamp(value, least, most);
  if (near != value)
    cannot(fmt::format("{} {} {}", what, value < least ? "below" : "above", near),
           fmt::format("{} is written.", near));
  return near;
}

std::int64_t Device::steps(std::string_view what, base::Time time, base::Time step, std::int64_t least,
                           std::int64_t most) const {
  const std::int64_t count = std::clamp<std::int64_t>((time + (step / 2)) / step, least, most);
  if (count * step != time)
    cannot(fmt::format("{} of {}", what, base::show(time)),
           fmt::format("{} is written.", base::show(count * step)));
  return count;
}

std::int64_t Device::percent(const description::Marking& marking) const {
  const std::int64_t whole = std::clamp<std::int64_t>(std::llround(marking.pmax * 100), 1, 100);
  if (std::abs(static_cast<double>(whole) - (marking.pmax * 100)) > 1e-6)
    cannot(fmt::format("a marking probability of {:g}%", marking.pmax * 100),
           fmt::format("{}% is written.", whole));
  return whole;
}

double Device::power_of_two(double alpha) const {
  const double near = std::clamp(std::exp2(std::floor(std::log2(alpha) + 1e-9)), 1.0 / 128, 8.0);
  if (std::abs((near / alpha) - 1) > 1e-6)
    cannot(fmt::format("a PFC alpha of {:g}", alpha), fmt::format("{:g} is written.", near));
  return near;
}

int Device::priority_of(int dscp) const {
  const auto found = std::ranges::find(fabric.classes, dscp, &TrafficClass::dscp);
  return found == fabric.classes.end() ? 0 : found->priority;
}

base::Bytes Device::resume_offset() const {
  if (pfc.xoff && pfc.xon) return *pfc.xoff - *pfc.xon;
  return pfc.resume_offset.value_or(2 * (fabric.spec->mtu + fabric.spec->header_bytes()));
}

int Device::slot_of(const SwitchPort& port) const { return ((port.number - 1) * widest_split_) + port.part; }

bool Device::has_bonds(std::uint32_t vrf) const {
  return std::ranges::any_of(
      self.ports, [&](const SwitchPort& port) { return port.bonded && port.address && port.vrf == vrf; });
}

std::vector<Prefix> Device::announced(std::uint32_t vrf) const {
  std::vector<Prefix> networks = self.vrfs.at(vrf).networks;
  if (!leaked(vrf)) return networks;
  for (const SwitchPort& port : self.ports) {
    if (port.vrf == vrf && port.address && !port.bonded &&
        std::ranges::count(networks, port.address->network()) == 0)
      networks.push_back(port.address->network());
  }
  return networks;
}

std::vector<std::string> Device::local_imports(const Vrf& vrf) const {
  std::vector<std::string> targets;
  for (const Vrf& other : self.vrfs) {
    if (std::ranges::count(vrf.leaks, other.name) > 0) targets.push_back(other.route_target);
  }
  return targets;
}

void Device::hash_only() const {
  const description::LoadBalancing kind = fabric.spec->load_balancing;
  // Under `reps` the NICs choose, by what they feed the hash.
  if (kind == description::LoadBalancing::ecmp || kind == description::LoadBalancing::reps) return;
  cannot(
      fmt::format("`load_balancing: {}`", name_of(kind)),
      "The switch hashes each flow. Put the platform's own commands in the base config, or simulate `ecmp`.");
}

void write_switches(const Vendor& vendor, std::span<const Fabric* const> fabrics, Output& output) {
  const std::string header = fmt::format(
      "Written by closwright for {}.\nNo real parser has checked this dialect: try it on one switch first.",
      vendor.software);
  for (const Fabric* fabric : fabrics) {
    for (const Switch& each : fabric->switches) {
      Device device(*fabric, each, vendor.port_names(*fabric, each), output);
      vendor.build(device);
      keep_base(device.config, *vendor.syntax, each.name, output);
      check_common(device, vendor);
      output.files.push_back({each.name + ".cfg", each.name, print(device.config, *vendor.syntax, header)});
    }
  }
}

void add_bond_policy(Device& device, std::string_view list, std::string_view match) {
  bool any = false;
  for (const SwitchPort& port : device.self.ports) {
    if (!port.bonded || !port.address) continue;
    device.config.add(fmt::format("{} BONDS index {} permit {} 32", list, device.slot_of(port) + 1,
                                  base::dotted(port.peer_address)));
    any = true;
  }
  if (any)
    device.config.add("route-policy BONDS permit node 10").add(fmt::format("if-match {} BONDS", match));
}

const Block* find(const Block& parent, std::string_view words) {
  const auto found = std::ranges::find_if(parent.children, [&](const Block& block) {
    return block.line.starts_with(words) &&
           (block.line.size() == words.size() || block.line[words.size()] == ' ');
  });
  return found == parent.children.end() ? nullptr : &*found;
}

std::int64_t whole_gbps(base::Rate rate) { return rate.bits_per_second / base::gbps(1).bits_per_second; }

std::int64_t kibibytes(base::Bytes bytes) { return base::divide_up<std::int64_t>(bytes, 1024); }

std::string with_mask(Prefix prefix) {
  return base::dotted(prefix.address) + ' ' + base::dotted(prefix.mask());
}

std::string grouped_mac(std::string_view mac, char separator) {
  return fmt::format("{1}{2}{0}{3}{4}{0}{5}{6}", separator, mac.substr(0, 2), mac.substr(3, 2),
                     mac.substr(6, 2), mac.substr(9, 2), mac.substr(12, 2), mac.substr(15, 2));
}

std::string_view queue_name(int priority) {
  static constexpr std::array<std::string_view, 8> names{"be",  "af1", "af2", "af3",
                                                         "af4", "ef",  "cs6", "cs7"};
  return names.at(static_cast<std::size_t>(priority));
}

std::string_view protocol_of(const Rule& rule) {
  static constexpr std::array<std::string_view, 4> names{"ip", "icmp", "tcp", "udp"};
  return names.at(static_cast<std::size_t>(rule.ports.protocol));
}

std::string ports_of(const Rule& rule) {
  const description::PortRange& ports = rule.ports;
  const bool has_ports = ports.protocol == IpProtocol::tcp || ports.protocol == IpProtocol::udp;
  if (!has_ports || (ports.first == 0 && ports.last == 65535)) return "";
  return ports.first == ports.last ? fmt::format("eq {}", ports.first)
                                   : fmt::format("range {} {}", ports.first, ports.last);
}

void add_rules(Block& acl, const Filter& filter, std::string_view established) {
  for (const Rule& rule : filter.rules) {
    std::string line = fmt::format(
        "rule {} {} {}{}{}", acl.children.size() + 1, rule.permit ? "permit" : "deny", protocol_of(rule),
        wildcard("source", rule.source), wildcard("destination", rule.destination));
    if (const std::string ports = ports_of(rule); !ports.empty())
      line.append(rule.reply ? " source-port " : " destination-port ").append(ports);
    if (rule.reply && rule.ports.protocol == IpProtocol::tcp) line.append(" ").append(established);
    acl.add(std::move(line));
  }
}

}  // namespace closwright::config::cli
