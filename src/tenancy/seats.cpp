#include "tenancy/seats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.hpp"

namespace closwright::tenancy {
namespace {

using cluster::NodeId;
using cluster::none;
using cluster::ServerId;

const cluster::Fabric& compute_fabric(const description::Description& description,
                                      const cluster::Cluster& cluster) {
  const auto merit = [&](const cluster::Fabric& fabric) {
    const auto& carries =
        std::ranges::find(description.fabrics, fabric.name, &description::Fabric::name)->carries;
    const bool has_gpus = std::ranges::any_of(
        fabric.endpoints, [&](const cluster::Endpoint& nic) { return cluster.kind_of(nic.server).gpus > 0; });
    return std::tuple{has_gpus, std::ranges::count(carries, description::Traffic::compute) > 0,
                      carries.empty()};
  };
  return *std::ranges::max_element(cluster.fabrics, {}, merit);
}

void add_leaves(ServerId server, const cluster::Fabric& fabric, std::set<NodeId>& leaves) {
  for (NodeId nic = fabric.server_nics[server].first; nic < fabric.server_nics[server].end; ++nic) {
    for (const cluster::Port& port : fabric.ports_of(nic)) {
      if (fabric.is_switch(port.peer)) leaves.insert(port.peer);
    }
  }
}

std::uint64_t pod_of(const cluster::Switch& leaf) { return (std::uint64_t{leaf.site} << 32U) | leaf.group; }

}  // namespace

Seats::Seats(const description::Description& description, const cluster::Cluster& cluster,
             const Policy& policy)
    : cluster_(cluster), fabric_(compute_fabric(description, cluster)), policy_(policy) {
  for (const cluster::IdRange& domain : cluster.domains) {
    const std::int64_t gpus = std::int64_t{domain.size()} * cluster.kind_of(domain.first).gpus;
    std::set<NodeId> leaves;
    for (ServerId server = domain.first; server < domain.end; ++server) add_leaves(server, fabric_, leaves);
    if (gpus == 0 || leaves.empty()) continue;
    const cluster::Switch& first = fabric_.switch_at(*leaves.begin());
    seats_.push_back({domain, gpus, {first.site, pod_of(first), *leaves.begin()}});
  }
}

Seats::Pool Seats::all_of(MemberId member) const {
  Pool pool;
  for (const Seat& seat : seats_) {
    const auto owners = std::span(policy_.owner).subspan(seat.servers.first, seat.servers.size());
    if (std::ranges::all_of(owners, [&](MemberId owner) { return owner == member; })) pool.push_back(&seat);
  }
  return pool;
}

/// The largest first.
std::vector<Seats::Pool> Seats::split(const Pool& pool, Level level) {
  std::map<std::uint64_t, Pool> by_place;
  for (const Seat* seat : pool) by_place[seat->place.at(level)].push_back(seat);
  std::vector<Pool> parts;
  parts.reserve(by_place.size());
  for (auto& entry : by_place) parts.push_back(std::move(entry.second));
  std::ranges::stable_sort(parts, std::greater{}, gpus_in);
  return parts;
}

std::int64_t Seats::gpus_in(const Pool& pool) {
  std::int64_t gpus = 0;
  for (const Seat* seat : pool) gpus += seat->gpus;
  return gpus;
}

std::size_t Seats::leaves_needed(const Pool& pool, std::int64_t gpus) {
  const std::vector<Pool> parts = split(pool, leaf);
  std::size_t count = 0;
  while (gpus > 0) gpus -= gpus_in(parts[count++]);
  return count;
}

std::vector<ServerId> Seats::servers_in(const Pool& pool) {
  std::vector<ServerId> servers;
  for (const Seat* seat : pool) {
    for (ServerId server = seat->servers.first; server < seat->servers.end; ++server)
      servers.push_back(server);
  }
  std::ranges::sort(servers);
  return servers;
}

/// First comes the rest of the domains that the member has begun and shares with nobody.
std::vector<ServerId> Seats::take(std::int64_t gpus, MemberId member) const {
  std::vector<ServerId> rest;
  std::int64_t in_rest = 0;
  for (const Seat& seat : seats_) {
    const auto owners = std::span(policy_.owner).subspan(seat.servers.first, seat.servers.size());
    const auto mine = std::ranges::count(owners, member);
    const auto free = std::ranges::count(owners, none);
    if (member == none || mine == 0 || mine + free < std::ssize(owners) || in_rest >= gpus) continue;
    in_rest += free * cluster_.kind_of(seat.servers.first).gpus;
    for (ServerId server = seat.servers.first; server < seat.servers.end; ++server) {
      if (policy_.owner[server] == none) rest.push_back(server);
    }
  }
  const std::int64_t free = in_rest + gpus_in(all_of(none));
  if (free < gpus) {
    throw base::ValueError(fmt::format("{} asked for, and {} free in whole NVLink domains",
                                       base::counted(gpus, "GPU"), base::grouped(free)),
                           "Ask for fewer, name --servers, shrink another tenant, or add servers.");
  }
  if (in_rest < gpus) std::ranges::copy(take_whole(gpus - in_rest, member), std::back_inserter(rest));
  std::ranges::sort(rest);
  return rest;
}

/// Level by level, the largest parts are taken whole until one part holds the rest. Of those that do, the one
/// with least to spare is split further, which keeps large parts free for large tenants.
std::vector<ServerId> Seats::take_whole(std::int64_t gpus, MemberId member) const {
  Pool pool = all_of(none);
  const Pool own = member == none ? Pool{} : all_of(member);
  Pool taken;
  const auto take_all = [&](const Pool& part) {
    taken.insert(taken.end(), part.begin(), part.end());
    gpus -= gpus_in(part);
  };
  for (const Level level : {site, pod, leaf}) {
    std::set<std::uint64_t> homes;
    for (const Seat* seat : own) homes.insert(seat->place.at(level));
    const auto away = std::ranges::stable_partition(
        pool, [&](const Seat* seat) { return homes.contains(seat->place.at(level)); });
    const Pool home(pool.begin(), away.begin());
    if (gpus_in(home) >= gpus) {
      pool = home;
      continue;
    }
    take_all(home);
    const std::vector<Pool> parts = split(Pool(away.begin(), away.end()), level);
    auto first = parts.begin();
    while (gpus_in(*first) < gpus) take_all(*first++);
    const auto too_small =
        std::find_if(first, parts.end(), [&](const Pool& part) { return gpus_in(part) < gpus; });
    pool = *std::ranges::min_element(first, too_small, {}, [&](const Pool& part) {
      return std::pair{leaves_needed(part, gpus), gpus_in(part)};
    });
  }
  for (auto seat = pool.begin(); gpus > 0; ++seat) take_all({*seat});
  return servers_in(taken);
}

std::vector<ServerId> Seats::give_back(std::int64_t gpus, MemberId member) const {
  Pool order;
  for (const Pool& in_pod : split(all_of(member), pod)) {
    for (const Pool& on_leaf : split(in_pod, leaf)) order.insert(order.end(), on_leaf.begin(), on_leaf.end());
  }
  Pool given;
  for (const auto* seat : std::views::reverse(order)) {
    if (seat->gpus > gpus) continue;
    gpus -= seat->gpus;
    given.push_back(seat);
  }
  return servers_in(given);
}

std::int64_t Seats::most_free(Level level) const {
  const std::vector<Pool> parts = split(all_of(none), level);
  return parts.empty() ? 0 : gpus_in(parts.front());
}

Usage Seats::usage(std::span<const ServerId> servers) const {
  Usage usage;
  std::set<NodeId> leaves;
  std::set<std::uint64_t> pods;
  for (const ServerId server : servers) {
    usage.gpus += cluster_.kind_of(server).gpus;
    add_leaves(server, fabric_, leaves);
  }
  for (const NodeId node : leaves) pods.insert(pod_of(fabric_.switch_at(node)));
  usage.leaves = std::ssize(leaves);
  usage.pods = std::ssize(pods);
  return usage;
}

void doubt_split_domains(const cluster::Cluster& cluster, const Policy& policy, base::Findings& findings) {
  std::set<MemberId> sharing;
  std::int64_t split = 0;
  for (const cluster::IdRange& domain : cluster.domains) {
    std::set<MemberId> owners(policy.owner.begin() + domain.first, policy.owner.begin() + domain.end);
    owners.erase(none);
    if (owners.size() < 2) continue;
    ++split;
    sharing.merge(owners);
  }
  if (split == 0) return;
  std::vector<std::string> names;
  names.reserve(sharing.size());
  for (const MemberId member : sharing) names.push_back(policy.members[member].spec->name);
  findings.push_back({"tenant-nvlink", base::Severity::warning,
                      fmt::format("{} share {}, which no switch of the fabric can divide.",
                                  base::join(names, "and", 6), base::counted(split, "NVLink domain")),
                      names, "Give each tenant whole domains, or partition NVLink with its own manager."});
}

}  // namespace closwright::tenancy
