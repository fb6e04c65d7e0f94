#pragma once

#include "monitor/store/store.hpp"
#include "server/state.hpp"

namespace closwright::server {

/// A site, and which tenant had which of its servers when. It never changes.
class Tenure {
 public:
  Tenure(std::shared_ptr<const Site> site, const std::vector<monitor::Holding>& holdings);

  [[nodiscard]] const std::shared_ptr<const Site>& site() const { return site_; }

  /// Since when the server has been this tenant's. None if it is not now.
  [[nodiscard]] std::optional<monitor::Millis> since(const std::string& tenant,
                                                     cluster::ServerId server) const;

  /// Whether a server has been this tenant's from then until now.
  [[nodiscard]] bool has(const std::string& tenant, cluster::ServerId server, monitor::Millis then) const {
    return since(tenant, server).value_or(then + 1) <= then;
  }

  /// What servers' own ports sent and received. A reading is shared by time among minutes and tenants.
  [[nodiscard]] monitor::Charges charges(const monitor::Batch& batch) const;

 private:
  std::shared_ptr<const Site> site_;
  std::vector<std::vector<monitor::Holding>> holdings_;  ///< By server, the oldest first.
};

/// The servers that tenants and services have in the description.
std::vector<monitor::Holding> holdings_of(const Site& site);

/// What a tenant may see of a history. `store` is asked which places there are, if it is that history.
std::shared_ptr<const monitor::History> tenant_history(std::shared_ptr<const Tenure> tenure,
                                                       std::string tenant,
                                                       std::shared_ptr<const monitor::History> history,
                                                       std::shared_ptr<const monitor::Store> store);

/// The alert as a tenant may see it, if it concerns that tenant. `jobs` are the tenant's.
std::optional<KeptAlert> tenant_alert(const Tenure& tenure, const std::string& tenant, const KeptAlert& alert,
                                      const std::vector<monitor::JobRun>& jobs);

}  // namespace closwright::server
