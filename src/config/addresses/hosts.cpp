#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "config/addresses/layout.hpp"
#include "config/steps.hpp"

namespace closwright::config {
namespace {

/// One of `parts` equal parts of a network. They may be too small to hold anything.
Prefix part_of(Prefix network, std::uint64_t parts, std::uint64_t index) {
  const int length = std::min(32, network.length + std::countr_zero(std::bit_ceil(parts)));
  return {static_cast<Ipv4>(network.address + (index * Prefix{0, length}.size())), length};
}

class HostAddresses {
 public:
  HostAddresses(Intent& intent, std::uint32_t index, Ledger& ledger)
      : intent_(intent), index_(index), fabric_(intent.fabrics[index]), ledger_(ledger), slots_(fabric_) {
    for (Host& host : intent.hosts) {
      for (Nic& nic : host.nics) {
        if (nic.fabric != index || nic.leaf == none) continue;
        rails_ = std::max(rails_, nic.rail + 1);
        seats_.push_back({&host, &nic});
      }
    }
  }

  bool give() {
    std::map<std::uint32_t, std::map<std::uint32_t, std::vector<Seat>>> by_rail_and_leaf;
    std::map<std::pair<tenancy::MemberId, std::uint32_t>, std::vector<Seat>> by_member_and_rail;
    for (const Seat seat : seats_) {
      if (seat.nic->standby) continue;
      // A leaf keeps its subnet while tenants with addresses of their own come and go.
      std::vector<Seat>& on_leaf = by_rail_and_leaf[seat.nic->rail][seat.nic->leaf];
      (has_own_network(seat.host->member) ? by_member_and_rail[{seat.host->member, seat.nic->rail}] : on_leaf)
          .push_back(seat);
    }
    bool crowded = false;
    for (auto& [rail, leaves] : by_rail_and_leaf) crowded |= give_subnets(rail, leaves);
    for (const auto& [key, seats] : by_member_and_rail) give_own(key.first, key.second, seats);
    connect();
    return crowded;
  }

 private:
  struct Seat {
    Host* host;
    Nic* nic;
  };

  [[nodiscard]] bool has_own_network(tenancy::MemberId member) const {
    return fabric_.overlay && member != none && intent_.policy.members[member].spec->subnet;
  }

  /// A tenant's own network is shared out among the fabrics with VRFs, since one server may be on several.
  [[nodiscard]] Prefix network_of(tenancy::MemberId member) const {
    if (!has_own_network(member)) return fabric_.host_pool;
    const auto overlays = [&](std::size_t end) {
      return static_cast<std::uint64_t>(
          std::ranges::count(std::span(intent_.fabrics).first(end), true, &Fabric::overlay));
    };
    return part_of(intent_.policy.members[member].spec->subnet.value_or(Prefix{}),
                   overlays(intent_.fabrics.size()), overlays(index_));
  }

  [[nodiscard]] Holder holder_of(Seat seat) const {
    return {fabric_.name, "nic", seat.host->planned, seat.nic->label};
  }

  static void take(const std::vector<Seat>& seats, const Allocation& allocation) {
    for (std::size_t i = 0; i < seats.size(); ++i) {
      seats[i].nic->gateway = allocation.starts[i];
      seats[i].nic->address = Prefix{allocation.starts[i] + 1, 31};
    }
  }

  bool give_subnets(std::uint32_t rail, std::map<std::uint32_t, std::vector<Seat>>& leaves) {
    Pool pool = pool_of(fabric_, "hosts", part_of(fabric_.host_pool, rails_, rail), 2 * slots_.per_switch());
    if (rails_ > 1) pool.key += fmt::format(", in its part for rail {} of {},", rail + 1, rails_);
    std::vector<Request> requests;
    requests.reserve(leaves.size());
    std::map<std::uint16_t, std::uint64_t> counts;
    for (const auto& entry : leaves) {
      const std::uint16_t site = fabric_.graph->switches[entry.first].site;
      requests.push_back(
          {{{fabric_.name, "subnet", fabric_.switches[entry.first].planned, std::to_string(rail + 1)}},
           (site * (pool.capacity / site_parts)) + counts[site]++});
    }
    const Allocation subnets = allocate(pool, requests, ledger_);
    auto start = subnets.starts.begin();
    for (auto& [leaf, seats] : leaves) {
      const Prefix subnet{*start++, 32 - std::countr_zero(pool.block)};
      Switch& box = fabric_.switches[leaf];
      box.subnets.emplace_back(rail + 1, subnet);
      if (!fabric_.overlay) box.networks.push_back(subnet);
      give_in_subnet(box, subnet, seats);
    }
    return subnets.crowded;
  }

  /// Where a server has several ports on one leaf, its rails take turns there. Dividing by their number packs
  /// a rail's addresses, so that a tenant's are few prefixes.
  void give_in_subnet(const Switch& box, Prefix subnet, std::vector<Seat>& seats) {
    std::ranges::sort(seats, {}, [](Seat seat) { return seat.nic->leaf_port; });
    std::vector<Request> requests;
    requests.reserve(seats.size());
    for (const Seat seat : seats) {
      const auto together = std::ranges::count_if(seat.host->nics, [&](const Nic& nic) {
        return nic.fabric == index_ && nic.leaf == seat.nic->leaf;
      });
      requests.push_back({{holder_of(seat)},
                          slots_.of(box.ports[seat.nic->leaf_port]) / static_cast<std::uint64_t>(together)});
    }
    take(seats, allocate(pool_of(fabric_, "hosts", subnet, 2), requests, ledger_, true));
  }

  void give_own(tenancy::MemberId member, std::uint32_t rail, const std::vector<Seat>& seats) {
    const description::Tenant& tenant = *intent_.policy.members[member].spec;
    const Prefix network = part_of(network_of(member), rails_, rail);
    const Pool pool{
        fmt::format("the subnet of {}, in its part for rail {} of {},", tenant.name, rail + 1, rails_),
        tenant.where, network.address, network.size() / 2, 2};
    std::vector<Request> requests;
    requests.reserve(seats.size());
    for (const Seat seat : seats) requests.push_back({{holder_of(seat)}, seat.host->server});
    take(seats, allocate(pool, requests, ledger_, true));
  }

  [[nodiscard]] std::vector<Prefix> reach_of(tenancy::MemberId member,
                                             const std::set<std::uint32_t>& rails) const {
    std::set<Prefix> networks{network_of(member)};
    if (member != none) {
      for (const tenancy::MemberId partner : intent_.policy.members[member].partners)
        networks.insert(network_of(partner));
    }
    if (rails.size() == rails_) return base::summarise({networks.begin(), networks.end()});
    std::vector<Prefix> parts;
    for (const Prefix network : networks) {
      for (const std::uint32_t rail : rails) parts.push_back(part_of(network, rails_, rail));
    }
    return base::summarise(std::move(parts));
  }

  /// Routes, the standby members of bonds, and the leaves' ends of the links.
  void connect() {
    // Linux keeps tables 253 to 255 for itself.
    constexpr int first_table = 1000;
    const std::vector<std::uint32_t> components = components_of(fabric_);
    std::map<std::uint32_t, std::set<std::uint32_t>> rails_of;
    for (const Seat seat : seats_) rails_of[components[seat.nic->node]].insert(seat.nic->rail);
    std::map<std::pair<tenancy::MemberId, std::uint32_t>, std::vector<Prefix>> reaches;
    for (const Seat seat : seats_) {
      Nic& nic = *seat.nic;
      const std::uint32_t component = components[nic.node];
      const auto [reach, is_new] =
          reaches.try_emplace({fabric_.overlay ? seat.host->member : none, component});
      if (is_new) reach->second = reach_of(reach->first.first, rails_of[component]);
      nic.reaches = reach->second;
      nic.rail_network = part_of(network_of(seat.host->member), rails_, nic.rail);
      nic.table = (first_table * static_cast<int>(index_ + 1)) + static_cast<int>(nic.rail);
      SwitchPort& port = fabric_.switches[nic.leaf].ports[nic.leaf_port];
      port.bonded = !nic.bond.empty();
      if (nic.standby) {
        const Nic& active = *std::ranges::find(seat.host->nics, nic.bond, &Nic::bond);
        nic.address = active.address;
        nic.gateway = active.gateway;
        if (active.leaf == nic.leaf) continue;
      }
      if (!fabric_.routed || !nic.address) continue;
      port.address = Prefix{nic.gateway, 31};
      port.peer_address = nic.address->address;
    }
  }

  Intent& intent_;
  std::uint32_t index_;
  Fabric& fabric_;
  Ledger& ledger_;
  Slots slots_;
  std::uint32_t rails_ = 1;
  std::vector<Seat> seats_;
};

}  // namespace

bool address_hosts(Intent& intent, std::uint32_t index, Ledger& ledger) {
  return HostAddresses(intent, index, ledger).give();
}

}  // namespace closwright::config
