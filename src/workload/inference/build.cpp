#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "workload/inference/capacity.hpp"
#include "workload/inference/latencies.hpp"

namespace closwright::workload {
namespace inference {
namespace {

using Gpus = std::span<const cluster::GpuId>;

std::vector<Instance> make_pool(const Inference& inference, const description::Pool& pool, Gpus gpus,
                                int first_lane, JobBuilder& builder) {
  const std::size_t each = gpus.size() / static_cast<std::size_t>(pool.instances);
  std::vector<Instance> instances;
  instances.reserve(static_cast<std::size_t>(pool.instances));
  for (auto lane = static_cast<std::uint32_t>(first_lane); !gpus.empty(); gpus = gpus.subspan(each))
    instances.emplace_back(inference, pool, gpus.first(each), lane++, builder);
  return instances;
}

/// The first arrives at the job's start.
std::vector<Request> draw_requests(const Inference& inference, base::Random& random) {
  const auto draw = [&](const description::Lengths& lengths) {
    return lengths.min +
           static_cast<int>(random.below(static_cast<std::uint64_t>(lengths.max - lengths.min) + 1));
  };
  std::vector<Request> requests(static_cast<std::size_t>(inference.requests));
  double now = 0;
  for (Request& request : requests) {
    request = {now, draw(inference.prompt), draw(inference.output)};
    now += random.exponential(1 / inference.requests_per_second);
  }
  return requests;
}

/// Plans the job as it would run on an idle fabric, and adds that plan's operations.
class Planner {
 public:
  Planner(const Inference& inference, JobBuilder& builder)
      : inference_(inference),
        builder_(builder),
        prefill_(make_pool(inference, inference.prefill,
                           Gpus(builder.ranks).first(static_cast<std::size_t>(inference.prefill.gpus())), 0,
                           builder)),
        decode_(make_pool(inference, inference.decode,
                          Gpus(builder.ranks).last(static_cast<std::size_t>(inference.decode.gpus())),
                          inference.prefill.instances, builder)) {
    for (const Instance& instance : decode_) decoders_.push_back({instance.roofline()});
  }

  [[nodiscard]] std::vector<Figure> capacity() const {
    return check_capacity(inference_, prefill_, decode_, builder_);
  }

  std::vector<Decoder> plan() {
    add_prefill(draw_requests(inference_, builder_.random));
    for (std::size_t i = 0; i < decode_.size(); ++i) add_decode(decode_[i], decoders_[i]);
    return std::move(decoders_);
  }

 private:
  /// The instance that is free first takes the waiting prompts, one for each of its groups.
  void add_prefill(const std::vector<Request>& requests) {
    std::set<std::pair<double, std::size_t>> free_at;
    for (std::size_t i = 0; i < prefill_.size(); ++i) free_at.emplace(0, i);
    std::vector<std::vector<Wait>> last(prefill_.size());
    for (std::span waiting(requests); !waiting.empty();) {
      const auto [free, index] = free_at.extract(free_at.begin()).value();
      const double start = std::max(free, waiting.front().arrival_s);
      const auto arrived =
          std::ranges::upper_bound(waiting, start, {}, &Request::arrival_s) - waiting.begin();
      const auto batch =
          waiting.first(static_cast<std::size_t>(std::min<std::ptrdiff_t>(arrived, inference_.prefill.ep)));
      free_at.emplace(add_prompts(prefill_[index], batch, start, last[index]), index);
      waiting = waiting.subspan(batch.size());
    }
  }

  /// Adds one pass after `last`, which it updates, and returns when that should end.
  double add_prompts(Instance& instance, std::span<const Request> batch, double start,
                     std::vector<Wait>& last) {
    const int longest = std::ranges::max(batch, {}, &Request::prompt).prompt;
    const int tokens = inference_.prompt.min == inference_.prompt.max ? longest : coarse(longest);
    const double compute_s = instance.roofline().prefill_seconds(longest);
    const Traffic traffic = instance.traffic(tokens);
    const double end = start + compute_s + traffic.nvlink_s + traffic.fabric_s;
    checked_time(end, builder_);
    last = instance
               .add_pass(compute_s, tokens,
                         {.after = last, .not_before = base::from_seconds(batch.back().arrival_s)})
               .ends;
    for (Request request : batch) {
      const Gpus from = instance.group(handed_over_ % static_cast<std::size_t>(inference_.prefill.ep));
      const std::size_t target = handed_over_ % decode_.size();
      request.group = handed_over_++ / decode_.size() % static_cast<std::size_t>(inference_.decode.ep);
      const Gpus to = decode_[target].group(request.group);
      request.transfer =
          add_transfer(request.prompt, from, to,
                       {.after = last, .activity = Activity::kv_transfer, .lane = instance.lane()});
      request.first_token_s = end + transfer_seconds(inference_, request.prompt, from, to, builder_);
      decoders_[target].requests.push_back(request);
    }
    return end;
  }

  /// Caches between the same two groups go one after the other.
  OperationId add_transfer(int prompt, Gpus from, Gpus to, Operation operation) {
    builder_.expect_operations(1, inference_.where);
    Route& route = routes_[{from.front(), to.front()}];
    const auto [entry, is_new] = route.by_prompt.try_emplace(prompt);
    if (is_new) entry->second = prepare(prompt, from, to);
    operation.exchange = entry->second.exchange;
    operation.duration = entry->second.delay;
    if (route.last != none) operation.after.push_back({route.last});
    return route.last = builder_.add(std::move(operation));
  }

  /// Every GPU of the larger group takes part, with an equal share.
  [[nodiscard]] Sends prepare(int prompt, Gpus from, Gpus to) const {
    const std::size_t pairs = std::max(from.size(), to.size());
    const double bytes = cache_bytes(inference_, inference_.decode.tp, prompt) *
                         static_cast<double>(to.size()) / static_cast<double>(pairs);
    if (bytes > static_cast<double>(base::limits::size))
      builder_.fail(inference_.where, "the KV cache of a prompt exceeds the limit of 1 PiB",
                    "Shorten 'prompt'.");
    builder_.expect_transfers(static_cast<double>(pairs), inference_.where);
    std::vector<cluster::GpuId> senders;
    std::vector<cluster::GpuId> receivers;
    for (std::size_t i = 0; i < pairs; ++i) {
      senders.push_back(from[i * from.size() / pairs]);
      receivers.push_back(to[i * to.size() / pairs]);
    }
    return prepare_sends(builder_, senders, receivers, static_cast<base::Bytes>(std::ceil(bytes)),
                         inference_.nccl);
  }

  void add_decode(Instance& instance, Decoder& decoder) const {
    const int most =
        std::min<int>(batch_limit(inference_, instance), static_cast<int>(decoder.requests.size()));
    for (int batch = 1; batch <= most; ++batch) decoder.traffic.push_back(instance.traffic(batch));
    decode(decoder.requests, most, [&](const Step& step) {
      Operation begin;
      if (!decoder.probes.empty()) begin.after = decoder.probes.back().pass.ends;
      if (step.woken_by != nullptr) begin.after.push_back({step.woken_by->transfer});
      const int tokens = std::min(coarse(step.batch), most);
      const Traffic& traffic = decoder.traffic_of(tokens);
      const double compute_s = decoder.roofline.decode_seconds(step.batch, step.context);
      const double seconds = compute_s + traffic.nvlink_s + traffic.fabric_s;
      checked_time(step.start_s + seconds, builder_);
      decoder.probes.push_back({instance.add_pass(compute_s, tokens, std::move(begin)),
                                compute_s + traffic.nvlink_s, traffic.fabric_s});
      return seconds;
    });
  }

  struct Route {
    std::map<int, Sends> by_prompt;
    OperationId last = none;
  };

  const Inference& inference_;
  JobBuilder& builder_;
  std::vector<Instance> prefill_;
  std::vector<Instance> decode_;
  std::vector<Decoder> decoders_;
  std::map<std::pair<cluster::GpuId, cluster::GpuId>, Route> routes_;
  std::size_t handed_over_ = 0;
};

void state_assumptions(const Inference& inference, const JobBuilder& builder) {
  builder.assume(
      "A prefill group reads one prompt at a time, with no prefix cache. Its KV cache leaves when "
      "the whole prompt is read, and the first token counts when that has arrived.");
  builder.assume(
      "Requests go to the decode groups in turn. Decoding sends the traffic of the batches that an "
      "idle fabric would give; latencies come from batching again at the pace that this traffic met.");
  builder.assume(
      "In inference, communication does not overlap a pass's computation, and scheduling and sampling take "
      "no time.");
  if (inference.prefill.ep > 1 || inference.decode.ep > 1)
    builder.assume(
        "Experts are evenly loaded, and every group of an instance is padded to the fullest one's batch.");
}

}  // namespace
}  // namespace inference

void build(const description::Inference& work, JobBuilder& builder) {
  inference::Planner planner(work, builder);
  Job& job = builder.job();
  const std::vector<Figure> capacity = planner.capacity();
  job.figures = [capacity, decoders = planner.plan(), gpus = job.gpus](const Timing& timing) {
    std::vector<Figure> figures = inference::latencies(decoders, gpus, timing);
    figures.insert(figures.end(), capacity.begin(), capacity.end());
    return figures;
  };
  inference::state_assumptions(work, builder);
  job.kind = "inference";
  job.summary = fmt::format("{} at {} a second{}, on {} prefill and {} decode GPUs",
                            base::counted(work.requests, "request"), work.requests_per_second,
                            work.model.name.empty() ? "" : " to " + work.model.name,
                            base::grouped(work.prefill.gpus()), base::grouped(work.decode.gpus()));
  job.lanes_per_group = static_cast<std::uint32_t>(work.prefill.instances + work.decode.instances);
  job.lane_noun = "instance";
}

}  // namespace closwright::workload
