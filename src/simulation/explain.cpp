#include "simulation/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "topology/buffers.hpp"

namespace closwright::simulation {
namespace {

using base::Severity;
using cluster::PortId;
using workload::PortCounters;

template <class T>
struct Tally {
  T total{};
  PortId worst = 0;
};

template <class T>
Tally<T> tally(const Evidence& evidence, T PortCounters::* counter) {
  Tally<T> result;
  const std::vector<PortCounters>& ports = evidence.outcome.ports;
  for (PortId port = 0; port < ports.size(); ++port) {
    result.total += ports[port].*counter;
    if (ports[port].*counter > ports[result.worst].*counter) result.worst = port;
  }
  return result;
}

void explain_drops(const Evidence& evidence, base::Findings& findings) {
  const workload::Counters& counters = evidence.outcome.counters;
  const std::string resent =
      fmt::format("In all, senders repeated {} and timed out {}.",
                  base::counted(counters.retransmits, "packet"), base::counted(counters.timeouts, "time"));
  if (const auto drops = tally(evidence, &PortCounters::headroom_drops); drops.total > 0) {
    findings.push_back(
        {"headroom",
         Severity::error,
         fmt::format("PFC did not keep the fabric lossless: the headroom was full for {}, most often at "
                     "{}, which needs {}. {}",
                     base::counted(drops.total, "packet"), evidence.place_of(drops.worst),
                     base::show_bytes(topology::needed_headroom(evidence.spec, evidence.fabric, drops.worst)),
                     resent),
         {evidence.owner_of(drops.worst)},
         "Raise 'pfc.headroom' or leave it out, and check that the buffer can hold it."});
  }
  if (const auto drops = tally(evidence, &PortCounters::queue_drops); drops.total > 0) {
    findings.push_back(
        {"queue-overflow",
         Severity::warning,
         fmt::format("Full queues dropped {}, most of all at {}. {}", base::counted(drops.total, "packet"),
                     evidence.place_of(drops.worst), resent),
         {evidence.owner_of(drops.worst)},
         "Turn on PFC, mark earlier with 'ecn', or make losses cheaper with 'recovery: selective'."});
  }
  if (const auto drops = tally(evidence, &PortCounters::corrupted); drops.total > 0) {
    findings.push_back(
        {"link-loss",
         Severity::warning,
         fmt::format("Links corrupted {}, most of all after {}. {}", base::counted(drops.total, "packet"),
                     evidence.place_of(drops.worst), resent),
         {evidence.owner_of(drops.worst)},
         evidence.spec.recovery == description::Recovery::selective
             ? ""
             : "Losses cost less with 'recovery: selective'."});
  }
  if (counters.drops == 0 && counters.timeouts > 0 && evidence.outcome.status != workload::Status::stuck) {
    findings.push_back(
        {"early-timeout",
         Severity::warning,
         "No packet was lost, but some waited in queues for longer than the timeout. " + resent,
         {evidence.fabric.name},
         "Raise 'acks.timeout'."});
  }
}

void explain_pauses(const Evidence& evidence, base::Findings& findings) {
  const workload::Outcome& outcome = evidence.outcome;
  if (outcome.counters.pfc_pauses == 0) return;
  const PortId longest = tally(evidence, &PortCounters::paused).worst;
  const PortId loudest = tally(evidence, &PortCounters::pauses_sent).worst;
  const double share =
      base::to_seconds(outcome.ports[longest].paused) / base::to_seconds(outcome.end - outcome.begin);
  const bool dcqcn = std::holds_alternative<description::Dcqcn>(evidence.spec.congestion_control);
  constexpr double harmless_share = 0.01;
  findings.push_back(
      {"pfc-pauses",
       share < harmless_share ? Severity::note : Severity::warning,
       fmt::format("Switches sent {}, most of all from {}. {} was held for {}, {:.1f}% of the run, and "
                   "with it every flow of that priority on that port.",
                   base::counted(outcome.counters.pfc_pauses, "PFC pause"), evidence.place_of(loudest),
                   evidence.place_of(longest), base::show(outcome.ports[longest].paused), share * 100),
       {evidence.owner_of(loudest), evidence.owner_of(longest)},
       dcqcn ? "Lower the ECN thresholds, or give senders a window, so that they slow down first."
             : "A congestion control with a window, or a larger 'pfc.alpha', leads to fewer pauses."});
  if (dcqcn && outcome.counters.ecn_marks == 0) {
    findings.push_back(
        {"ecn-range",
         Severity::warning,
         fmt::format("PFC acted but no packet was marked, so DCQCN never slowed a sender. The longest "
                     "queue was {}.",
                     base::show_bytes(outcome.counters.max_queue_bytes)),
         {evidence.fabric.name},
         "Turn ECN on, and set 'ecn.kmin' well below that queue."});
  }
}

/// A slow run in which no link is full was held back by its senders.
void explain_idle_links(const Evidence& evidence, base::Findings& findings) {
  constexpr double mostly_idle = 0.6;
  const workload::Outcome& outcome = evidence.outcome;
  const bool one_burst =
      std::ranges::all_of(evidence.program.transfers,
                          [&](const workload::Transfer& transfer) {
                            return transfer.start == evidence.program.transfers.front().start;
                          }) &&
      std::ranges::all_of(evidence.jobs,
                          [&](const JobResult& job) { return job.start == evidence.jobs.front().start; });
  const bool computes =
      std::ranges::any_of(evidence.jobs, [](const JobResult& job) { return job.breakdown.has_value(); });
  if (!one_burst || computes || outcome.status != workload::Status::complete ||
      outcome.counters.ecn_marks == 0 || outcome.counters.drops > 0 ||
      !std::holds_alternative<description::Dcqcn>(evidence.spec.congestion_control)) {
    return;
  }
  PortId busiest = 0;
  for (PortId port = 0; port < outcome.ports.size(); ++port) {
    if (load_of(port, evidence.fabric, outcome) > load_of(busiest, evidence.fabric, outcome)) busiest = port;
  }
  const double load = load_of(busiest, evidence.fabric, outcome);
  const auto bound = std::ranges::max(evidence.jobs, {}, &JobResult::bound).bound;
  if (load >= mostly_idle || bound > (outcome.end - outcome.begin) * mostly_idle) return;
  findings.push_back(
      {"slow-recovery",
       Severity::note,
       fmt::format("Even the busiest link, from {}, was in use for only {:.0f}% of the run. DCQCN cut "
                   "rates after {}, and is slow to raise them again.",
                   evidence.place_of(busiest), load * 100, base::counted(outcome.counters.ecn_marks, "mark")),
       {evidence.owner_of(busiest)},
       "Try a shorter 'increase_interval', a larger 'additive_increase', or 'congestion_control: hpcc'."});
}

void explain_latency(const Evidence& evidence, base::Findings& findings) {
  for (const JobResult& job : evidence.jobs) {
    if (job.rows.size() != 1) continue;
    const SweepRow& row = job.rows.front();
    const std::uint32_t repeat = evidence.program.operations[row.operations.first].repeat;
    if (row.idle_time * repeat < 2 * job.bound) continue;
    findings.push_back(
        {"latency-bound",
         Severity::note,
         fmt::format("Job {} would take {} even on an idle fabric, against a bandwidth bound of {}. Its "
                     "pieces are so small that the latency of its steps sets its time.",
                     job.name, base::show(row.idle_time), base::show(job.bound / repeat)),
         {job.name},
         "More bandwidth would gain little. Larger collectives, or fewer ranks, use the links better."});
  }
}

void explain_unused_fabric(const Evidence& evidence, base::Findings& findings) {
  for (const JobResult& job : evidence.jobs) {
    const auto transfers =
        std::span(evidence.program.transfers).subspan(job.transfers.first, job.transfers.size());
    if (!std::ranges::all_of(transfers, &workload::Transfer::inside)) continue;
    findings.push_back(
        {"no-fabric-traffic",
         Severity::warning,
         fmt::format("Job {} sends only within servers, so its result says nothing about the fabric.",
                     job.name),
         {job.name},
         "Give it GPUs in more than one server."});
  }
}

}  // namespace

void explain(const Evidence& evidence, base::Findings& findings) {
  findings.insert(findings.end(), evidence.outcome.findings.begin(), evidence.outcome.findings.end());
  explain_drops(evidence, findings);
  explain_faults(evidence, findings);
  explain_sharing(evidence, findings);
  explain_engines(evidence, findings);
  explain_pauses(evidence, findings);
  explain_idle_links(evidence, findings);
  explain_latency(evidence, findings);
  explain_unused_fabric(evidence, findings);
}

}  // namespace closwright::simulation
