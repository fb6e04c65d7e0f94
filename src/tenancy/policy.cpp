#include "tenancy/policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "tenancy/server_names.hpp"

namespace closwright::tenancy {
namespace {

using cluster::ServerId;
using description::Tenant;

std::vector<ServerId> resolve(const std::vector<std::string>& names, const Tenant& member,
                              const ServerNames& known) {
  std::vector<ServerId> servers(names.size());
  base::located(member.where,
                fmt::format("{}.{}.servers", member.service ? "services" : "tenants", member.name), [&] {
                  std::ranges::transform(names, servers.begin(),
                                         [&](const std::string& name) { return known.find(name); });
                });
  std::ranges::sort(servers);
  return servers;
}

void claim(Policy& policy, MemberId id, const cluster::Cluster& cluster) {
  const Tenant& spec = *policy.members[id].spec;
  for (const ServerId server : policy.members[id].servers) {
    if (const MemberId first = std::exchange(policy.owner[server], id); first != cluster::none) {
      throw base::InputError(
          spec.where,
          fmt::format("server {} belongs to both {} and {}", base::quote(cluster.servers[server].name),
                      base::quote(policy.members[first].spec->name), base::quote(spec.name)),
          "Leave it to one. What several tenants share is a service that each 'uses'.");
    }
  }
}

}  // namespace

Policy resolve_policy(const description::Description& description, const cluster::Cluster& cluster) {
  Policy policy;
  policy.owner.assign(cluster.servers.size(), cluster::none);
  if (!description.tenancy) return policy;
  const ServerNames names(cluster);
  std::unordered_map<std::string_view, MemberId> services;
  for (const Tenant& spec : description.tenancy->all) {
    const auto id = static_cast<MemberId>(policy.members.size());
    Member& member =
        policy.members.emplace_back(Member{.spec = &spec, .servers = resolve(spec.servers, spec, names)});
    for (const auto& group : spec.groups) member.groups.push_back(resolve(group.second, spec, names));
    if (spec.service) services.emplace(spec.name, id);
    claim(policy, id, cluster);
  }
  for (MemberId id = 0; id < policy.members.size(); ++id) {
    Member& member = policy.members[id];
    for (const std::string& name : member.spec->uses) {
      member.partners.push_back(services.at(name));
      policy.members[services.at(name)].partners.push_back(id);
    }
    std::ranges::sort(member.partners);
  }
  return policy;
}

}  // namespace closwright::tenancy
