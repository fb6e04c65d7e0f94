#include "topology/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/limits.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "description/bridges.hpp"
#include "tenancy/policy.hpp"
#include "topology/doubts.hpp"
#include "topology/models.hpp"
#include "topology/nics.hpp"
#include "topology/pieces.hpp"

namespace closwright::topology {
namespace {

using cluster::NodeId;

std::uint16_t site_number(const std::string& name, cluster::Cluster& cluster) {
  if (name.empty()) return 0;
  if (std::ranges::count(cluster.sites, name) == 0) cluster.sites.push_back(name);
  return static_cast<std::uint16_t>(std::ranges::find(cluster.sites, name) - cluster.sites.begin());
}

void add_servers(const description::Description& description, cluster::Cluster& cluster) {
  std::unordered_set<std::string> names;
  for (const description::ServerGroup& group : description.servers) {
    const auto kind = static_cast<std::uint32_t>(cluster.kinds.size());
    cluster.kinds.push_back({static_cast<std::uint32_t>(group.gpus), group.nic_latency});
    if (group.nvlink) {
      const double bits = static_cast<double>(group.nvlink->speed.bits_per_second) * group.nvlink->efficiency;
      cluster.kinds.back().nvlink = cluster::NvLink{{std::llround(bits)}, group.nvlink->latency};
    }
    const std::uint16_t site = site_number(group.site, cluster);
    for (std::size_t i = 0; i < static_cast<std::size_t>(group.count); ++i) {
      std::string name = group.names.empty() ? fmt::format("{}-{}", group.name, i + 1) : group.names[i];
      if (!names.insert(name).second) {
        throw base::InputError(
            group.where, fmt::format("servers.{}: two servers are named {}", group.name, base::quote(name)),
            "Give each server a name of its own.");
      }
      const auto server = static_cast<cluster::ServerId>(cluster.servers.size());
      if (!group.nvlink || i % static_cast<std::size_t>(group.nvlink->servers) == 0)
        cluster.domains.push_back({server, server});
      ++cluster.domains.back().end;
      cluster.servers.push_back({std::move(name), kind, cluster.gpu_count(),
                                 static_cast<std::uint32_t>(cluster.domains.size() - 1), site});
      cluster.server_of_gpu.insert(cluster.server_of_gpu.end(), static_cast<std::size_t>(group.gpus), server);
    }
  }
}

void number_storage_servers(cluster::Cluster& cluster) {
  for (cluster::ServerId server = 0; server < cluster.servers.size(); ++server) {
    if (cluster.kind_of(server).gpus > 0) continue;
    cluster.servers[server].first_gpu = cluster.gpu_count() + cluster.storage_servers;
    cluster.server_of_gpu.push_back(server);
    ++cluster.storage_servers;
  }
}

std::uint32_t number_of(NodeId node, const Site& site) {
  if (!site.spec.ecmp.number_by_name) return node;
  const std::string& name = site.cluster.name_of(node, site.fabric);
  const std::string digits = name.substr(name.find_last_not_of("0123456789") + 1);
  if (digits.empty() || digits.size() > 9) {
    throw base::InputError(
        site.spec.where,
        fmt::format("fabrics.{}: the name {} does not end in a number", site.spec.name, base::quote(name)),
        "End each name in at most nine digits, or remove 'ecmp.numbering: name'.");
  }
  return static_cast<std::uint32_t>(std::stoul(digits));
}

std::uint32_t salt_of(description::Ecmp::Salt kind, std::uint32_t number, base::Random& draws) {
  if (kind == description::Ecmp::Salt::random) return static_cast<std::uint32_t>(draws.next());
  return kind == description::Ecmp::Salt::number ? number : 1;
}

void set_hash_inputs(std::uint64_t seed, const Site& site) {
  const description::Ecmp& ecmp = site.spec.ecmp;
  cluster::Fabric& fabric = site.fabric;
  base::Random salts(seed, "ecmp salt " + fabric.name);
  for (NodeId node = 0; node < fabric.node_count(); ++node) {
    const std::uint32_t number = number_of(node, site);
    if (ecmp.falling_neighbours) fabric.neighbour_order.push_back(number);
    if (fabric.is_switch(node)) {
      fabric.switches[node - fabric.first_switch()].salt = salt_of(ecmp.salt, number, salts);
    } else {
      fabric.endpoints[node].address =
          ecmp.first_address + (number * static_cast<std::uint32_t>(ecmp.address_step));
    }
  }
}

void set_caps(const tenancy::Policy& policy, cluster::Fabric& fabric) {
  for (cluster::Endpoint& nic : fabric.endpoints) {
    if (const tenancy::MemberId owner = policy.owner[nic.server]; owner != cluster::none)
      nic.cap = policy.members[owner].spec->cap;
  }
}

void describe_bridge(const description::Bridge& bridge, const description::Description& description,
                     cluster::Cluster& cluster) {
  for (const std::size_t side : bridge.sides) {
    cluster::Fabric& fabric = cluster.fabrics[side];
    std::int64_t ports = 0;
    base::Rate sum;
    for (NodeId nic = 0; nic < fabric.first_switch(); ++nic) {
      const std::string& group = description.servers[cluster.servers[fabric.endpoints[nic].server].kind].name;
      if (std::ranges::count(bridge.servers, group) == 0 || fabric.access_port(nic) == cluster::none)
        continue;
      ++ports;
      if (!fabric.endpoints[nic].standby)
        sum.bits_per_second += fabric.link_of(fabric.access_port(nic)).speed.bits_per_second;
    }
    fabric.design.assumptions.push_back(
        fmt::format("Bridge {} has {} here, which carry {} each way. Its relays are counted as servers.",
                    bridge.name, base::counted(ports, "port"), base::show(sum)));
  }
}

}  // namespace

cluster::Cluster build_cluster(const description::Description& description, base::Findings& findings) {
  cluster::Cluster cluster;
  add_servers(description, cluster);
  number_storage_servers(cluster);
  const tenancy::Policy policy = tenancy::resolve_policy(description, cluster);
  for (const description::Fabric& spec : description.fabrics) {
    cluster::Fabric& fabric = cluster.fabrics.emplace_back();
    fabric.name = spec.name;
    const Site site{spec, cluster, fabric, findings, cluster.fabrics.size() == 1 ? "" : spec.name + "-"};
    add_nics(description, site);
    if (const auto* list = std::get_if<description::CableList>(&spec.topology->kind)) {
      build(*list, site);
      locate_switches(site);
    } else {
      build_in_pieces(description, site);
    }
    bond_nics(site);
    set_caps(policy, fabric);
    for (cluster::Switch& box : fabric.switches) box.latency = model_of(spec, box).latency;
    set_hash_inputs(description.seed, site);
    doubt_settings(site);
  }
  if (!description.bridges) return cluster;
  for (const description::Bridge& bridge : description.bridges->all)
    describe_bridge(bridge, description, cluster);
  return cluster;
}

}  // namespace closwright::topology
