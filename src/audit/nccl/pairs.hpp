#pragma once

#include <span>
#include <string>
#include <vector>

#include "audit/nccl/run.hpp"
#include "formats/observed/host/perftest.hpp"

namespace closwright::audit::nccl {

/// A server, or one of its adapters. Where no file tells whose an address is, that is the server's name.
struct Node {
  Device host;
  std::string adapter;

  [[nodiscard]] std::string name() const { return adapter.empty() ? host.name : host.name + " " + adapter; }
};

/// A run of perftest with its ends found. An end that nothing tells of has no name.
struct PerftestPair {
  const formats::PerftestRun* run = nullptr;
  base::Location where;
  Node local;
  Node remote;
};

/// Names the ends by prompts, commands and folders, and by the addresses and LIDs of all other files.
std::vector<PerftestPair> perftest_pairs(const Subject& subject);

/// One figure of a pair, or of a server alone, where `a` and `b` are the same.
struct PairTest {
  Node a;
  Node b;
  std::string kind;  ///< Tests of one kind should give the same.
  double value = 0;
  std::string_view unit;
  base::Location where;
};

struct SlowNode {
  Node node;
  double share = 0;  ///< Its best test, over what is usual.
  std::vector<std::string> partners;
  base::Location where;
};

/// Also reports them, and the slow pairs that they do not explain.
std::vector<SlowNode> find_slow_nodes(const Subject& subject, std::span<const PairTest> tests,
                                      Report& report);

}  // namespace closwright::audit::nccl
