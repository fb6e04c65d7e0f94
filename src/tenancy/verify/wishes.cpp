#include "tenancy/verify/wishes.hpp"

#include <algorithm>

namespace closwright::tenancy::verify {
namespace {

using description::IpProtocol;

/// What opens a connection, and what answers it. Filters keep no state, so without ports they look alike.
void allow(description::PortRange range, Boxes& forth, Boxes& back) {
  const Range ports{range.first, range.last};
  if (range.protocol == IpProtocol::tcp) {
    forth.push_back({.protocol = {tcp, tcp}, .destination_port = ports});
    for (const std::uint32_t flag : {ack_flag, rst_flag})
      back.push_back({.flags = {flag, flag}, .protocol = {tcp, tcp}, .source_port = ports});
  } else if (range.protocol == IpProtocol::udp) {
    constexpr Range roce{roce_port, roce_port};
    forth.push_back({.protocol = {udp, udp}, .destination_port = ports});
    if (ports.holds(roce)) back.push_back({.protocol = {udp, udp}, .destination_port = roce});
    if (ports != roce) back.push_back({.protocol = {udp, udp}, .source_port = ports});
  } else {
    const Box box = range.protocol == IpProtocol::icmp ? Box{.protocol = {icmp, icmp}} : Box{};
    forth.push_back(box);
    back.push_back(box);
  }
}

/// `first` is the kind of the tenant's first group.
void add_allowances(const description::Tenant& spec, std::uint32_t first, std::vector<Wishes::Kind>& kinds) {
  const auto kind_named = [&](const std::string& name) {
    const auto found =
        std::ranges::find_if(spec.groups, [&](const auto& group) { return group.first == name; });
    return first + static_cast<std::uint32_t>(found - spec.groups.begin());
  };
  for (const description::Allowance& allowance : spec.allow) {
    const std::uint32_t from = kind_named(allowance.from);
    const std::uint32_t to = kind_named(allowance.to);
    for (const description::PortRange range : allowance.ports)
      allow(range, kinds[from].limited[to], kinds[to].limited[from]);
  }
}

}  // namespace

Wishes::Wishes(const Policy& of) : policy(&of), kind_of(of.owner.size()) {
  const Servers nobody(servers());
  std::vector<Servers> own;
  const auto add_kind = [&](MemberId member, const std::vector<cluster::ServerId>& ids) {
    for (const cluster::ServerId id : ids) kind_of[id] = static_cast<std::uint32_t>(kinds.size());
    kinds.push_back({member, nobody, nobody});
    own.push_back(nobody);
    for (const cluster::ServerId id : ids) own.back().add(id);
  };
  add_kind(cluster::none, {});
  for (MemberId id = 0; id < of.members.size(); ++id) {
    const Member& member = of.members[id];
    const auto first = static_cast<std::uint32_t>(kinds.size());
    add_kind(id, member.servers);
    for (const std::vector<cluster::ServerId>& group : member.groups) add_kind(id, group);
    add_allowances(*member.spec, first + 1, kinds);
    for (std::uint32_t kind = first; kind < kinds.size(); ++kind) {
      if (kind > first || member.groups.empty()) kinds[kind].open = own[kind];
      for (const MemberId partner : member.partners) {
        for (const cluster::ServerId server : of.members[partner].servers) kinds[kind].open.add(server);
      }
    }
  }
  for (Kind& kind : kinds) {
    for (const auto& [other, boxes] : kind.limited)
      (std::ranges::count(boxes, Box{}) > 0 ? kind.open : kind.wanted).add(own[other]);
    kind.wanted.add(kind.open);
  }
}

const Boxes& Wishes::allowed(cluster::ServerId from, cluster::ServerId to) const {
  static const Boxes everything{Box{}};
  static const Boxes nothing;
  const Kind& kind = of(from);
  if (kind.open.has(to)) return everything;
  return kind.wanted.has(to) ? kind.limited.at(kind_of[to]) : nothing;
}

}  // namespace closwright::tenancy::verify
