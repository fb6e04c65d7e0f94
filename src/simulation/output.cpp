#include "simulation/output.hpp"

#include <fmt/core.h>

#include <array>

#include "base/csv_writer.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace closwright::simulation {
namespace {

using base::Json;
using base::to_us;

std::string_view name_of(workload::Status status) {
  static constexpr std::array<std::string_view, 4> names{"complete", "stopped", "stuck", "interrupted"};
  return names.at(static_cast<std::size_t>(status));
}

std::optional<double> algbw_gbyte_s(const JobResult& job) {
  if (!job.bandwidths || !job.time) return std::nullopt;
  return job.bandwidths->bytes / base::to_seconds(*job.time) / 1e9;
}

Json job_json(const JobResult& job, const std::string& fabric) {
  Json json{{"kind", job.kind},
            {"summary", job.summary},
            {"fabric", fabric},
            {"gpus", job.gpus},
            {"bytes", job.bytes},
            {"time_us", job.time ? Json(to_us(*job.time)) : Json()},
            {"bound_us", to_us(job.bound)},
            {"flows", job.transfers.size()},
            {"completed", job.completed},
            {"fct_us", nullptr}};
  if (const base::Distribution& times = job.message_times; times.count() > 0) {
    const std::vector<base::Time> quantiles = times.quantiles({0.5, 0.99});
    json["fct_us"] = {{"mean", to_us(times.mean())},
                      {"p50", to_us(quantiles[0])},
                      {"p99", to_us(quantiles[1])},
                      {"max", to_us(times.max())}};
  }
  if (job.bandwidths) {
    const std::optional<double> algbw = algbw_gbyte_s(job);
    json["algbw_gbyte_s"] = base::or_null(algbw);
    json["busbw_gbyte_s"] = algbw ? Json(*algbw * job.bandwidths->bus_factor) : Json();
  }
  return json;
}

std::string job_summary(const JobResult& job) {
  std::string text = fmt::format("Job {}: {}\n", job.name, job.summary);
  text += job.time ? fmt::format("  time       {}; its bandwidth bound is {}\n", base::show(*job.time),
                                 base::show(job.bound))
                   : fmt::format("  unfinished: {} of {} complete\n", base::grouped(job.completed),
                                 base::counted(job.transfers.size(), "flow"));
  if (const std::optional<double> algbw = algbw_gbyte_s(job); algbw && job.bandwidths) {
    text += fmt::format("  bandwidth  busbw {:.4g} GB/s, algbw {:.4g} GB/s\n",
                        *algbw * job.bandwidths->bus_factor, *algbw);
  } else if (const base::Distribution& times = job.message_times; times.count() > 1) {
    const std::vector<base::Time> quantiles = times.quantiles({0.5, 0.99});
    text += fmt::format("  flows      mean {}, median {}, p99 {}, longest {}\n", base::show(times.mean()),
                        base::show(quantiles[0]), base::show(quantiles[1]), base::show(times.max()));
  }
  return text;
}

}  // namespace

Json to_json(const Result& result, const cluster::Cluster& cluster) {
  Json json{
      {"format", description::format_version}, {"engine", result.engine}, {"status", name_of(result.status)}};
  for (const JobResult& job : result.jobs) {
    json["jobs"][job.name] = job_json(job, cluster.fabrics[result.runs[job.run].fabric].name);
  }
  const workload::Counters& network = result.network;
  json["network"] = {{"bytes_delivered", network.bytes_delivered},
                     {"drops", network.drops},
                     {"trims", 0},  // Only Ultra Ethernet trims; RoCE drops.
                     {"retransmits", network.retransmits},
                     {"timeouts", network.timeouts},
                     {"pfc_pauses", network.pfc_pauses},
                     {"ecn_marks", network.ecn_marks},
                     {"max_queue_bytes", network.max_queue_bytes},
                     {"packet_hops", network.packet_hops}};
  json["assumptions"] = result.assumptions;
  json["findings"] = base::to_json(result.findings);
  return json;
}

std::string summary(const Result& result) {
  std::string text;
  for (const JobResult& job : result.jobs) text += job_summary(job);
  const workload::Counters& network = result.network;
  return text +
         fmt::format("Network, by the {} engine: {} delivered\n  {}, {}, {}; longest queue {}\n",
                     result.engine, base::show_bytes(network.bytes_delivered),
                     base::counted(network.drops, "drop"), base::counted(network.pfc_pauses, "PFC pause"),
                     base::counted(network.ecn_marks, "ECN mark"), base::show_bytes(network.max_queue_bytes));
}

std::string flows_csv(const Result& result) {
  std::vector<std::vector<std::int64_t>> messages;
  messages.reserve(result.runs.size());
  for (const FabricRun& run : result.runs) messages.push_back(run.program.message_counts());
  base::CsvWriter csv;
  csv.row({"job", "src", "dst", "bytes", "start_us", "fct_us"});
  for (const JobResult& job : result.jobs) {
    const FabricRun& run = result.runs[job.run];
    for (workload::TransferId id = job.transfers.first; id < job.transfers.end; ++id) {
      const workload::Transfer& transfer = run.program.transfers[id];
      const auto [start, finish] = run.outcome.transfers[id];
      csv.row({job.name, std::to_string(transfer.src), std::to_string(transfer.dst),
               std::to_string(transfer.bytes * messages[job.run][id]),
               start == base::never ? "" : base::exact_us(start),
               finish == base::never ? "" : base::exact_us(finish - start)});
    }
  }
  return std::move(csv).finish();
}

std::string links_csv(const Result& result, const cluster::Cluster& cluster) {
  base::CsvWriter csv;
  csv.row({"fabric", "from", "port", "to", "speed_gbps", "bytes", "load", "max_queue_bytes", "ecn_marks",
           "pfc_pauses", "paused_us", "drops"});
  for (const FabricRun& run : result.runs) {
    const cluster::Fabric& fabric = cluster.fabrics[run.fabric];
    for (cluster::PortId port = 0; port < fabric.ports().size(); ++port) {
      const workload::PortCounters& counters = run.outcome.ports[port];
      csv.row({fabric.name, cluster.name_of(fabric.ports()[port].node, fabric), fabric.label_of(port),
               cluster.name_of(fabric.ports()[port].peer, fabric),
               fmt::format("{}", fabric.link_of(port).speed.gbps()), std::to_string(counters.bytes),
               fmt::format("{:.6f}", load_of(port, fabric, run.outcome)),
               std::to_string(counters.max_queue_bytes), std::to_string(counters.ecn_marks),
               std::to_string(counters.pauses_sent), base::exact_us(counters.paused),
               std::to_string(counters.drops())});
    }
  }
  return std::move(csv).finish();
}

}  // namespace closwright::simulation
