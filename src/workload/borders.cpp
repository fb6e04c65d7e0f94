#include "workload/borders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "description/configuration.hpp"

namespace closwright::workload {
namespace {

using cluster::ServerId;
using description::IpProtocol;
using tenancy::MemberId;

std::string_view group_of(ServerId server, const tenancy::Member& member) {
  for (std::size_t i = 0; i < member.groups.size(); ++i) {
    if (std::ranges::binary_search(member.groups[i], server)) return member.spec->groups[i].first;
  }
  return {};
}

bool carries_jobs(const description::PortRange& ports, const description::Fabric& fabric) {
  if (ports.protocol == IpProtocol::any) return true;
  if (fabric.transport == description::Transport::tcp) return ports.protocol == IpProtocol::tcp;
  return ports.protocol == IpProtocol::udp && ports.first <= description::roce_udp_port &&
         description::roce_udp_port <= ports.last;
}

/// Either end may open the connection.
bool may_talk(ServerId a, ServerId b, const tenancy::Policy& policy, const description::Fabric& fabric) {
  if (policy.owner[a] == none || policy.owner[b] == none) return false;
  const tenancy::Member& member = policy.members[policy.owner[a]];
  if (policy.owner[a] != policy.owner[b]) return std::ranges::binary_search(member.partners, policy.owner[b]);
  if (member.groups.empty()) return true;
  const std::string_view one = group_of(a, member);
  const std::string_view other = group_of(b, member);
  if (one == other) return !one.empty();
  return std::ranges::any_of(member.spec->allow, [&](const description::Allowance& rule) {
    return ((rule.from == one && rule.to == other) || (rule.from == other && rule.to == one)) &&
           std::ranges::any_of(rule.ports, [&](const auto& ports) { return carries_jobs(ports, fabric); });
  });
}

bool isolates(const description::Description& description, const std::string& fabric) {
  return !description.configuration ||
         std::ranges::none_of(description.configuration->fabrics, [&](const auto& own) {
           return own.name == fabric && own.isolation == description::Isolation::none;
         });
}

std::string title_of(ServerId server, const tenancy::Policy& policy, const cluster::Cluster& cluster) {
  const std::string& name = cluster.servers[server].name;
  if (policy.owner[server] == none) return name + " (no tenant)";
  const tenancy::Member& member = policy.members[policy.owner[server]];
  const std::string_view group = group_of(server, member);
  return fmt::format("{} ({}{}{})", name, member.spec->name, group.empty() ? "" : ", group ", group);
}

MemberId tenant_of(const description::Job& job, const tenancy::Policy& policy) {
  if (!job.tenant) return none;
  const auto found = std::ranges::find(
      policy.members, *job.tenant,
      [](const tenancy::Member& member) -> const std::string& { return member.spec->name; });
  return static_cast<MemberId>(found - policy.members.begin());
}

}  // namespace

void check_borders(const tenancy::Policy& policy, const JobBuilder& builder) {
  if (policy.members.empty()) return;
  const MemberId tenant = tenant_of(builder.spec, policy);
  const bool isolated = isolates(builder.description, builder.fabric.name);
  const cluster::IdRange ids = builder.job().transfers;
  std::set<std::pair<ServerId, ServerId>> blocked;
  bool capped = false;
  for (const Transfer& transfer : std::span(builder.program.transfers).subspan(ids.first, ids.size())) {
    const ServerId from = builder.cluster.server_of_gpu[transfer.src];
    const ServerId to = builder.cluster.server_of_gpu[transfer.dst];
    const auto ends = [&] {
      return fmt::format("it sends from {} to {}", title_of(from, policy, builder.cluster),
                         title_of(to, policy, builder.cluster));
    };
    if (tenant != none && policy.owner[from] != tenant && policy.owner[to] != tenant)
      builder.fail(builder.spec.where, ends() + ", and neither is its tenant's",
                   "Choose the tenant's own GPUs.");
    if (transfer.inside) continue;
    capped = capped || builder.fabric.endpoints[transfer.src_nic].cap;
    if (!isolated || may_talk(from, to, policy, builder.fabric_spec())) continue;
    if (tenant != none) {
      builder.fail(builder.spec.where, ends() + ", which cannot reach each other",
                   "Keep it to its tenant and the services that this 'uses'. Between groups, 'allow' rdma.");
    }
    blocked.insert(std::minmax(from, to));
  }
  if (capped)
    builder.assume("A NIC with a cap paces all its data to that rate, headers included, with no burst.");
  if (blocked.empty()) return;
  builder.findings.push_back(
      {"tenant-span",
       base::Severity::warning,
       fmt::format("Job {} joins {} of servers that cannot reach each other, such as {} and {}. It is "
                   "simulated as if they could.",
                   base::quote(builder.spec.name), base::counted(std::ssize(blocked), "pair"),
                   title_of(blocked.begin()->first, policy, builder.cluster),
                   title_of(blocked.begin()->second, policy, builder.cluster)),
       {builder.spec.name},
       "Give the job a 'tenant'."});
}

}  // namespace closwright::workload
