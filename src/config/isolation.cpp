#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "config/steps.hpp"

namespace closwright::config {
namespace {

using description::IpProtocol;
using tenancy::MemberId;
using Prefixes = std::vector<Prefix>;

constexpr std::uint32_t first_vni = 100'000;
constexpr int route_target_as = 65'000;  // Any two-byte number does, and leaves four bytes for the VNI.

class Isolator {
 public:
  Isolator(Intent& intent, std::uint32_t index)
      : intent_(intent), index_(index), fabric_(intent.fabrics[index]), group_of_(intent.hosts.size(), none) {
    for (const Switch& box : fabric_.switches) {
      for (const auto& entry : box.subnets) subnets_.emplace(entry.second.address, Subnet{entry.second});
    }
    for (const Host& host : intent.hosts) {
      for (const Prefix network : exact({host.server})) {
        if (Subnet* subnet = subnet_of(network)) ++subnet->nics;
      }
    }
    for (const tenancy::Member& member : intent.policy.members) {
      networks_.push_back(networks_of(member.servers));
      std::vector<Prefixes>& groups = groups_.emplace_back();
      for (const std::vector<cluster::ServerId>& group : member.groups) {
        for (const cluster::ServerId server : group)
          group_of_[server] = static_cast<std::uint32_t>(groups.size());
        groups.push_back(networks_of(group));
      }
    }
  }

  void isolate() {
    if (fabric_.overlay) check_overlaps();
    for (Switch& box : fabric_.switches) {
      std::map<std::tuple<int, std::uint32_t, cluster::ServerId>, std::vector<SwitchPort*>> by_id_and_group;
      for (SwitchPort& port : box.ports) {
        if (port.server == none) continue;
        const MemberId member = intent_.hosts[port.server].member;
        const std::uint32_t group = group_of_[port.server];
        // Servers in no group are apart from each other, so none may use another's source address.
        const bool alone = member != none && group == none && !groups_[member].empty();
        by_id_and_group[{member == none ? 1 : spec_of(member).id, group, alone ? port.server : none}]
            .push_back(&port);
      }
      std::vector<MemberId> vrf_members;
      for (const auto& [key, ports] : by_id_and_group) {
        const MemberId member = intent_.hosts[ports.front()->server].member;
        add_filter(box, member, std::get<1>(key), ports);
        if (!fabric_.overlay || member == none) continue;
        if (vrf_members.empty() || vrf_members.back() != member) vrf_members.push_back(member);
        for (SwitchPort* port : ports) port->vrf = static_cast<std::uint32_t>(vrf_members.size() - 1);
      }
      add_vrfs(box, vrf_members);
    }
  }

 private:
  struct Subnet {
    Prefix network;
    int nics = 0;
  };

  [[nodiscard]] const description::Tenant& spec_of(MemberId member) const {
    return *intent_.policy.members[member].spec;
  }

  [[nodiscard]] Prefixes exact(const std::vector<cluster::ServerId>& servers) const {
    Prefixes networks;
    for (const cluster::ServerId server : servers) {
      for (const Nic& nic : intent_.hosts[server].nics) {
        if (nic.fabric == index_ && nic.address && !nic.standby) networks.push_back(nic.address->network());
      }
    }
    return networks;
  }

  /// With VRFs, a tenant's own addresses may look like those of a leaf's subnet.
  Subnet* subnet_of(Prefix network) {
    auto found = subnets_.upper_bound(network.address);
    if (fabric_.overlay || found == subnets_.begin()) return nullptr;
    --found;
    return found->second.network.contains(network.address) ? &found->second : nullptr;
  }

  /// A subnet that holds only these servers stands for them whole, so that neighbouring subnets make one
  /// prefix.
  Prefixes networks_of(const std::vector<cluster::ServerId>& servers) {
    Prefixes networks = exact(servers);
    std::map<const Subnet*, int> counts;
    const std::size_t own = networks.size();
    for (std::size_t i = 0; i < own; ++i) {
      const Subnet* subnet = subnet_of(networks[i]);
      if (subnet != nullptr && ++counts[subnet] == subnet->nics) networks.push_back(subnet->network);
    }
    return base::summarise(std::move(networks));
  }

  /// A VRF that learns one address from two others cannot tell them apart.
  void check_overlaps() const {
    for (MemberId member = 0; member < networks_.size(); ++member) {
      std::map<Prefix, MemberId> seen;
      std::vector<MemberId> visible = intent_.policy.members[member].partners;
      visible.push_back(member);
      for (const MemberId other : visible) {
        for (const Prefix network : exact(intent_.policy.members[other].servers)) {
          const auto [first, is_new] = seen.emplace(network, other);
          if (is_new) continue;
          throw base::InputError(
              spec_of(other).where,
              fmt::format("{} and {} both have the address {}, and {} must reach both",
                          spec_of(first->second).name, spec_of(other).name, base::dotted(network.address + 1),
                          spec_of(member).name),
              "Only tenants that share no service may have the same addresses. Change a 'subnet'.");
        }
      }
    }
  }

  const Prefixes& partners_of(MemberId member) {
    const auto [entry, is_new] = partners_.try_emplace(member);
    if (!is_new) return entry->second;
    std::vector<cluster::ServerId> servers;
    for (const MemberId partner : intent_.policy.members[member].partners)
      std::ranges::copy(intent_.policy.members[partner].servers, std::back_inserter(servers));
    return entry->second = networks_of(servers);
  }

  static void permit(Filter& filter, const Prefixes& sources, const Prefixes& destinations,
                     description::PortRange ports = {}, bool reply = false) {
    for (const Prefix source : sources) {
      for (const Prefix destination : destinations)
        filter.rules.push_back({true, source, destination, ports, reply});
    }
  }

  /// Answers come from the port that was asked. RoCE's go to its own port instead, and ICMP has none.
  void permit_allowed(Filter& filter, MemberId member, std::uint32_t group, const Prefixes& sources) const {
    const description::Tenant& tenant = spec_of(member);
    const auto index_of = [&](const std::string& name) {
      return static_cast<std::uint32_t>(
          std::ranges::find(tenant.groups, name, [](const auto& entry) { return entry.first; }) -
          tenant.groups.begin());
    };
    for (const description::Allowance& allowance : tenant.allow) {
      const std::uint32_t from = index_of(allowance.from);
      const std::uint32_t to = index_of(allowance.to);
      for (const description::PortRange ports : allowance.ports) {
        if (from == group) permit(filter, sources, groups_[member][to], ports);
        if (to != group) continue;
        const bool portless = ports.protocol == IpProtocol::any || ports.protocol == IpProtocol::icmp;
        const bool has_roce = ports.protocol == IpProtocol::udp &&
                              ports.first <= description::roce_udp_port &&
                              description::roce_udp_port <= ports.last;
        if (has_roce)
          permit(filter, sources, groups_[member][from],
                 {IpProtocol::udp, description::roce_udp_port, description::roce_udp_port});
        if (!has_roce || ports.first != ports.last)
          permit(filter, sources, groups_[member][from], ports, !portless);
      }
    }
  }

  /// Sources are checked too, or a tenant could have a service's answers sent to another tenant.
  void add_filter(Switch& box, MemberId member, std::uint32_t group, const std::vector<SwitchPort*>& ports) {
    Filter filter{"UNASSIGNED", 1};
    if (member != none) {
      const tenancy::Member& own = intent_.policy.members[member];
      if (fabric_.overlay && own.groups.empty() && own.partners.empty()) return;
      filter = {fmt::format("T{}", own.spec->id), own.spec->id};
      if (group != none) filter.name += fmt::format("_G{}", group + 1);
      if (group == none && !own.groups.empty())
        filter.name += fmt::format("_P{}_{}", ports.front()->number, ports.front()->part);
      Prefixes sources;
      for (const SwitchPort* port : ports) {
        if (port->address) sources.push_back(port->address->network());
      }
      sources = base::summarise(std::move(sources));
      Prefixes destinations = partners_of(member);
      if (own.groups.empty() || group != none) {
        const Prefixes& peers = group == none ? networks_[member] : groups_[member][group];
        destinations.insert(destinations.end(), peers.begin(), peers.end());
      }
      destinations = fabric_.overlay && own.groups.empty() ? Prefixes{Prefix{}}
                                                           : base::summarise(std::move(destinations));
      permit(filter, sources, destinations);
      if (group != none) permit_allowed(filter, member, group, sources);
    }
    filter.rules.emplace_back();
    for (SwitchPort* port : ports) port->filter = static_cast<std::uint32_t>(box.filters.size());
    box.filters.push_back(std::move(filter));
  }

  void add_vrfs(Switch& box, const std::vector<MemberId>& members) const {
    const auto vni_of = [&](MemberId member) {
      return first_vni + static_cast<std::uint32_t>(spec_of(member).id);
    };
    const auto target_of = [&](MemberId member) {
      return fmt::format("{}:{}", route_target_as, vni_of(member));
    };
    const auto name_of = [&](MemberId member) { return fmt::format("Vrf{}", spec_of(member).id); };
    for (const MemberId member : members) {
      Vrf& vrf =
          box.vrfs.emplace_back(Vrf{name_of(member), spec_of(member).id, vni_of(member), target_of(member)});
      std::vector<MemberId> partners = intent_.policy.members[member].partners;
      std::ranges::sort(partners, {}, vni_of);
      for (const MemberId partner : partners) {
        vrf.imports.push_back(target_of(partner));
        if (std::ranges::count(members, partner) > 0) vrf.leaks.push_back(name_of(partner));
      }
    }
    for (const SwitchPort& port : box.ports) {
      if (port.vrf == none || !port.address ||
          fabric_.graph->endpoints[fabric_.graph->ports()[port.id].peer].standby)
        continue;
      box.vrfs[port.vrf].networks.push_back(*port.address);
    }
    for (Vrf& vrf : box.vrfs) vrf.networks = base::summarise(std::move(vrf.networks));
  }

  Intent& intent_;
  std::uint32_t index_;
  Fabric& fabric_;
  std::vector<std::uint32_t> group_of_;  ///< By server.
  std::map<Ipv4, Subnet> subnets_;
  std::vector<Prefixes> networks_;             ///< By member,
  std::vector<std::vector<Prefixes>> groups_;  ///< and by its groups.
  std::map<MemberId, Prefixes> partners_;
};

}  // namespace

void add_isolation(Intent& intent, std::uint32_t fabric) {
  if (intent.fabrics[fabric].isolated && intent.fabrics[fabric].routed) Isolator(intent, fabric).isolate();
}

}  // namespace closwright::config
