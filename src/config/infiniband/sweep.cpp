#include "config/infiniband/sweep.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <unordered_map>

#include "base/text.hpp"

namespace closwright::config::infiniband {
namespace {

using formats::Wiring;

/// Finds a name in any case, and with or without its domain. A spelling that two devices share finds none.
class Directory {
 public:
  void add(const std::string& name, std::uint32_t id) {
    add(whole_, base::lower(name), id);
    add(short_, base::lower(name.substr(0, name.find('.'))), id);
  }

  [[nodiscard]] std::uint32_t find(const std::string& name) const {
    if (const auto found = whole_.find(base::lower(name)); found != whole_.end()) return found->second;
    const auto found = short_.find(base::lower(name.substr(0, name.find('.'))));
    return found == short_.end() ? none : found->second;
  }

 private:
  using Map = std::unordered_map<std::string, std::uint32_t>;
  static void add(Map& map, const std::string& key, std::uint32_t id) {
    if (std::uint32_t& entry = map.try_emplace(key, id).first->second; entry != id) entry = none;
  }

  Map whole_;
  Map short_;
};

/// Server by server, and mlx5_9 before mlx5_10.
std::vector<SeenPort> seen_ports(const Wiring& sweep, const Intent& intent) {
  Directory names;
  std::unordered_map<std::uint64_t, cluster::ServerId> guids;
  for (const Host& host : intent.hosts) {
    names.add(host.name, host.server);
    names.add(host.planned, host.server);
    for (const Nic& nic : host.nics) {
      if (nic.guid) guids.emplace(*nic.guid, host.server);
    }
  }
  std::vector<SeenPort> ports;
  for (const Wiring::Link& link : sweep.links) {
    for (const auto& [own, other] : {std::pair{&link.a, &link.b}, {&link.b, &link.a}}) {
      const Wiring::Device& adapter = sweep.devices[own->device];
      if (adapter.kind != Wiring::Kind::adapter) continue;
      const std::uint64_t guid = own->guid != 0 ? own->guid : adapter.guid;
      if (guid == 0) continue;
      const auto known = guids.find(guid);
      ports.push_back({&adapter, guid, other->device, other->number,
                       known == guids.end() ? names.find(adapter.host) : known->second});
    }
  }
  std::ranges::sort(ports, {}, [](const SeenPort& port) {
    return std::tuple(port.server, port.adapter->adapter.size(), std::string_view(port.adapter->adapter),
                      port.guid);
  });
  return ports;
}

/// Matches a sweep to one subnet.
class Matcher {
 public:
  Matcher(const Wiring& sweep, const Subnet& subnet, std::vector<SeenPort> ports)
      : sweep_(&sweep),
        subnet_(&subnet),
        numbers_(subnet.fabric->switches.begin(), subnet.fabric->switches.end()),
        taken_(numbers_.size()),
        match_{&subnet, std::vector(sweep.devices.size(), none), std::move(ports)} {
    name_switches();
    for (auto first = match_.ports.begin(); first != match_.ports.end() && first->server != none;) {
      const auto end =
          std::ranges::upper_bound(first, match_.ports.end(), first->server, {}, &SeenPort::server);
      match_server({first, end});
      first = end;
    }
  }

  /// How well the two agree: a point for each sign, and more for those that cannot be chance.
  [[nodiscard]] std::size_t score() const {
    std::size_t points = 4 * static_cast<std::size_t>(std::ranges::count(taken_, true));
    for (const SeenPort& port : match_.ports) {
      if (port.nic == nullptr) continue;
      points += port.nic->guid == port.guid ? 4 : 1;
      points += (same_name(port, *port.nic) ? 1 : 0) + (same_number(port, *port.nic) ? 1 : 0);
    }
    return points;
  }

  Match finish() && {
    while (follow_cables()) {
    }
    return std::move(match_);
  }

 private:
  static bool same_name(const SeenPort& port, const Nic& nic) {
    return port.adapter->adapter == nic.rdma_device;
  }
  [[nodiscard]] bool same_leaf(const SeenPort& port, const Nic& nic) const {
    return match_.switches[port.leaf] == nic.leaf;
  }
  [[nodiscard]] bool same_number(const SeenPort& port, const Nic& nic) const {
    return numbers_[nic.leaf].of(subnet_->at(nic.leaf).ports[nic.leaf_port]) == port.leaf_port;
  }

  bool assign(std::size_t device, std::uint32_t index) {
    if (index == none || taken_[index] || match_.switches[device] != none) return false;
    match_.switches[device] = index;
    taken_[index] = true;
    return true;
  }

  void name_switches() {
    Directory names;
    std::unordered_map<std::uint64_t, std::uint32_t> guids;
    for (const std::uint32_t index : subnet_->switches) {
      const Switch& device = subnet_->at(index);
      names.add(device.name, index);
      names.add(device.planned, index);
      if (device.guid) guids.emplace(*device.guid, index);
    }
    std::map<std::uint32_t, std::vector<std::size_t>> claims;
    for (std::size_t device = 0; device < sweep_->devices.size(); ++device) {
      const Wiring::Device& seen = sweep_->devices[device];
      if (seen.kind != Wiring::Kind::network_switch) continue;
      if (const auto known = guids.find(seen.guid); known != guids.end()) assign(device, known->second);
      claims[names.find(seen.name)].push_back(device);
    }
    for (const auto& [index, devices] : claims) {
      if (devices.size() == 1) assign(devices.front(), index);
    }
  }

  void match_server(std::span<SeenPort> ports) const {
    std::vector<const Nic*> open;
    for (const Adapter& adapter :
         std::ranges::equal_range(subnet_->adapters, ports.front().server, {},
                                  [](const Adapter& each) { return each.host->server; }))
      open.push_back(adapter.nic);
    const auto pair_up = [&](const std::function<bool(const SeenPort&, const Nic&)>& fits) {
      for (SeenPort& port : ports) {
        const auto found = std::ranges::find_if(open, [&](const Nic* nic) { return fits(port, *nic); });
        if (port.nic != nullptr || found == open.end()) continue;
        port.nic = *found;
        open.erase(found);
      }
    };
    pair_up([](const auto& port, const auto& nic) { return nic.guid == port.guid; });
    pair_up([](const auto& port, const auto& nic) { return !nic.names_assumed && same_name(port, nic); });
    pair_up(
        [&](const auto& port, const auto& nic) { return same_leaf(port, nic) && same_number(port, nic); });
    pair_up([&](const auto& port, const auto& nic) { return same_leaf(port, nic); });
    const bool as_many = std::ranges::count(ports, nullptr, &SeenPort::nic) == std::ssize(open);
    pair_up([&](const auto& port, const auto& nic) { return as_many || same_name(port, nic); });
  }

  /// A switch is the one that most of its known neighbours are planned to lead to. False if that adds none.
  bool follow_cables() {
    std::map<int, std::map<std::uint32_t, int>> votes;
    for (const SeenPort& port : match_.ports) {
      if (port.nic != nullptr) ++votes[port.leaf][port.nic->leaf];
    }
    for (const Wiring::Link& link : sweep_->links) {
      for (const auto& [known, other] : {std::pair{&link.a, &link.b}, {&link.b, &link.a}}) {
        const std::uint32_t index = match_.switches[known->device];
        if (index == none || match_.switches[other->device] != none) continue;
        for (const SwitchPort& port : subnet_->at(index).ports) {
          if (numbers_[index].of(port) == known->number) ++votes[other->device][port.peer_switch];
        }
      }
    }
    bool added = false;
    for (const auto& [device, tally] : votes) {
      if (sweep_->devices[device].kind != Wiring::Kind::network_switch) continue;
      int all = 0;
      for (const auto& [index, count] : tally) all += count;
      for (const auto& [index, count] : tally) added = (2 * count > all && assign(device, index)) || added;
    }
    return added;
  }

  const Wiring* sweep_;
  const Subnet* subnet_;
  std::vector<PortNumbers> numbers_;
  std::vector<bool> taken_;
  Match match_;
};

}  // namespace

Match match_sweep(const Wiring& sweep, const Intent& intent, const std::vector<Subnet>& subnets) {
  const std::vector<SeenPort> ports = seen_ports(sweep, intent);
  std::optional<Matcher> best;
  std::size_t most = 0;
  for (const Subnet& subnet : subnets) {
    Matcher matcher(sweep, subnet, ports);
    const std::size_t score = matcher.score();
    if (score == most) best.reset();
    if (score > most) best = std::move(matcher);
    most = std::max(most, score);
  }
  return best ? std::move(*best).finish() : Match{};
}

}  // namespace closwright::config::infiniband
