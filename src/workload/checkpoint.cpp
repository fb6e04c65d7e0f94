#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "workload/job_builder.hpp"
#include "workload/llm/parameters.hpp"

namespace closwright::workload {
namespace {

using base::Bytes;
using base::Time;
using description::Checkpoint;

/// The data goes in this many parts, none before the disks are done with the one before.
constexpr Bytes most_parts = 16;
constexpr Bytes least_part = Bytes{1} << 20;

struct Store {
  const description::ServerGroup* group = nullptr;
  std::vector<cluster::ServerId> servers;
  base::Rate speed;  ///< Of one server's disks, in the job's direction.
};

Store find_store(const Checkpoint& checkpoint, const JobBuilder& builder) {
  const auto& groups = builder.description.servers;
  std::vector<std::string> names;
  for (const description::ServerGroup& group : groups) {
    if (group.storage && std::ranges::count(builder.fabric_spec().servers, group.name) > 0)
      names.push_back(group.name);
  }
  const std::string fabric = "fabric " + base::quote(builder.fabric.name);
  if (names.empty()) {
    builder.fail(checkpoint.where, fabric + " has no storage servers",
                 "Add a group of servers with 'storage: {write_speed: 20GB/s}', or set the job's 'fabric'.");
  }
  if (!checkpoint.storage && names.size() > 1)
    builder.fail(checkpoint.where, fabric + " has several groups of storage servers",
                 "Set 'storage' to " + base::join(names, "or") + ".");
  const std::string name = checkpoint.storage.value_or(names.front());
  if (std::ranges::count(names, name) == 0)
    builder.fail(checkpoint.where, fabric + " has no storage servers named " + base::quote(name),
                 base::suggest(name, names));

  Store store{&*std::ranges::find(groups, name, &description::ServerGroup::name)};
  const description::Storage& disks = *store.group->storage;
  store.speed = checkpoint.op == Checkpoint::Op::write ? disks.write_speed
                                                       : disks.read_speed.value_or(disks.write_speed);
  for (cluster::ServerId server = 0; server < builder.cluster.servers.size(); ++server) {
    if (&groups[builder.cluster.servers[server].kind] == store.group) store.servers.push_back(server);
  }
  return store;
}

Bytes total_bytes(const Checkpoint& checkpoint, const JobBuilder& builder) {
  const double bytes =
      checkpoint.model
          ? static_cast<double>(llm::parameters(*checkpoint.model).total()) * checkpoint.bytes_per_parameter
      : checkpoint.size
          ? static_cast<double>(*checkpoint.size)
          : static_cast<double>(*checkpoint.size_per_gpu) * static_cast<double>(builder.ranks.size());
  if (bytes > static_cast<double>(base::limits::size))
    builder.fail(checkpoint.where, "it moves more than the limit of 1 PiB at a time", "Lower its size.");
  return static_cast<Bytes>(std::ceil(bytes));
}

/// Where the `index`th of `count` equal shares of `bytes` begins.
Bytes cut(Bytes bytes, std::size_t index, std::size_t count) {
  return static_cast<Bytes>(static_cast<__int128>(bytes) * index / count);
}

/// What one storage server does for each part.
struct Stripe {
  ExchangeId exchange = none;
  Time disk_time{};
};

/// Lays the GPUs' shares of `part` end to end, and cuts them into an equal range for each storage NIC.
std::vector<Stripe> add_stripes(const Store& store, Bytes part, bool writes, const JobBuilder& builder) {
  const std::size_t gpus = builder.ranks.size();
  const std::size_t nics = store.servers.size() * builder.fabric.server_nics[store.servers.front()].size();
  builder.expect_transfers(static_cast<double>(gpus + nics), builder.spec.where);
  std::vector<Stripe> stripes;
  std::size_t rank = 0;
  std::size_t ranges = 0;
  Bytes done = 0;
  for (const cluster::ServerId server : store.servers) {
    const Bytes before = done;
    const cluster::GpuId disks = builder.cluster.servers[server].first_gpu;
    const cluster::IdRange own = builder.fabric.server_nics[server];
    for (cluster::NodeId nic = own.first; nic < own.end; ++nic) {
      for (const Bytes end = cut(part, ++ranges, nics); done < end;) {
        while (cut(part, rank + 1, gpus) <= done) ++rank;
        const Bytes bytes = std::min(end, cut(part, rank + 1, gpus)) - done;
        if (writes) {
          builder.add_transfer(builder.ranks[rank], disks, bytes).dst_nic = nic;
        } else {
          builder.add_transfer(disks, builder.ranks[rank], bytes).src_nic = nic;
        }
        done += bytes;
      }
    }
    if (done > before)
      stripes.push_back({builder.close_exchange(), base::wire_time(done - before, store.speed)});
  }
  return stripes;
}

/// The operations that begin and end one write or read.
struct Pass {
  OperationId begin = 0;
  OperationId end = 0;
};

/// Each part crosses the fabric while the disks work on it, so the slower of the two sets the pace.
Pass add_pass(std::span<const Stripe> stripes, Bytes parts, const Operation& begin,
              const JobBuilder& builder) {
  const OperationId first = builder.add(begin);
  std::vector<Wait> ends;
  for (const Stripe& stripe : stripes) {
    std::vector<Wait> after{{first}};
    for (Bytes part = 0; part < parts; ++part) {
      after = {{builder.add({.exchange = stripe.exchange, .after = after, .activity = Activity::storage})},
               {builder.add({.duration = stripe.disk_time, .after = after, .activity = Activity::storage})}};
    }
    ends.insert(ends.end(), after.begin(), after.end());
  }
  return {first, builder.add({.after = ends, .activity = Activity::storage})};
}

std::vector<Figure> figures(const Checkpoint& checkpoint, Bytes bytes, Time disk_time,
                            std::span<const Pass> passes, const Timing& timing) {
  Time total{};
  Time worst{};
  for (const Pass& pass : passes) {
    const Time time = timing.operations[pass.end].end - timing.operations[pass.begin].end;
    total += time;
    worst = std::max(worst, time);
  }
  const Time mean = total / std::ssize(passes);
  const double speed = static_cast<double>(bytes) / base::to_seconds(mean) / 1e9;
  const double busy = base::to_seconds(disk_time) / base::to_seconds(mean);
  std::vector<Figure> figures{
      {"size_bytes", static_cast<double>(bytes), "size", base::show_bytes(bytes)},
      {"duration_s.mean", base::to_seconds(mean), passes.size() > 1 ? "mean duration" : "duration",
       base::show(mean)},
      {"duration_s.max", base::to_seconds(worst), passes.size() > 1 ? "longest" : "", base::show(worst)},
      {"throughput_gbyte_s", speed, "throughput", fmt::format("{:.1f} GB/s", speed)},
      {"disk_busy_share", busy, "disks busy", fmt::format("{:.0f}%", busy * 100)}};
  if (!checkpoint.every) return figures;
  const double filled = base::to_seconds(mean) / base::to_seconds(*checkpoint.every);
  // Data is loaded ahead of its use, so GPUs wait only for what overruns the interval.
  const double lost =
      checkpoint.op == Checkpoint::Op::load ? std::max(0.0, 1 - (1 / filled)) : std::min(1.0, filled);
  figures.push_back({"lost_share", lost, "share of time lost", fmt::format("{:.2f}%", lost * 100)});
  return figures;
}

void check_disks(const Checkpoint& checkpoint, const Store& store, Bytes bytes, Time disk_time,
                 const JobBuilder& builder) {
  if (disk_time > base::limits::time / checkpoint.repeat) {
    builder.fail(checkpoint.where, "the disks need longer than the limit of 30 days",
                 "Lower its size or its repeats.");
  }
  if (!checkpoint.every || disk_time <= *checkpoint.every) return;
  builder.findings.push_back({"storage-overload",
                              base::Severity::warning,
                              fmt::format("Job {} moves {} every {}, and the disks alone need {} for it.",
                                          base::quote(builder.spec.name), base::show_bytes(bytes),
                                          base::show(*checkpoint.every), base::show(disk_time)),
                              {builder.spec.name, store.group->name},
                              "Add storage servers, or lengthen 'every'."});
}

}  // namespace

void build(const Checkpoint& checkpoint, JobBuilder& builder) {
  const Store store = find_store(checkpoint, builder);
  const Bytes bytes = total_bytes(checkpoint, builder);
  const Bytes servers = std::ssize(store.servers);
  const Time disk_time = base::wire_time(base::divide_up(bytes, servers), store.speed);
  check_disks(checkpoint, store, bytes, disk_time, builder);

  const Bytes parts = std::clamp<Bytes>(bytes / std::ssize(builder.ranks) / least_part, 1, most_parts);
  builder.expect_operations(2.0 * checkpoint.repeat * static_cast<double>((parts * servers) + 1),
                            checkpoint.where);
  const std::vector<Stripe> stripes =
      add_stripes(store, base::divide_up(bytes, parts), checkpoint.op == Checkpoint::Op::write, builder);
  std::vector<Pass> passes;
  for (int i = 0; i < checkpoint.repeat; ++i) {
    Operation begin{.not_before = checkpoint.every.value_or(Time{}) * i, .activity = Activity::storage};
    if (i > 0) begin.after = {{passes.back().end}};
    passes.push_back(add_pass(stripes, parts, begin, builder));
  }
  builder.assume(
      "Storage traffic is striped evenly over the storage servers, and metadata takes no time. "
      "Each job has the disks' whole speed, and shares only the fabric with other jobs.");

  static constexpr std::array<std::string_view, 3> verbs{"write", "read", "load"};
  Job& job = builder.job();
  job.kind = "checkpoint";
  job.summary = fmt::format("{} of {} by {} on {}{}", verbs.at(static_cast<std::size_t>(checkpoint.op)),
                            base::show_bytes(bytes), base::counted(job.gpus, "GPU"),
                            base::counted(servers, "storage server"),
                            checkpoint.repeat > 1 ? ", " + base::counted(checkpoint.repeat, "time") : "");
  job.figures = [=](const Timing& timing) { return figures(checkpoint, bytes, disk_time, passes, timing); };
}

}  // namespace closwright::workload
