#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"
#include "description/topology.hpp"
#include "study/tune/slice.hpp"
#include "topology/tree_shape.hpp"
#include "workload/llm/parameters.hpp"
#include "workload/placement.hpp"

namespace closwright::study::tune {
namespace {

using description::Job;
using description::Pattern;
using description::Tree;

std::string by_numbers(const description::Switch& model, int ports) {
  return fmt::format("{{ports: {}, speed: {}, buffer: {}, latency: {}, lossy_alpha: {}}}", ports,
                     base::exact(model.speed), model.buffer, base::exact(model.latency), model.lossy_alpha);
}

/// Whether a job names GPUs or ranks, which would mean other places in a smaller cluster.
bool is_pinned(const Job& job) {
  return !job.ranks.empty() || std::holds_alternative<description::Flows>(job.work) ||
         std::holds_alternative<description::Trace>(job.work);
}

class Cutter {
 public:
  Cutter(const Subject& subject, int fewer, double shorter)
      : whole_(subject.description), cluster_(subject.cluster), fewer_(fewer), shorter_(shorter) {}

  std::optional<Slice> cut() && {
    if (fewer_ > 1 && !cut_servers()) return std::nullopt;
    const auto ranks = workload::place_jobs(whole_, cluster_);
    for (std::size_t i = 0; i < ranks.size(); ++i) cut_job(whole_.jobs[i], std::ssize(ranks[i]));
    if (shortened_)
      slice_.cuts.push_back(fmt::format("1/{} of the traffic of each GPU", std::llround(shorter_)));
    return std::move(slice_);
  }

 private:
  void put(const std::string& path, const std::string& value) { slice_.settings.push_back({path, value}); }

  [[nodiscard]] std::string part_of(double amount) const {
    return std::to_string(std::max<std::int64_t>(1, std::llround(amount / shorter_)));
  }

  void shorten(const std::string& path, double amount, const char* unit = "") {
    if (shorter_ == 1) return;
    put(path, part_of(amount) + unit);
    shortened_ = true;
  }

  bool cut_servers() {
    if (!whole_.faults.empty() || whole_.tenancy || !cluster_.sites.empty() ||
        std::ranges::any_of(whole_.jobs, is_pinned) || std::ssize(cluster_.servers) < 2 * fewer_)
      return false;
    std::int64_t servers = 0;
    for (const description::ServerGroup& group : whole_.servers) {
      const int count = base::divide_up(group.count, fewer_);
      const std::string path = path_of("servers", group.name);
      put(path + ".count", std::to_string(count));
      if (!group.names.empty()) put(path + ".names", fmt::format("\"{}-[1-{}]\"", group.name, count));
      servers += count;
    }
    slice_.cuts.push_back(fmt::format("{} of {}", base::grouped(servers),
                                      base::counted(std::ssize(cluster_.servers), "server")));
    for (std::size_t i = 0; i < whole_.fabrics.size(); ++i) {
      if (!cut_leaves(whole_.fabrics[i], cluster_.fabrics[i])) return false;
    }
    return true;
  }

  /// Leaves get fewer ports, so that traffic still has to cross every tier.
  bool cut_leaves(const description::Fabric& spec, const cluster::Fabric& fabric) {
    constexpr int most_groups = 4;
    constexpr int fewest_down = 4;
    const auto* tree = std::get_if<Tree>(&spec.topology->kind);
    if (tree == nullptr || tree->kind == Tree::Kind::ddc || tree->reserve) return false;
    const int tiers = std::ranges::max(fabric.switches, {}, &cluster::Switch::tier).tier + 1;
    if (tiers == 1) return true;
    const bool has_rails = tree->kind == Tree::Kind::rail_optimized || tree->kind == Tree::Kind::rail_only;
    const int rails = has_rails ? static_cast<int>(fabric.server_nics[fabric.endpoints[0].server].size())
                                : tree->ports_per_nic();
    const base::Rate access = fabric.endpoints[0].speed;
    const topology::PortSplit was = topology::tree_shape(*tree, spec, access, tiers).leaf;
    const int per_rail = static_cast<int>(fabric.endpoints.size()) / rails;
    const int groups = std::clamp(base::divide_up(per_rail, std::max(1, was.down)), 2, most_groups);
    const int wanted = std::max(fewest_down, base::divide_up(per_rail / fewer_, groups));

    description::Fabric smaller = spec;
    smaller.upper_switch = spec.upper_switch.value_or(spec.switch_model);
    topology::PortSplit split;
    const auto is_alike = [&] {
      split = topology::tree_shape(*tree, smaller, access, tiers).leaf;
      return split.down >= wanted && std::abs((1.0 * split.down * was.up / (split.up * was.down)) - 1) < 0.1;
    };
    int& ports = smaller.switch_model.ports = 2;
    while (!is_alike() && ports < spec.switch_model.ports) ++ports;
    const int leaves = base::divide_up(per_rail / fewer_, std::max(1, split.down));
    if (leaves < 2) return false;

    const std::string path = path_of("fabrics", spec.name);
    put(path + ".transport", std::string(name_of(spec.transport)));
    put(path + ".switch", by_numbers(spec.switch_model, ports));
    put(path + ".upper_switch", by_numbers(*smaller.upper_switch, smaller.upper_switch->ports));
    if (tree->kind != Tree::Kind::three_tier) put(path + ".topology.tiers", std::to_string(tiers));
    if (tiers == 3) {
      const int side_by_side = tree->kind == Tree::Kind::rail_optimized ? rails / tree->planes : 1;
      put(path + ".topology.leaves_per_pod", std::to_string(base::divide_up(leaves, 2) * side_by_side));
    }
    slice_.cuts.push_back(fmt::format("leaves of {} with {} down and {} up", spec.name,
                                      base::counted(split.down, "link"), split.up));
    return true;
  }

  void cut_job(const Job& job, std::int64_t gpus) {
    const std::string path = path_of("jobs", job.name);
    const auto* pattern = std::get_if<Pattern>(&job.work);
    const bool keeps_gpus = (pattern != nullptr && pattern->kind == Pattern::Kind::incast) ||
                            std::holds_alternative<description::Inference>(job.work);
    const std::int64_t left = keeps_gpus || fewer_ == 1 ? gpus : std::max<std::int64_t>(2, gpus / fewer_);
    const double share = gpus == 0 ? 1 : static_cast<double>(left) / static_cast<double>(gpus);
    if (const auto* training = std::get_if<description::Training>(&job.work)) {
      replace_training(job, *training, gpus, left);
      return;
    }
    if (fewer_ > 1 && !job.background && (job.gpus || keeps_gpus)) put(path + ".gpus", std::to_string(left));
    if (job.start > base::Time{}) shorten(path + ".start", base::to_us(job.start) * 1000, "ns");
    if (pattern != nullptr) {
      cut_pattern(path + ".pattern", *pattern, share);
    } else if (const auto* collective = std::get_if<description::Collective>(&job.work)) {
      cut_collective(path + ".collective", *collective);
    } else if (const auto* flows = std::get_if<description::Flows>(&job.work)) {
      cut_flows(path + ".flows", *flows, job.priority);
    } else if (const auto* checkpoint = std::get_if<description::Checkpoint>(&job.work)) {
      cut_checkpoint(path + ".checkpoint", *checkpoint, gpus);
    } else if (const auto* inference = std::get_if<description::Inference>(&job.work)) {
      shorten(path + ".inference.requests", inference->requests);
    }
  }

  void cut_pattern(const std::string& path, const Pattern& pattern, double share) {
    if (pattern.duration) {
      shorten(path + ".duration", base::to_us(*pattern.duration) * 1000, "ns");
    } else if (pattern.count && (share < 1 || shorter_ > 1)) {
      put(path + ".count", part_of(*pattern.count * share));
      shortened_ = shortened_ || shorter_ > 1;
    } else if (!pattern.cdf && !pattern.count) {
      shorten(path + ".size", static_cast<double>(pattern.size));
    }
  }

  /// Repeats go first, since the size decides the algorithm.
  void cut_collective(const std::string& path, const description::Collective& collective) {
    if (shorter_ == 1) return;
    const double repeat = std::max(1.0, std::floor(collective.repeat / shorter_));
    if (collective.repeat > 1) put(path + ".repeat", std::to_string(std::llround(repeat)));
    const auto size = static_cast<double>(collective.size);
    shorten(path + ".size", std::min(size * shorter_, size * collective.repeat / repeat));
  }

  /// Of flows that arrive over time the first are kept; flows that start together get shorter.
  void cut_flows(const std::string& path, const description::Flows& flows, int priority) {
    if (shorter_ == 1) return;
    std::vector<description::Flow> list = flows.list;
    std::ranges::stable_sort(list, {}, &description::Flow::start);
    const auto last = static_cast<std::size_t>(static_cast<double>(list.size()) / shorter_);
    constexpr std::size_t fewest_arrivals = 100;
    const bool by_arrival =
        last >= fewest_arrivals && list[last].start < list[std::min(2 * last, list.size() - 1)].start;
    if (by_arrival) list.resize(last);
    const double scale = by_arrival ? shorter_ : 1;
    std::string text;
    for (const description::Flow& flow : list) {
      text += fmt::format("{}{{src: {}, dst: {}, size: {}, start: {}ns, priority: {}, port: {}}}",
                          text.empty() ? "" : ", ", flow.src, flow.dst,
                          part_of(static_cast<double>(flow.size) * scale),
                          std::llround(base::to_us(flow.start) * 1000 * scale / shorter_),
                          flow.priority.value_or(priority), flow.port);
    }
    put(path, "[" + text + "]");
    shortened_ = true;
  }

  void cut_checkpoint(const std::string& path, const description::Checkpoint& checkpoint, std::int64_t gpus) {
    if (fewer_ == 1 && shorter_ == 1) return;
    static constexpr std::array<const char*, 3> ops{"write", "read", "load"};
    const double total =
        checkpoint.model
            ? static_cast<double>(workload::llm::parameters(*checkpoint.model).total()) *
                  checkpoint.bytes_per_parameter
            : static_cast<double>(checkpoint.size.value_or(checkpoint.size_per_gpu.value_or(0) * gpus));
    base::Json json{{"op", ops.at(static_cast<std::size_t>(checkpoint.op))},
                    {"size_per_gpu", part_of(total * checkpoint.repeat / static_cast<double>(gpus))}};
    if (checkpoint.storage) json["storage"] = *checkpoint.storage;
    if (checkpoint.of) json["of"] = *checkpoint.of;
    put(path, base::dump(json));
    shortened_ = shortened_ || shorter_ > 1;
  }

  /// What fills queues in training is the exchange of tokens among experts, or else the sum of gradients.
  void replace_training(const Job& job, const description::Training& training, std::int64_t gpus,
                        std::int64_t left) {
    constexpr double bf16 = 2;
    const description::Model& model = training.model;
    const bool experts = training.ep > 1;
    const double tokens = 1.0 * training.global_batch * training.seq_len / static_cast<double>(gpus);
    const double values = experts
                              ? tokens * model.hidden * model.experts_per_token * model.layers
                              : static_cast<double>(workload::llm::parameters(model).total()) / training.pp;
    static constexpr std::array<const char*, 3> placements{"packed", "spread", "random"};
    const char* op = experts ? "all-to-all" : "all-reduce";
    base::Json json{{"collective",
                     {{"op", op},
                      {"size", part_of(bf16 * values)},
                      {"queue_pairs", training.nccl.queue_pairs},
                      {"nvls", training.nccl.nvls},
                      {"pxn", training.nccl.pxn}}},
                    {"priority", job.priority}};
    if (!experts) json["collective"]["algorithm"] = "ring";
    if (job.ranks.empty()) {
      json["gpus"] = left;
      json["placement"] = placements.at(static_cast<std::size_t>(job.placement));
    } else {
      json["ranks"] = job.ranks;
    }
    if (job.fabric) json["fabric"] = *job.fabric;
    if (job.zone) json["zone"] = *job.zone;
    if (job.tenant) json["tenant"] = *job.tenant;
    put(path_of("jobs", job.name), base::dump(json));
    slice_.cuts.push_back(
        fmt::format("job {} as the {} of its {}", job.name, op, experts ? "tokens" : "gradients"));
    shortened_ = shortened_ || shorter_ > 1;
  }

  const description::Description& whole_;
  const cluster::Cluster& cluster_;
  int fewer_;
  double shorter_;
  bool shortened_ = false;
  Slice slice_;
};

}  // namespace

std::optional<Slice> cut_down(const Subject& subject, int fewer, double shorter) {
  return Cutter(subject, fewer, shorter).cut();
}

}  // namespace closwright::study::tune
