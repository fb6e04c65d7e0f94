#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "cluster/cluster.hpp"
#include "cluster/ecmp.hpp"

/// What jobs ask of an engine: a graph of operations, each a computation or a group of transfers that
/// repeats. A ring of n ranks is n transfers and 2(n-1) rounds, and an engine unrolls it only if it must.
namespace closwright::workload {

using cluster::none;
using TransferId = std::uint32_t;
using JunctionId = std::uint32_t;
using ExchangeId = std::uint32_t;
using OperationId = std::uint32_t;
using JobId = std::uint32_t;

/// A connection between two GPUs, which carries one message in each round of its exchange.
///
/// Transfers of an exchange meet at junctions, each of which lies within one server. Round k of a transfer
/// starts once every transfer that feeds the junction it waits at has delivered round k - lag. A ring has
/// lag 1 and a pipeline lag 0.
struct Transfer {
  cluster::GpuId src = 0;
  cluster::GpuId dst = 0;
  base::Bytes bytes = 0;  ///< Of one message.
  base::Time start{};     ///< After its operation's.
  JunctionId waits_at = none;
  JunctionId feeds = none;
  cluster::NodeId src_nic = none;
  cluster::NodeId dst_nic = none;
  std::uint16_t source_port = 0;
  std::uint16_t destination_port = 0;
  std::uint8_t priority = 0;
  std::uint8_t lag = 0;
  bool inside = false;  ///< It stays in its server.
};

/// Transfers that run together. Several operations may run the same exchange, over the same connections.
struct Exchange {
  JobId job = 0;
  cluster::IdRange transfers;
  std::uint32_t rounds = 1;
};

enum class Milestone : std::uint8_t {
  arrived,  ///< Every receiver has its data.
  finished  ///< Every sender knows so.
};

struct Wait {
  OperationId operation = 0;  ///< An earlier one, so the graph has no cycle.
  Milestone until = Milestone::finished;
};

struct Operation {
  JobId job = 0;
  ExchangeId exchange = none;  ///< `none` for a computation.
  base::Time duration{};       ///< Of a computation; before an exchange, the time to launch it.
  std::uint32_t repeat = 1;    ///< Each time after the last has finished.
  std::vector<Wait> after;     ///< With none, it begins at its job's start.
};

/// What turns a collective's time into the bandwidths that nccl-tests prints.
struct Bandwidths {
  double bytes = 0;
  double bus_factor = 1;
};

struct Job {
  std::string name;
  std::string kind;
  std::string summary;
  std::int64_t gpus = 0;
  base::Time start{};
  cluster::IdRange transfers;
  std::optional<Bandwidths> bandwidths;
};

/// The jobs that share one fabric.
struct Program {
  std::vector<Job> jobs;
  std::vector<Operation> operations;
  std::vector<Exchange> exchanges;
  std::vector<Transfer> transfers;
  JunctionId junctions = 0;
  std::vector<std::string> assumptions;

  /// By transfer, how many messages it carries in the whole program.
  [[nodiscard]] std::vector<std::int64_t> message_counts() const;
};

inline cluster::FlowKey forward_key(const Transfer& transfer, const cluster::Fabric& fabric) {
  return {fabric.endpoints[transfer.src_nic].address, fabric.endpoints[transfer.dst_nic].address,
          transfer.source_port, transfer.destination_port};
}

/// Of its acknowledgements, which may come back another way.
inline cluster::FlowKey backward_key(const Transfer& transfer, const cluster::Fabric& fabric) {
  return {fabric.endpoints[transfer.dst_nic].address, fabric.endpoints[transfer.src_nic].address,
          transfer.destination_port, transfer.source_port};
}

/// What a transfer that stays in its server runs on: NVLink, or else a loop through the NIC.
cluster::NvLink inside_link(const Transfer& transfer, const cluster::Cluster& cluster,
                            const cluster::Fabric& fabric);

}  // namespace closwright::workload
