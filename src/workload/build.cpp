#include "workload/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/limits.hpp"
#include "workload/borders.hpp"
#include "workload/job_builder.hpp"
#include "workload/joined.hpp"
#include "workload/nic_ports.hpp"
#include "workload/placement.hpp"

namespace closwright::workload {
namespace {

/// Gives transfers their NICs and UDP ports, so that every engine sends them the same way.
class Connector {
 public:
  Connector(const description::Ecmp& ecmp, const Joined* joined) : ecmp_(ecmp), joined_(joined) {}

  void connect(Transfer& transfer, JobBuilder& builder) {
    const std::uint64_t draw = builder.random.next();
    choose_nics(transfer, draw, builder);
    transfer.inside =
        builder.cluster.share_nvlink(transfer.src, transfer.dst) || transfer.src_nic == transfer.dst_nic;
    if (joined_ != nullptr && !transfer.inside)
      avoid_relay(transfer, fabric_of(builder.spec, builder.description), *joined_);
    if (ecmp_.source_port == description::Ecmp::random_port) {
      constexpr std::uint32_t first_dynamic_port = 49152;
      transfer.source_port = static_cast<std::uint16_t>(first_dynamic_port + (draw >> 50U));
    } else {
      const int earlier = connections_[(std::uint64_t{transfer.src} << 32U) | transfer.dst]++;
      transfer.source_port = static_cast<std::uint16_t>(ecmp_.source_port + earlier);
    }
  }

 private:
  const description::Ecmp& ecmp_;
  const Joined* joined_;
  std::unordered_map<std::uint64_t, int> connections_;
};

/// Most hops of a collective are over NVLink, and would drown those that say something about the fabric.
void time_only_the_fabric(Program& program, const Job& job) {
  const auto transfers = std::span(program.transfers).subspan(job.transfers.first, job.transfers.size());
  if (job.kind == "flows" || job.kind == "pattern" || std::ranges::all_of(transfers, &Transfer::inside))
    return;
  for (Transfer& transfer : transfers) transfer.timed = !transfer.inside;
}

/// Sums of bytes and of time must stay within 64 bits.
void check_volume(const Program& program, const description::Description& description,
                  const cluster::Fabric& fabric, const cluster::Cluster& cluster) {
  constexpr double most_bytes = 0x1p62;
  const std::vector<std::int64_t> messages = program.message_counts();
  double total = 0;
  for (const Job& job : program.jobs) {
    for (TransferId id = job.transfers.first; id < job.transfers.end; ++id) {
      const Transfer& transfer = program.transfers[id];
      const double bytes = static_cast<double>(transfer.bytes) * static_cast<double>(messages[id]);
      const base::Rate rate = transfer.inside ? inside_link(transfer, cluster, fabric).payload_rate
                                              : fabric.endpoints[transfer.src_nic].speed;
      total += bytes;
      if (total < most_bytes && bytes / rate.bytes_per_second() < base::to_seconds(base::limits::time))
        continue;
      throw base::InputError(
          std::ranges::find(description.jobs, job.name, &description::Job::name)->where,
          fmt::format("jobs.{}: it sends more than the limit of 4 EiB in all, or of 30 days on "
                      "one connection",
                      job.name),
          "Lower its size or its repeats.");
    }
  }
}

/// A description's jobs with their GPUs.
class Placed {
 public:
  Placed(const description::Description& description, const cluster::Cluster& cluster)
      : description_(description),
        cluster_(cluster),
        policy_(tenancy::resolve_policy(description, cluster)),
        ranks_(place_jobs(description, cluster)) {
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      const description::Job& job = description.jobs[i];
      const std::optional<std::size_t> lone = lone_fabric(job, ranks_[i], description, cluster);
      fabrics_.push_back(lone.value_or(fabric_of(job, description)));
      if (!lone && std::ranges::count(bridges, bridge_open_to(job, description)) == 0)
        bridges.push_back(bridge_open_to(job, description));
    }
  }

  /// The jobs of the fabrics in `served`, on the fabric with this index.
  Program program(std::size_t fabric, std::span<const std::size_t> served, const Joined* joined,
                  base::Findings& findings, bool may_abridge) const {
    Program program;
    Connector connector(description_.fabrics[fabric].ecmp, joined);
    for (std::size_t i = 0; i < description_.jobs.size(); ++i) {
      const description::Job& spec = description_.jobs[i];
      if (std::ranges::count(served, fabrics_[i]) == 0) continue;
      const auto first = static_cast<TransferId>(program.transfers.size());
      program.jobs.push_back({.name = spec.name, .gpus = std::ssize(ranks_[i]), .start = spec.start});
      const auto first_operation = static_cast<OperationId>(program.operations.size());
      JobBuilder builder{description_,
                         spec,
                         cluster_,
                         cluster_.fabrics[fabric],
                         ranks_[i],
                         program,
                         base::Random(description_.seed, "job " + spec.name),
                         findings,
                         may_abridge};
      std::visit([&](const auto& work) { build(work, builder); }, spec.work);
      builder.job().transfers = {first, static_cast<TransferId>(program.transfers.size())};
      builder.job().operations = {first_operation, static_cast<OperationId>(program.operations.size())};
      for (Transfer& transfer : std::span(program.transfers).subspan(first))
        connector.connect(transfer, builder);
      time_only_the_fabric(program, builder.job());
      check_borders(policy_, builder);
    }
    check_volume(program, description_, cluster_.fabrics[fabric], cluster_);
    return program;
  }

  std::vector<const description::Bridge*> bridges;  ///< Those that are needed.

 private:
  const description::Description& description_;
  const cluster::Cluster& cluster_;
  tenancy::Policy policy_;
  std::vector<std::vector<cluster::GpuId>> ranks_;
  std::vector<std::size_t> fabrics_;  ///< By job.
};

}  // namespace

std::vector<Program> build_programs(const description::Description& description,
                                    const cluster::Cluster& cluster, base::Findings& findings,
                                    bool may_abridge) {
  const Placed placed(description, cluster);
  std::vector<Program> programs(cluster.fabrics.size());
  for (std::size_t fabric = 0; fabric < programs.size(); ++fabric) {
    const auto joins = [&](const description::Bridge* bridge) {
      return std::ranges::count(bridge->sides, fabric) > 0;
    };
    if (std::ranges::none_of(placed.bridges, joins))
      programs[fabric] = placed.program(fabric, std::array{fabric}, nullptr, findings, may_abridge);
  }
  return programs;
}

std::vector<const description::Bridge*> needed_bridges(const description::Description& description,
                                                       const cluster::Cluster& cluster) {
  if (!description.bridges) return {};
  return Placed(description, cluster).bridges;
}

Program build_joined_program(const Joined& joined, base::Findings& findings, bool may_abridge) {
  return Placed(joined.description, joined.cluster)
      .program(joined.cluster.fabrics.size() - 1, joined.bridge.sides, &joined, findings, may_abridge);
}

}  // namespace closwright::workload
