#pragma once

#include <cstdint>
#include <vector>

#include "cluster/cluster.hpp"
#include "description/description.hpp"
#include "description/tenancy.hpp"

namespace closwright::tenancy {

/// An index into Policy::members.
using MemberId = std::uint32_t;

/// A tenant or a service, with its names resolved.
struct Member {
  const description::Tenant* spec = nullptr;
  std::vector<cluster::ServerId> servers;              ///< In rising order.
  std::vector<MemberId> partners;                      ///< A tenant's services, or a service's users.
  std::vector<std::vector<cluster::ServerId>> groups;  ///< As in `spec->groups`.
};

/// Who may reach whom, as the description wants it:
/// - the servers of one member reach each other; with groups, only inside a group or as `allow` says;
/// - a tenant's servers and those of the services that it uses reach each other;
/// - nothing else does. A server of no member reaches nothing.
struct Policy {
  std::vector<Member> members;  ///< Empty without tenants and services: then all reach all.
  std::vector<MemberId> owner;  ///< By server; cluster::none for a free one.
};

/// Throws InputError for a server that does not exist, or that two members claim.
Policy resolve_policy(const description::Description& description, const cluster::Cluster& cluster);

}  // namespace closwright::tenancy
