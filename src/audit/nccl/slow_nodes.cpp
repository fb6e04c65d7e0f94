#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "audit/nccl/pairs.hpp"
#include "base/text.hpp"

namespace closwright::audit::nccl {
namespace {

using base::Severity;

/// A test below this share of what is usual for its kind is slow.
constexpr double slow_share = 0.9;

/// The tests of one pair and kind, as one.
struct Edge {
  const PairTest* test = nullptr;
  double usual = 0;

  [[nodiscard]] double share() const { return test->value / usual; }
  [[nodiscard]] bool slow() const { return share() < slow_share; }
};

/// A repeated test counts at its best, and a pair at the worse of its two directions.
std::vector<const PairTest*> one_for_each_pair(std::span<const PairTest> tests) {
  using Key = std::tuple<std::string, std::string, std::string>;
  std::map<Key, const PairTest*> best;
  for (const PairTest& test : tests) {
    const PairTest*& known = best[{test.kind, test.a.name(), test.b.name()}];
    if (known == nullptr || test.value > known->value) known = &test;
  }
  std::vector<const PairTest*> chosen;
  for (const auto& [key, test] : best) {
    const auto& [kind, a, b] = key;
    const auto back = best.find({kind, b, a});
    if (a == b || back == best.end() || std::tie(test->value, a) < std::tie(back->second->value, b)) {
      chosen.push_back(test);
    }
  }
  return chosen;
}

/// What is usual is the upper quartile, which stays healthy while most tests have a slow node in them.
std::vector<Edge> edges_of(std::span<const PairTest> tests, Check& check) {
  std::map<std::string, std::vector<const PairTest*>> kinds;
  for (const PairTest* test : one_for_each_pair(tests)) kinds[test->kind].push_back(test);
  std::vector<Edge> edges;
  for (auto& [kind, alike] : kinds) {
    std::ranges::stable_sort(alike, {}, &PairTest::value);
    const double usual = alike[alike.size() * 3 / 4]->value;
    const bool comparable = alike.size() > 1 && usual > 0;
    (comparable ? check.checked : check.not_checked) += std::ssize(alike);
    if (!comparable) continue;
    for (const PairTest* test : alike) edges.push_back({test, usual});
  }
  return edges;
}

struct Record {
  Node node;
  std::vector<const Edge*> edges;
  std::set<std::string> partners;
  bool cleared = false;  ///< A test with a partner was fine.
  bool slow_alone = false;
  bool blamed = false;
};
using Records = std::map<std::string, Record>;

Records records_of(const std::vector<Edge>& edges) {
  Records records;
  const auto note = [&](const Edge& edge, const Node& node, const Node& partner) {
    Record& record = records[node.name()];
    record.node = node;
    if (edge.slow()) record.edges.push_back(&edge);
    if (partner.name() == node.name()) {
      record.slow_alone = record.slow_alone || edge.slow();
    } else {
      record.partners.insert(partner.name());
      record.cleared = record.cleared || !edge.slow();
    }
  };
  for (const Edge& edge : edges) {
    note(edge, edge.test->a, edge.test->b);
    if (edge.test->a.name() != edge.test->b.name()) note(edge, edge.test->b, edge.test->a);
  }
  return records;
}

/// A node is to blame if it is slow with each of two or more partners, and they are not: one of them is fine
/// with another, or two of them were tested with it alone.
void blame(Records& records) {
  for (auto& [name, record] : records) {
    int cleared = 0;
    int dependent = 0;
    for (const std::string& other : record.partners) {
      const Record& partner = records.at(other);
      cleared += partner.cleared ? 1 : 0;
      dependent += partner.partners.size() == 1 ? 1 : 0;
    }
    record.blamed = record.slow_alone ||
                    (!record.cleared && record.partners.size() > 1 && (cleared > 0 || dependent > 1));
  }
}

/// Its links at that share of their speed.
Effect effect_of(const Subject& subject, const SlowNode& slow) {
  Effect effect;
  if (!slow.node.host.is_server() || slow.partners.empty()) return effect;
  const PlannedPort own = subject.names().port(slow.node.host, slow.node.adapter);
  for (std::uint32_t index = 0; index < subject.cluster->fabrics.size(); ++index) {
    const cluster::Fabric& fabric = subject.cluster->fabrics[index];
    const cluster::IdRange nics = fabric.server_nics[slow.node.host.server];
    for (cluster::NodeId nic = nics.first; nic < nics.end; ++nic) {
      const cluster::PortId port = fabric.access_port(nic);
      if (port == none || (!slow.node.adapter.empty() && own != PlannedPort{index, port})) continue;
      const cluster::Link& link = fabric.link_of(port);
      const base::Rate speed{std::llround(static_cast<double>(link.speed.bits_per_second) * slow.share)};
      effect.links.push_back({index, fabric.ports()[port].link, link.a.node, link.b.node, speed});
    }
  }
  return effect;
}

SlowNode report_node(const Subject& subject, const Record& record, Report& report) {
  const Edge& best = **std::ranges::max_element(record.edges, {}, &Edge::share);
  SlowNode slow{
      record.node, best.share(), {record.partners.begin(), record.partners.end()}, best.test->where};
  Finding finding(
      {"slow-node",
       Severity::error,
       fmt::format("{} is slow {}: at best {:.1f} {}, {:.0f}% of the usual {:.1f}.", record.node.name(),
                   record.slow_alone ? "on its own" : "with each of " + base::join(slow.partners, "and", 4),
                   best.test->value, best.test->unit, 100 * best.share(), best.usual),
       {record.node.name()},
       std::string(words_of(Cause::slow_node).remedy)});
  for (const Edge* edge : record.edges) finding.evidence.push_back(edge->test->where);
  if (!record.slow_alone) finding.effect = effect_of(subject, slow);
  report.add(std::move(finding));
  return slow;
}

/// `between` is for pairs whose two ends are both fine with others.
void report_pairs(const std::vector<Edge>& edges, const Records& records, bool between, Report& report) {
  Finding finding({"slow-pair", Severity::warning});
  std::vector<std::string> pairs;
  std::set<std::string> places;
  for (const Edge& edge : edges) {
    const Record& a = records.at(edge.test->a.name());
    const Record& b = records.at(edge.test->b.name());
    if (!edge.slow() || a.blamed || b.blamed || (a.cleared && b.cleared) != between) continue;
    pairs.push_back(fmt::format("{} with {} ({:.0f}%)", a.node.name(), b.node.name(), 100 * edge.share()));
    for (const Record* end : {&a, &b}) {
      if (between || !end->cleared) places.insert(end->node.name());
    }
    finding.evidence.push_back(edge.test->where);
  }
  if (pairs.empty()) return;
  finding.where.assign(places.begin(), places.end());
  finding.topic = between ? "path" : "untold";
  finding.message =
      fmt::format("Slower than usual: {}. {}", base::join(pairs, "and", 4),
                  between ? "Both ends are fine with others, so the path between them is at fault."
                          : "The tests do not tell an end from its partner or from the path.");
  finding.remedy = between ? "Check the uplinks of their leaves for errors, oversubscription and collisions."
                           : fmt::format("Test {} with another partner that was fine.",
                                         base::join(finding.where, "and", 4));
  report.add(std::move(finding));
}

}  // namespace

std::vector<SlowNode> find_slow_nodes(const Subject& subject, std::span<const PairTest> tests,
                                      Report& report) {
  Check check{"pairs and single servers, against their peers"};
  check.why = "No other pair ran the same test.";
  const std::vector<Edge> edges = edges_of(tests, check);
  if (!tests.empty()) report.checks.push_back(check);
  Records records = records_of(edges);
  blame(records);
  std::vector<SlowNode> slow;
  for (const auto& [name, record] : records) {
    if (record.blamed) slow.push_back(report_node(subject, record, report));
  }
  report_pairs(edges, records, false, report);
  report_pairs(edges, records, true, report);
  return slow;
}

}  // namespace closwright::audit::nccl
