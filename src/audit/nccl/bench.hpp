#pragma once

#include <map>
#include <memory>

#include "audit/nccl/run.hpp"
#include "cluster/routes.hpp"
#include "description/description.hpp"

namespace closwright::audit::nccl {

/// A log's run as jobs on the described cluster, and the ways in which a hypothesis changes it.
struct Trial {
  std::vector<std::vector<int>> groups;  ///< The GPUs of each communicator, by rank.
  description::Collective collective;
  std::size_t fabric = 0;
  std::uint64_t seed = 0;
  std::optional<description::LoadBalancing> load_balancing;
  double first_nic_share = 1;  ///< Of its speed.
  double uplink_share = 1;     ///< Of the speed of every link between switches.
};

/// The fabric that carries a server's collectives.
std::size_t compute_fabric(const Subject& subject, cluster::ServerId server);

/// Gives the run's ranks their GPUs and NCCL's settings. If it cannot, it sets the run's `why`.
std::optional<Trial> trial_of(const Subject& subject, Run& run);

/// Runs trials on the flow engine, with routes that it finds once.
class Bench {
 public:
  explicit Bench(const Subject& subject);

  /// The bus bandwidth in GB/s, as the mean over the groups; 0 if it cannot finish. Throws InputError for
  /// what the cluster cannot run.
  double busbw(const Trial& trial, base::Bytes size);

 private:
  const cluster::Cluster& cluster_for(const Trial& trial);

  const Subject& subject_;
  description::Description description_;
  std::map<std::size_t, cluster::Routes> routes_;
  std::map<double, cluster::Cluster> scaled_;  ///< By the share of its uplinks.
};

}  // namespace closwright::audit::nccl
