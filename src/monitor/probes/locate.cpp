#include "monitor/probes/locate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "config/intent.hpp"
#include "monitor/probes/flows.hpp"

// Intersecting paths, in a form that bears noise. Each candidate is scored by how much likelier the losses
// are if it drops at some rate than if nothing does: a lossy flow across it adds to the score, and a clean
// one takes from it. The best is named, its flows are set aside, and the rest is scored again.
namespace closwright::monitor {
namespace {

using cluster::PortId;

// Assumptions about noise, not measurements.
constexpr double least_background = 1e-5;  // The share of probes that a sound path loses.
constexpr double stray = 1e-3;             // The chance that a flow loses for a reason of its own.
constexpr double stale = 1e-2;             // The chance that a flow has left the path that was traced.
constexpr double odds_to_name = 1e3;       // After allowing for the number of candidates.
constexpr double odds_to_clear = 100;
constexpr double telling_losses = 10;  // More tell no more, since real losses come in bursts.
constexpr std::size_t most_drops = 16;

constexpr std::size_t rate_count = 24;
using ByRate = std::array<double, rate_count>;
constexpr ByRate rates = [] {
  ByRate all{};
  double rate = 0.999;
  for (double& each : all) each = std::exchange(rate, rate / 1.5);
  return all;
}();

struct Evidence {
  const ProbeFlow* flow = nullptr;
  double sent = 0;
  double lost = 0;
  double by_itself = 0;  ///< The likelihood at a rate of its own.

  explicit Evidence(const ProbeFlow& own)
      : flow(&own), lost(std::min(static_cast<double>(own.lost), telling_losses)) {
    sent = static_cast<double>(own.sent) * (own.lost > 0 ? lost / static_cast<double>(own.lost) : 1);
    for (const double rate : rates) by_itself += at(rate) / rate_count;
  }

  /// The binomial likelihood, less its coefficient.
  [[nodiscard]] double at(double rate) const {
    return std::exp((lost > 0 ? lost * std::log(rate) : 0) + ((sent - lost) * std::log1p(-rate)));
  }
  [[nodiscard]] double unexplained(double background) const {
    return ((1 - stray) * at(background)) + (stray * by_itself) + 1e-300;
  }
};

struct Explanation {
  std::vector<SilentDrop> drops;
  double score = 0;
};

class Locator {
 public:
  Locator(const ProbePaths& paths, std::uint32_t index, const std::vector<ProbeFlow>& flows)
      : paths_(paths), index_(index), graph_(paths.graph(index)), ports_(graph_.ports().size()) {
    for (const ProbeFlow& flow : flows) {
      if (flow.from.fabric == index) evidence_.emplace_back(flow);
    }
    std::vector<int> lossy((2 * ports_) + graph_.node_count());
    for (const Evidence& each : evidence_) {
      if (each.lost == 0) continue;
      for (const auto& entry : candidates_of(*each.flow)) ++lossy[entry.first];
    }
    if (std::ranges::max(lossy) < 2) return;
    for (std::uint32_t i = 0; i < evidence_.size(); ++i) {
      for (const auto& [candidate, chance] : candidates_of(*evidence_[i].flow)) {
        if (lossy[candidate] >= 2) crossers_[candidate].emplace_back(i, chance);
      }
    }
  }

  /// Heavy loss on much of a small fabric looks like a high background, so a low one is tried too.
  [[nodiscard]] std::vector<SilentDrop> locate() const {
    if (crossers_.empty()) return {};
    const double even = std::ranges::max(rates, {}, [&](double rate) { return without_drops(rate); });
    Explanation quiet = explain(least_background);
    Explanation noisy = explain(even);
    return std::move(quiet.score > noisy.score ? quiet.drops : noisy.drops);
  }

 private:
  /// A port, which is one direction; then a link, by its lower port; then a switch.
  using Candidate = std::size_t;
  using Crossers = std::vector<std::pair<std::uint32_t, double>>;

  [[nodiscard]] Candidate link_of(std::size_t port) const {
    return ports_ + std::min<std::size_t>(port, graph_.ports()[port].reverse);
  }

  /// With the chance that the round trip crosses each.
  [[nodiscard]] std::unordered_map<Candidate, double> candidates_of(const ProbeFlow& flow) const {
    std::unordered_map<Candidate, double> all;
    for (const auto& way : {paths_.between(flow.from, flow.to, flow.hops),
                            paths_.between(flow.to, flow.from, flow.hops_back)}) {
      std::unordered_map<Candidate, double> own;
      for (const auto [port, chance] : way) {
        own[port] += chance;
        own[link_of(port)] += chance;
        const cluster::NodeId peer = graph_.ports()[port].peer;
        if (graph_.is_switch(peer)) own[(2 * ports_) + peer] += chance;
      }
      for (const auto& [candidate, chance] : own)
        all[candidate] = 1 - ((1 - all[candidate]) * (chance > 1 - 1e-9 ? 0 : 1 - chance));
    }
    return all;
  }

  [[nodiscard]] double without_drops(double background) const {
    double score = 0;
    for (const Evidence& each : evidence_) score += std::log(each.unexplained(background));
    return score;
  }

  [[nodiscard]] double score(const Crossers& crossers, double background,
                             const std::vector<bool>& taken) const {
    const bool scatters = paths_.scatters(index_);
    ByRate sums{};
    for (const auto& [flow, chance] : crossers) {
      if (taken[flow]) continue;
      const Evidence& each = evidence_[flow];
      const double unexplained = each.unexplained(background);
      const double across = (scatters ? 1 : chance) * (1 - stale);
      for (std::size_t i = 0; i < rate_count; ++i) {
        const double rate = background + ((1 - background) * rates[i] * (scatters ? chance : 1));
        sums[i] += std::log((across * each.at(rate) / unexplained) + 1 - across);
      }
    }
    return std::ranges::max(sums);
  }

  [[nodiscard]] Explanation explain(double background) const {
    const double price = std::log(static_cast<double>(ports_) * odds_to_name);
    Explanation result{{}, without_drops(background)};
    std::vector<bool> taken(evidence_.size());
    std::vector<std::pair<double, Candidate>> ranked;
    ranked.reserve(crossers_.size());
    for (const auto& entry : crossers_) ranked.emplace_back(0, entry.first);
    while (result.drops.size() < most_drops) {
      for (auto& [own, candidate] : ranked) own = score(crossers_.at(candidate), background, taken);
      std::erase_if(ranked, [](const auto& entry) { return entry.first <= 0; });
      std::ranges::sort(ranked, {}, [](const auto& entry) { return std::pair(-entry.first, entry.second); });
      if (ranked.empty() || ranked.front().first < price) break;
      result.score += ranked.front().first - price;
      SilentDrop& drop = result.drops.emplace_back(SilentDrop{index_, suspects(ranked)});
      for (const auto& [flow, chance] : crossers_.at(ranked.front().second)) {
        const ProbeFlow& own = *evidence_[flow].flow;
        if (taken[flow] || (own.lost == 0 && chance < 1)) continue;
        taken[flow] = true;
        if (own.lost == 0) continue;
        drop.since = drop.flows++ == 0 ? own.first_loss : std::min(drop.since, own.first_loss);
        drop.guessed += chance < 1 ? 1 : 0;
        drop.sent += own.sent;
        drop.lost += own.lost;
      }
    }
    return result;
  }

  /// Those that are nearly as likely as the best, and for the same losses.
  [[nodiscard]] std::vector<SilentDrop::Suspect> suspects(
      const std::vector<std::pair<double, Candidate>>& ranked) const {
    std::vector<bool> of_best(evidence_.size());
    int lossy = 0;
    for (const auto& entry : crossers_.at(ranked.front().second)) {
      of_best[entry.first] = evidence_[entry.first].lost > 0;
      lossy += of_best[entry.first] ? 1 : 0;
    }
    std::vector<SilentDrop::Suspect> all;
    std::map<Candidate, std::size_t> listed;
    for (const auto& [own, candidate] : ranked) {
      if (own < ranked.front().first - std::log(odds_to_clear)) break;
      const auto shared = std::ranges::count_if(crossers_.at(candidate),
                                                [&](const auto& entry) { return of_best[entry.first]; });
      if (2 * shared < lossy) continue;
      if (candidate >= 2 * ports_) {
        all.push_back({.node = static_cast<cluster::NodeId>(candidate - (2 * ports_))});
        continue;
      }
      const auto port = static_cast<PortId>(candidate % ports_);
      const auto [entry, is_new] = listed.try_emplace(link_of(port), all.size());
      if (is_new) all.push_back({port});
      all[entry->second].one_way = is_new && candidate < ports_;
    }
    return all;
  }

  const ProbePaths& paths_;
  std::uint32_t index_;
  const cluster::Fabric& graph_;
  std::size_t ports_;
  std::vector<Evidence> evidence_;
  std::map<Candidate, Crossers> crossers_;  ///< Only of those that two lossy flows may cross.
};

}  // namespace

std::vector<SilentDrop> locate_drops(const ProbePaths& paths, std::span<const Probe> probes) {
  if (std::ranges::all_of(probes, [](const Probe& probe) { return probe.lost == 0; })) return {};
  const std::vector<ProbeFlow> flows = gather_flows(paths, probes);
  std::vector<SilentDrop> drops;
  for (std::uint32_t index = 0; index < paths.intent().fabrics.size(); ++index) {
    if (paths.routes(index) != nullptr)
      std::ranges::move(Locator(paths, index, flows).locate(), std::back_inserter(drops));
  }
  return drops;
}

}  // namespace closwright::monitor
