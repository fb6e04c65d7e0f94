#include "audit/nccl/nccl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "audit/nccl/pairs.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace closwright::audit {
namespace nccl {
namespace {

std::vector<Run> runs_of(const Subject& subject) {
  std::vector<Run> runs;
  for (const formats::Observation& observation : subject.observations.all) {
    const auto* log = observation.as<formats::NcclLog>();
    if (log == nullptr) continue;
    subject.use(observation);
    for (const formats::NcclTest& test : log->tests) {
      Run& run = runs.emplace_back(Run{&test, {observation.where.file, test.line}});
      std::set<std::string> known;
      for (const formats::NcclTest::Rank& rank : test.ranks) {
        Device host = subject.names().device(rank.host);
        if (known.insert(host.name).second) run.hosts.push_back(std::move(host));
      }
    }
  }
  return runs;
}

/// Runs of one or two hosts, at the best of their large sizes. Only like hardware is compared.
void add_pairs(const Subject& subject, std::span<const Run> runs, std::vector<PairTest>& tests) {
  for (const Run& run : runs) {
    if (run.hosts.empty() || run.hosts.size() > 2) continue;
    base::Bytes largest = 0;
    double best = 0;
    for (const formats::NcclTest::Row& row : run.test->rows) {
      largest = std::max(largest, row.size);
      best = std::max(best, row.busbw_gbyte_s);
    }
    if (largest < least_judged_size) continue;
    std::string kind = fmt::format("{} {} {} {} {}", run.test->collective, run.hosts.size(),
                                   run.test->rank_count, largest, run.test->ranks.front().gpu);
    if (const Device& host = run.hosts.front(); host.is_server()) {
      kind += fmt::format(" {}", subject.cluster->servers[host.server].kind);
    }
    const auto [a, b] = std::minmax(run.hosts.front(), run.hosts.back(),
                                    [](const Device& x, const Device& y) { return x.name < y.name; });
    tests.push_back({{a}, {b}, std::move(kind), best, "GB/s", run.where});
  }
}

void add_perftests(const Subject& subject, std::vector<PairTest>& tests, Report& report) {
  Check unnamed{"perftest runs", 0, 0, "They have no bandwidth, or nothing tells their two ends."};
  Finding failed({"perftest-failed",
                  base::Severity::warning,
                  "",
                  {},
                  "Check that both ends use the same options, and that they reach each other."});
  for (const PerftestPair& pair : perftest_pairs(subject)) {
    const formats::PerftestRun& run = *pair.run;
    const std::optional<double> gbps = run.best_gbps();
    if (run.rows.empty()) {
      failed.evidence.push_back(pair.where);
      if (!pair.local.host.name.empty()) failed.where.push_back(pair.local.name());
    }
    if (!gbps || pair.local.host.name.empty() || pair.remote.host.name.empty()) {
      ++unnamed.not_checked;
      continue;
    }
    // A server's adapters may differ in speed, so each is compared with its namesakes.
    tests.push_back({pair.local, pair.remote,
                     fmt::format("{} {} {} {} {} {}", run.verb, run.local.device, run.rows.back().size,
                                 run.queue_pairs, run.bidirectional, run.gpu_memory),
                     *gbps, "Gb/s", pair.where});
  }
  failed.message = base::counted(std::ssize(failed.evidence), "run") + " of perftest gave no result.";
  if (!failed.evidence.empty()) report.add(std::move(failed));
  if (unnamed.not_checked > 0) report.checks.push_back(std::move(unnamed));
}

void add_checks(std::span<const Run> runs, Report& report) {
  Check values{"nccl-tests runs, for wrong values", 0, 0, "They ran without '-c 1'."};
  Check speeds{"nccl-tests runs, against simulation"};
  std::vector<std::string> reasons;
  for (const Run& run : runs) {
    ++(run.test->validated ? values.checked : values.not_checked);
    ++(run.judged ? speeds.checked : speeds.not_checked);
    if (!run.judged && std::ranges::count(reasons, run.why) == 0) reasons.push_back(run.why);
  }
  speeds.why = fmt::format("Why not: {}.", base::join(reasons, "and", 4));
  report.checks.push_back(std::move(values));
  report.checks.push_back(std::move(speeds));
}

void add_slow_node_clues(const std::vector<SlowNode>& slow, std::span<Run> runs) {
  std::multimap<std::string, const SlowNode*> by_host;
  for (const SlowNode& node : slow) by_host.emplace(node.node.host.name, &node);
  for (Run& run : runs) {
    for (const Device& host : run.hosts) {
      const auto found = by_host.find(host.name);
      if (found == by_host.end() || (run.hosts.size() == 1 && !found->second->partners.empty())) continue;
      run.clues.push_back({Cause::slow_node, host.name,
                           fmt::format("tests reach {:.0f}% of the usual", 100 * found->second->share),
                           found->second->where});
    }
  }
}

}  // namespace
}  // namespace nccl

void check_nccl(const Subject& subject, Report& report) {
  std::vector<nccl::Run> runs = nccl::runs_of(subject);
  std::vector<nccl::PairTest> tests;
  nccl::add_pairs(subject, runs, tests);
  nccl::add_perftests(subject, tests, report);
  if (runs.empty() && tests.empty()) return;

  if (!runs.empty()) nccl::find_clues(subject, report, runs);
  const std::vector<nccl::SlowNode> slow = nccl::find_slow_nodes(subject, tests, report);
  nccl::add_slow_node_clues(slow, runs);
  nccl::compare_with_plan(subject, runs);
  nccl::add_findings(runs, report);

  // Another program's NCCL INFO lines give clues, but are no test.
  std::erase_if(runs, [](const nccl::Run& run) { return run.test->rows.empty() && run.test->ranks.empty(); });
  if (!runs.empty()) nccl::add_checks(runs, report);
  base::Json nodes = base::Json::array();
  std::vector<std::string> names;
  names.reserve(slow.size());
  for (const nccl::SlowNode& node : slow) {
    names.push_back(node.node.name());
    nodes.push_back({{"host", node.node.host.name},
                     {"adapter", node.node.adapter.empty() ? base::Json() : base::Json(node.node.adapter)},
                     {"percent_of_usual", 100 * node.share},
                     {"partners", node.partners}});
  }
  if (!slow.empty()) report.summary += fmt::format("Slow: {}.\n", base::join(names, "and", 8));
  report.summary += nccl::summary(runs);
  report.section("nccl", {{"runs", nccl::to_json(runs)}, {"slow_nodes", std::move(nodes)}});
}

}  // namespace closwright::audit
