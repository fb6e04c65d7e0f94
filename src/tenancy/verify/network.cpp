#include "tenancy/verify/network.hpp"

#include <algorithm>
#include <bit>

namespace closwright::tenancy::verify {
namespace {

Pattern far_end_of(Prefix address) {
  if (address.length == 31) return {address.address ^ 1U, ~0U};
  if (address.length == 30) return {address.address ^ 3U, ~0U};
  return Pattern::of(address);
}

std::optional<Ipv4> tunnel_end_of(const Device& device) {
  if (std::ranges::none_of(device.vrfs, [](const auto& entry) { return entry.second.vni != 0; })) return {};
  const auto source = device.interfaces.find(device.tunnel_source);
  if (source == device.interfaces.end()) return base::parse_ipv4(device.tunnel_source);
  if (source->second.addresses.empty()) return {};
  return source->second.addresses.front().address;
}

void bind(const Device& device, const std::vector<Mention>& names, std::vector<const Filter*>& to,
          Doubts& doubts) {
  for (const Mention& name : names) {
    const auto found = device.filters.find(name.name);
    if (found == device.filters.end()) {
      doubts.push_back({"A port names an ACL that is not defined", name.name, name.at});
      continue;
    }
    to.push_back(&found->second);
    doubts.insert(doubts.end(), found->second.doubts.begin(), found->second.doubts.end());
  }
}

void resolve(Network& network, Port& port, Doubts& doubts) {
  const Device& device = network.devices[port.device];
  const auto own = device.interfaces.find(port.name);
  if (own == device.interfaces.end()) {
    doubts.push_back({"A port that has a cable is not in its switch's config", port.name, device.at});
    return;
  }
  port.at = own->second.at;
  if (own->second.down) return;
  port.own = port.routed = &own->second;
  bind(device, port.own->in, port.in, doubts);
  bind(device, port.own->out, port.out, doubts);
  if (const int vlan = port.vlan(); vlan != 0) {
    if (const auto wide = device.stretched_vlans.find(vlan); wide != device.stretched_vlans.end())
      doubts.push_back({"A VLAN goes on beyond its switch", "VLAN " + std::to_string(vlan), wide->second});
    const auto gateway = std::ranges::find_if(device.interfaces, [&](const auto& entry) {
      return entry.second.gateway_of == vlan && !entry.second.down;
    });
    port.routed = gateway != device.interfaces.end() ? &gateway->second : nullptr;
    if (port.routed == nullptr) return;
    bind(device, port.routed->in, port.in, doubts);
    bind(device, port.routed->out, port.out, doubts);
  }
  port.table = network.table_ids[port.device].at(port.routed->vrf.name);
  for (const Prefix address : port.routed->addresses) port.addresses.push_back(far_end_of(address));
}

void check_vlans(const Network& network, std::uint32_t device, Doubts& doubts) {
  const std::span ports =
      std::span(network.ports)
          .subspan(network.first_port[device], network.first_port[device + 1] - network.first_port[device]);
  for (const Port& port : ports) {
    if (port.peer != none && port.vlan() != 0 && std::ranges::count(ports, port.vlan(), &Port::vlan) > 1)
      doubts.push_back({"A VLAN goes on beyond its switch", "VLAN " + std::to_string(port.vlan()), port.at});
  }
}

}  // namespace

Network::Network(const Cabling& its_cabling, std::vector<Device> its_devices,
                 const std::vector<std::vector<std::string>>& port_names, Doubts& doubts)
    : cabling(its_cabling), devices(std::move(its_devices)), first_port{0}, table_ids(devices.size()) {
  for (std::uint32_t id = 0; id < devices.size(); ++id) {
    first_port.push_back(first_port.back() + static_cast<PortId>(cabling.switches[id].ports.size()));
    tables.push_back({id, main_vrf});
    table_ids[id].emplace(main_vrf, id);
  }
  ports.reserve(first_port.back());
  for (std::uint32_t id = 0; id < devices.size(); ++id) {
    Device& device = devices[id];
    for (auto& [name, filter] : device.filters) filter.sort();
    for (const auto& [name, port] : device.interfaces)
      device.vrfs.try_emplace(port.vrf.name, Vrf{port.vrf.at});
    for (const auto& [name, vrf] : device.vrfs) {
      if (table_ids[id].emplace(name, tables.size()).second) tables.push_back({id, name});
    }
    tunnel_ends.push_back(tunnel_end_of(device));
    doubts.insert(doubts.end(), device.doubts.begin(), device.doubts.end());
    for (std::size_t i = 0; i < cabling.switches[id].ports.size(); ++i) {
      const Cabling::Port& cable = cabling.switches[id].ports[i];
      Port& port =
          ports.emplace_back(Port{id,
                                  {},
                                  cable.server,
                                  cable.peer == none ? none : first_port[cable.peer] + cable.peer_port,
                                  cable.standby});
      if (port_names[id].empty()) continue;
      port.name = port_names[id][i];
      resolve(*this, port, doubts);
    }
    check_vlans(*this, id, doubts);
  }
}

std::vector<std::uint32_t> components(const Network& network, const std::function<bool(PortId)>& joins) {
  std::vector<std::uint32_t> result(network.devices.size(), none);
  for (std::uint32_t first = 0; first < result.size(); ++first) {
    for (std::vector<std::uint32_t> open{first}; !open.empty();) {
      const std::uint32_t device = open.back();
      open.pop_back();
      if (result[device] != none) continue;
      result[device] = first;
      for (PortId id = network.first_port[device]; id < network.first_port[device + 1]; ++id) {
        if (network.ports[id].peer != none && joins(id))
          open.push_back(network.ports[network.ports[id].peer].device);
      }
    }
  }
  return result;
}

Nesting::Nesting(const std::vector<Prefix>& prefixes) {
  std::uint64_t next = 0;
  std::uint32_t open = none;
  const auto fill = [&](std::uint64_t end) {
    while (open != none && next < end) {
      const int bits = std::min(std::countr_zero(next), static_cast<int>(std::bit_width(end - next)) - 1);
      pieces.push_back({{static_cast<Ipv4>(next), 32 - bits}, open});
      next += pieces.back().prefix.size();
    }
    next = end;
  };
  const auto close_before = [&](std::uint64_t address) {
    for (; open != none && prefixes[open].last() < address; open = parent[open])
      fill(std::uint64_t{prefixes[open].last()} + 1);
  };
  parent.reserve(prefixes.size());
  for (const Prefix prefix : prefixes) {
    close_before(prefix.address);
    fill(prefix.address);
    parent.push_back(open);
    open = static_cast<std::uint32_t>(parent.size() - 1);
  }
  close_before(Prefix{}.size());
}

std::span<const Nesting::Piece> Nesting::near(Pattern pattern) const {
  const auto first = std::ranges::partition_point(
      pieces, [&](const Piece& piece) { return piece.prefix.last() < pattern.value; });
  const auto end = std::find_if(first, pieces.end(), [&](const Piece& piece) {
    return piece.prefix.address > (pattern.value | ~pattern.mask);
  });
  return {first, end};
}

}  // namespace closwright::tenancy::verify
