#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tenancy/policy.hpp"

namespace closwright::tenancy {

/// What some servers amount to on the fabric that carries compute traffic.
struct Usage {
  std::int64_t gpus = 0;
  std::int64_t leaves = 0;
  std::int64_t pods = 0;
};

/// The NVLink domains of the fabric that carries compute traffic, by where they are and who has them.
class Seats {
 public:
  Seats(const description::Description& description, const cluster::Cluster& cluster, const Policy& policy);

  enum Level : std::uint8_t { site, pod, leaf, levels };

  /// Free servers with at least `gpus` GPUs, in whole domains: beside those of `member` first, if it is not
  /// `none`, and then on few sites, pods and leaves. Throws ValueError if there are too few.
  [[nodiscard]] std::vector<cluster::ServerId> take(std::int64_t gpus, MemberId member) const;

  /// Whole domains of `member` with at most `gpus` GPUs, from the pods and leaves where it has least.
  [[nodiscard]] std::vector<cluster::ServerId> give_back(std::int64_t gpus, MemberId member) const;

  /// The most GPUs that `take` can give inside one site, one pod, or one set of leaves.
  [[nodiscard]] std::int64_t most_free(Level level) const;

  [[nodiscard]] Usage usage(std::span<const cluster::ServerId> servers) const;

 private:
  struct Seat {
    cluster::IdRange servers;
    std::int64_t gpus = 0;
    std::array<std::uint64_t, levels> place{};  ///< Its leaf is the first of those that it is cabled to.
  };
  using Pool = std::vector<const Seat*>;

  [[nodiscard]] Pool all_of(MemberId member) const;
  [[nodiscard]] std::vector<cluster::ServerId> take_whole(std::int64_t gpus, MemberId member) const;
  static std::vector<Pool> split(const Pool& pool, Level level);
  static std::int64_t gpus_in(const Pool& pool);
  static std::size_t leaves_needed(const Pool& pool, std::int64_t gpus);
  static std::vector<cluster::ServerId> servers_in(const Pool& pool);

  const cluster::Cluster& cluster_;
  const cluster::Fabric& fabric_;
  const Policy& policy_;
  std::vector<Seat> seats_;
};

/// A warning if the servers of one NVLink domain belong to several members.
void doubt_split_domains(const cluster::Cluster& cluster, const Policy& policy, base::Findings& findings);

}  // namespace closwright::tenancy
