#pragma once

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "cluster/cluster.hpp"

namespace closwright::tenancy {

class ServerNames {
 public:
  explicit ServerNames(const cluster::Cluster& cluster) : cluster_(cluster) {
    for (cluster::ServerId id = 0; id < cluster.servers.size(); ++id)
      ids_.emplace(cluster.servers[id].name, id);
  }

  /// Throws ValueError if there is none of this name.
  [[nodiscard]] cluster::ServerId find(const std::string& name) const {
    if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
    std::vector<std::string> known(cluster_.servers.size());
    std::ranges::transform(cluster_.servers, known.begin(), &cluster::Server::name);
    throw base::ValueError("there is no server " + base::quote(name),
                           "The servers are " + base::quote(base::fold_hostlist(known)) + ".");
  }

 private:
  const cluster::Cluster& cluster_;
  std::unordered_map<std::string_view, cluster::ServerId> ids_;
};

inline std::string hostlist_of(std::span<const cluster::ServerId> servers, const cluster::Cluster& cluster) {
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const cluster::ServerId server : servers) names.push_back(cluster.servers[server].name);
  return base::fold_hostlist(names);
}

}  // namespace closwright::tenancy
