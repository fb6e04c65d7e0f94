#pragma once

#include <filesystem>

#include "config/intent.hpp"
#include "monitor/network.hpp"
#include "plan/plan.hpp"
#include "server/route.hpp"

namespace closwright::server {

/// One version of the description, with all that follows from it. It never changes.
class Site {
 public:
  /// Throws InputError.
  Site(const std::filesystem::path& file, const std::vector<std::string>& overrides);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() = default;

  description::Description description;
  plan::Planned planned;
  const cluster::Cluster& cluster = planned.cluster;
  monitor::Network network{description, cluster, &planned.plan};
  const tenancy::Policy& policy = network.policy();
  const config::Intent* intent = network.intent();  ///< Null if the description gives no configs.
  const audit::Names& names = network.names();

  /// Empty for a server of no tenant.
  [[nodiscard]] std::string_view tenant_of(cluster::ServerId server) const {
    return network.tenant_of(server);
  }

  /// The server that has this port, or that it is cabled to; else `none`.
  [[nodiscard]] cluster::ServerId server_at(audit::PlannedPort port) const;
  [[nodiscard]] cluster::ServerId server_at(const monitor::Located& place) const;

  /// A tenant sees its servers, and the leaf ports that they are cabled to. Others see all.
  [[nodiscard]] bool sees(const Caller& caller, cluster::ServerId server) const {
    return caller.role != Role::tenant || (server != cluster::none && tenant_of(server) == caller.tenant);
  }
  [[nodiscard]] bool sees(const Caller& caller, audit::PlannedPort port) const {
    return sees(caller, server_at(port));
  }
};

}  // namespace closwright::server
