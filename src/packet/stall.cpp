#include "packet/stall.hpp"

#include <algorithm>

namespace closwright::packet {
namespace {

using cluster::PortId;
using SwitchAt = std::function<const Switch&(cluster::NodeId)>;

/// Follows "is paused because its packets wait behind" from a port until it comes round.
std::vector<PortId> cycle_from(PortId port, Lane lane, const cluster::Fabric& fabric,
                               const SwitchAt& switch_at) {
  std::vector<PortId> chain;
  while (fabric.is_switch(fabric.ports()[port].peer)) {
    const std::optional<PortId> next =
        switch_at(fabric.ports()[port].peer).held_at(fabric.ports()[port].reverse, lane);
    if (!next) break;
    if (const auto again = std::ranges::find(chain, *next); again != chain.end()) return {again, chain.end()};
    chain.push_back(port = *next);
  }
  return {};
}

std::optional<base::Finding> find_deadlock(const Setup& setup, const SwitchAt& switch_at) {
  for (unsigned lane = 1; lane < setup.lanes; ++lane) {
    for (PortId port = 0; port < setup.fabric.ports().size(); ++port) {
      const std::vector<PortId> cycle = cycle_from(port, static_cast<Lane>(lane), setup.fabric, switch_at);
      if (cycle.empty()) continue;
      base::Finding finding{"pfc-deadlock", base::Severity::error, "PFC has deadlocked: "};
      for (const PortId member : cycle) {
        finding.message += setup.cluster.place_of(member, setup.fabric) +
                           (finding.where.empty() ? " waits for " : ", which waits for ");
        finding.where.push_back(setup.cluster.name_of(setup.fabric.ports()[member].node, setup.fabric));
      }
      finding.message += setup.cluster.place_of(cycle.front(), setup.fabric) + ".";
      finding.remedy = "Cable the fabric so that shortest paths form no loop, as in a Clos, or turn PFC off.";
      return finding;
    }
  }
  return std::nullopt;
}

}  // namespace

base::Findings explain_stall(const Setup& setup, const std::vector<const Requester*>& unfinished,
                             bool retrying, const SwitchAt& switch_at) {
  std::vector<workload::TransferId> no_path;
  std::vector<workload::TransferId> gave_up;
  std::vector<workload::TransferId> waiting;
  for (const Requester* pair : unfinished) {
    if (setup.paths.by_transfer[pair->id].round_trip == Time{}) {
      no_path.push_back(pair->id);
    } else {
      (pair->dead ? gave_up : waiting).push_back(pair->id);
    }
  }
  base::Findings findings;
  if (!no_path.empty()) {
    findings.push_back(without_path(setup, no_path));
  }
  if (!gave_up.empty()) {
    findings.push_back(
        about_transfers(setup, gave_up, "retries-exceeded", "timed out too often in a row and gave up",
                        "Raise 'acks.retries' or 'acks.timeout', or remove the cause of the losses."));
  }
  if (waiting.empty()) return findings;
  if (std::optional<base::Finding> deadlock = find_deadlock(setup, switch_at)) {
    findings.push_back(std::move(*deadlock));
  } else if (setup.timeout == never && !retrying) {
    findings.push_back(about_transfers(setup, waiting, "stalled",
                                       "waits for an acknowledgement that was lost, and has no timeout",
                                       "Set 'acks.timeout', or remove the cause of the losses."));
  } else {
    findings.push_back(about_transfers(
        setup, waiting, "stalled", "sends the same packets again and again, and none gets through",
        "Give the switch more buffer, or raise 'acks.timeout' and 'acks.nak_interval'."));
  }
  return findings;
}

}  // namespace closwright::packet
