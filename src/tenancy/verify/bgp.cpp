#include "tenancy/verify/bgp.hpp"

#include <algorithm>
#include <set>

namespace closwright::tenancy::verify {
namespace {

/// What one switch wants of the switch at the other end of a cable.
struct Offer {
  bool ipv4 = false;
  bool evpn = false;
  const Mention* map_in = nullptr;
  const Mention* map_out = nullptr;
};

class Matcher {
 public:
  Matcher(const Network& network, Doubts& doubts)
      : network_(network), doubts_(doubts), loopbacks_(network.devices.size()) {
    for (std::size_t id = 0; id < network.devices.size(); ++id) {
      for (const auto& [name, interface] : network.devices[id].interfaces) {
        for (const Prefix address : interface.addresses) {
          if (address.length == 32) loopbacks_[id].push_back(base::dotted(address.address));
        }
      }
    }
  }

  Offer offer_at(const Port& port) {
    Offer offer;
    const Port& far = network_.ports[port.peer];
    const bool up = port.table == port.device && far.table == far.device;
    add(port, port.name, up, true, offer);
    for (const std::string& address : loopbacks_[far.device]) add(port, address, up, false, offer);
    const Interface* other = far.routed;
    if (const auto& all = network_.devices[far.device].interfaces; other == nullptr && all.contains(far.name))
      other = &all.find(far.name)->second;
    for (std::size_t i = 0; other != nullptr && i < other->addresses.size(); ++i) {
      const Ipv4 address = other->addresses[i].address;
      const bool near =
          std::ranges::any_of(port.addresses, [&](Pattern own) { return own.meets({address, ~0U}); });
      add(port, base::dotted(address), up && near, true, offer);
    }
    return offer;
  }

  /// A server or a router outside the plan could announce anything.
  void report_strangers() {
    for (const Device& device : network_.devices) {
      for (const auto& [name, peer] : device.peers) {
        if (peer.down || known_.contains(&peer)) continue;
        if (base::parse_ipv4(name) || name.find(':') != std::string::npos || device.interfaces.contains(name))
          doubts_.push_back(
              {"A BGP neighbour is no switch at the other end of a planned cable", name, peer.at});
      }
    }
  }

 private:
  void add(const Port& port, const std::string& name, bool up, bool direct, Offer& offer) {
    const Device& device = network_.devices[port.device];
    const auto found = device.peers.find(name);
    if (found == device.peers.end()) return;
    const Peer& peer = found->second;
    known_.insert(&peer);
    const auto named = device.peers.find(peer.group);
    const Peer& group = named != device.peers.end() ? named->second : peer;
    const std::uint32_t wanted = peer.asn != 0 ? peer.asn : group.asn;
    const std::uint32_t actual = network_.devices[network_.ports[port.peer].device].asn;
    if (!up || peer.down || group.down || (wanted != actual && wanted != Peer::external)) return;
    if (actual == device.asn) doubts_.push_back({"A BGP session runs inside one AS", name, peer.at});
    offer.evpn = offer.evpn || peer.evpn.value_or(group.evpn.value_or(false));
    if (!direct || !peer.ipv4.value_or(group.ipv4.value_or(device.ipv4_by_default))) return;
    const auto map = [&](const Mention& own, const Mention& shared) {
      const Mention& chosen = own.name.empty() ? shared : own;
      return device.check_map(chosen, doubts_) ? &chosen : nullptr;
    };
    offer = {true, offer.evpn, map(peer.map_in, group.map_in), map(peer.map_out, group.map_out)};
  }

  const Network& network_;
  Doubts& doubts_;
  std::vector<std::vector<std::string>> loopbacks_;
  std::set<const Peer*> known_;
};

}  // namespace

Bgp::Bgp(const Network& network, Doubts& doubts) : network_(network), sessions_(network.devices.size()) {
  Matcher matcher(network, doubts);
  std::vector<Offer> offers(network.ports.size());
  for (PortId id = 0; id < offers.size(); ++id) {
    if (network.ports[id].peer != none) offers[id] = matcher.offer_at(network.ports[id]);
  }
  matcher.report_strangers();
  for (PortId id = 0; id < offers.size(); ++id) {
    const Port& port = network.ports[id];
    if (!offers[id].ipv4 || !offers[port.peer].ipv4) continue;
    sessions_[port.device].push_back(
        {id, port.peer, network.ports[port.peer].device, offers[id].map_out, offers[port.peer].map_in});
    has_policies_ = has_policies_ || offers[id].map_in != nullptr || offers[id].map_out != nullptr;
  }
  islands_ =
      components(network, [&](PortId id) { return offers[id].evpn && offers[network.ports[id].peer].evpn; });
}

const Bgp::Spread& Bgp::spread(Prefix prefix, const std::vector<std::uint32_t>& origins) {
  const auto [entry, is_new] = spreads_.try_emplace({has_policies_ ? prefix : Prefix{}, origins});
  Spread& result = entry->second;
  if (!is_new) return result;
  const std::vector<Device>& devices = network_.devices;
  result = {std::vector<bool>(devices.size()), std::vector<bool>(network_.ports.size())};
  std::vector<std::vector<std::uint32_t>> paths(devices.size());  // The AS path that each passes on.
  std::vector<std::uint32_t> order = origins;
  for (const std::uint32_t origin : origins) paths[origin] = {devices[origin].asn};
  for (std::size_t next = 0; next < order.size(); ++next) {
    const std::uint32_t from = order[next];
    for (const Session& session : sessions_[from]) {
      std::vector<std::uint32_t>& path = paths[session.peer];
      if (!path.empty() && path.size() != paths[from].size() + 1) continue;
      if (std::ranges::count(paths[from], devices[session.peer].asn) > 0) continue;
      if (session.map_out != nullptr && !devices[from].passes(*session.map_out, prefix)) continue;
      if (session.peer_map_in != nullptr && !devices[session.peer].passes(*session.peer_map_in, prefix))
        continue;
      result.forward[session.peer_port] = true;
      if (!path.empty()) continue;
      path = paths[from];
      path.push_back(devices[session.peer].asn);
      result.learnt[session.peer] = true;
      order.push_back(session.peer);
    }
  }
  return result;
}

}  // namespace closwright::tenancy::verify
