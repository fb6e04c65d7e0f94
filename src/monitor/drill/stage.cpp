#include "monitor/drill/stage.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "packet/engine.hpp"
#include "workload/build.hpp"
#include "workload/placement.hpp"

namespace closwright::monitor::drill {
namespace {

constexpr std::size_t most_nics_by_packets = 1024;

std::size_t drilled_fabric(const description::Description& description) {
  return workload::fabric_of(description.jobs.empty() ? description::Job{} : description.jobs.front(),
                             description);
}

/// Rings, all-to-alls and permutations on servers drawn at random, as a busy scheduler leaves them.
std::vector<description::Job> made_up_jobs(const Stage& stage, base::Random& random) {
  constexpr std::size_t most_in_all_to_all = 32;
  std::vector<cluster::ServerId> servers;
  for (cluster::ServerId id = 0; id < stage.cluster.servers.size() - stage.cluster.storage_servers; ++id) {
    if (stage.fabric.server_nics[id].size() > 0) servers.push_back(id);
  }
  random.shuffle(servers);
  servers.resize(servers.size() - random.below((servers.size() / 8) + 1));
  const std::size_t count =
      std::min(servers.size() / 2, 3 + random.below(2) + std::min(12UL, servers.size() / 64));
  std::vector<description::Job> jobs(count);
  for (std::size_t i = 0; i < servers.size() && count > 0; ++i) {
    const cluster::GpuId first = stage.cluster.servers[servers[i]].first_gpu;
    for (std::uint32_t gpu = 0; gpu < stage.cluster.kind_of(servers[i]).gpus; ++gpu) {
      jobs[i % count].ranks.push_back(static_cast<int>(first + gpu));
    }
  }
  constexpr base::Bytes size = 1LL << 30U;
  for (std::size_t i = 0; i < count; ++i) {
    description::Job& job = jobs[i];
    job.where = stage.description.where;
    job.priority = description::roce_priority;
    job.fabric = stage.spec.name;
    if (i % 2 == 0) {
      description::Collective all_reduce;
      all_reduce.size = size;
      all_reduce.algorithm = description::Algorithm::ring;
      job.work = all_reduce;
    } else {
      using Kind = description::Pattern::Kind;
      job.work = description::Pattern{
          .kind = job.ranks.size() <= most_in_all_to_all ? Kind::all_to_all : Kind::permutation,
          .size = size};
    }
    job.name = (i % 2 == 0 ? "train-" : "experts-") + std::to_string((i / 2) + 1);
  }
  return jobs;
}

Job condense(const Stage& stage, const workload::Program& program, const workload::Job& whole,
             const std::vector<std::int64_t>& messages) {
  Job job{.name = whole.name};
  std::set<cluster::ServerId> servers;
  std::map<NodeId, double> sent;
  std::vector<double> volumes;
  for (workload::TransferId id = whole.transfers.first; id < whole.transfers.end; ++id) {
    const workload::Transfer& from = program.transfers[id];
    servers.insert({stage.cluster.server_of_gpu[from.src], stage.cluster.server_of_gpu[from.dst]});
    if (from.inside || messages[id] == 0) continue;
    volumes.push_back(static_cast<double>(from.bytes) * static_cast<double>(messages[id]));
    sent[from.src_nic] += volumes.back();
    workload::Transfer& transfer = job.transfers.emplace_back(from);
    transfer.start = {};
    transfer.waits_at = transfer.feeds = none;
    transfer.lag = 0;
  }
  double busiest = 1;
  for (const auto& [nic, bytes] : sent) busiest = std::max(busiest, bytes);
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    job.transfers[i].bytes =
        1 + static_cast<base::Bytes>(volumes[i] / busiest * static_cast<double>(stage.slice));
  }
  job.servers.assign(servers.begin(), servers.end());
  return job;
}

std::vector<Job> condense_all(const Stage& stage, base::Random& random) {
  base::Findings ignored;
  const workload::Program program =
      std::move(workload::build_programs(stage.busy, stage.cluster, ignored, true)[stage.index]);
  const std::vector<std::int64_t> messages = program.message_counts();
  std::vector<Job> jobs;
  for (const workload::Job& whole : program.jobs) {
    Job job = condense(stage, program, whole, messages);
    job.duty = between(random, 0.35, 0.8);
    job.period_s = between(random, 0.4, 3);
    if (!job.transfers.empty()) jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace

Stage::Stage(const description::Description& described, const cluster::Cluster& built, std::uint64_t seed)
    : description(described),
      busy(described),
      cluster(built),
      index(drilled_fabric(described)),
      spec(described.fabrics[index]),
      fabric(built.fabrics[index]),
      routes(fabric),
      by_packets(fabric.endpoints.size() <= most_nics_by_packets && packet::missing_model(spec).empty()) {
  // Enough to fill a queue past its marking threshold, within about a million packet hops.
  slice = spec.mtu * std::clamp<base::Bytes>(250'000 / std::max(1L, std::ssize(fabric.endpoints)), 256, 1024);
  base::Random random(seed, "drill jobs");
  busy.faults.clear();
  busy.seed = seed;
  jobs = condense_all(*this, random);
  if (jobs.empty()) {
    busy.jobs = made_up_jobs(*this, random);
    busy.tenancy = nullptr;
    jobs = condense_all(*this, random);
  }
  if (jobs.empty()) {
    throw base::InputError(
        {described.where.file}, "no job sends anything over fabric " + fabric.name + " alone",
        "A drill needs traffic between two servers of one fabric. Add servers, or such a job.");
  }
}

std::uint16_t any_source_port(base::Random& random) {
  return static_cast<std::uint16_t>(49152 + random.below(16384));
}

workload::Transfer Stage::connect(NodeId from, NodeId to, base::Bytes bytes, base::Random& random) const {
  const auto gpu_of = [&](NodeId nic) { return cluster.servers[fabric.endpoints[nic].server].first_gpu; };
  return {.src = gpu_of(from),
          .dst = gpu_of(to),
          .bytes = bytes,
          .src_nic = from,
          .dst_nic = to,
          .source_port = any_source_port(random),
          .destination_port = description::roce_udp_port,
          .priority = jobs.front().transfers.front().priority};
}

std::vector<PortId> Stage::path_of(const workload::Transfer& transfer) const {
  const workload::Program program;
  return workload::Scenario{description, spec, cluster, fabric, routes, program, {}}.path_of(transfer);
}

}  // namespace closwright::monitor::drill
