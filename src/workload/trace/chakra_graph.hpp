#pragma once

#include "workload/trace/chakra_ranks.hpp"

namespace closwright::workload::trace {

/// A node of one rank, or the nodes of several that are one collective.
struct Task {
  enum class Kind : std::uint8_t { gpu, cpu, delay, send, receive, collective };

  Kind kind = Kind::delay;
  description::CollectiveOp op{};
  std::size_t rank = 0;  ///< With `node`: of a collective, the lowest.
  const formats::ChakraNode* node = nullptr;
  std::size_t other = 0;  ///< A collective's group, a send's destination, or a receive's send.
  base::Bytes bytes = 0;  ///< As nccl-tests counts them.
  base::Time duration{};
  std::vector<std::uint32_t> after;
};

/// Joins the ranks' graphs into one, which may still have a cycle. Throws InputError for what has no match.
std::vector<Task> join_ranks(ChakraRanks& ranks, const description::Trace& spec, const JobBuilder& builder);

/// Whether a node is run as what it is. The others only take their recorded time.
bool is_modelled(const formats::ChakraNode& node);

}  // namespace closwright::workload::trace
