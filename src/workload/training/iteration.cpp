#include "workload/training/iteration.hpp"

#include <algorithm>
#include <tuple>

#include "workload/training/passes.hpp"

namespace closwright::workload::training {
namespace {

using Op = description::CollectiveOp;

/// A pipeline repeats itself every pp microbatches. It takes one such period to fill and up to two to drain,
/// which leaves the second of four in a steady state.
int microbatches_to_build(const Layout& layout, bool may_abridge) {
  const int pp = layout.spec.pp;
  return may_abridge ? std::min(layout.microbatches, 4 * pp + layout.microbatches % pp) : layout.microbatches;
}

class Iteration {
 public:
  Iteration(JobBuilder& builder, const Layout& layout, const ComputeTimes& times, int microbatches)
      : builder_(builder),
        layout_(layout),
        spec_(layout.spec),
        times_(times),
        microbatches_(microbatches),
        periods_left_out_((layout.microbatches - microbatches) / spec_.pp),
        teams_(builder, layout),
        passes_(builder, layout, times, teams_),
        stages_(spec_.pp, Stage{std::vector<Waits>(layout.dp)}),
        gathers_(layout.chunks.size()) {}

  void add() {
    if (gathers_once()) gather_weights();
    for (const Step& step : pipeline_order(spec_.pp, spec_.interleave, microbatches_)) {
      add_step(step);
      builder_.expect_operations(0, spec_.where);
    }
    if (spec_.pp > 1 && spec_.model.tied_embeddings) tie_embeddings();
    for (int stage = 0; stage < spec_.pp; ++stage) step_optimizer(stage);
    builder_.job().abridgement.periods = periods_left_out_;
  }

 private:
  struct Stage {
    std::vector<Waits> free;  ///< By replica: what its next pass waits for.
    Waits replicas;           ///< The end of the latest collective among its replicas.
  };
  /// The weights of a chunk, on their way.
  struct Gather {
    Waits begun;
    Waits complete;
  };
  /// The connections from one stage to another.
  struct Link {
    Sends sends;
    OperationId latest = none;
  };

  [[nodiscard]] int stage_of(int chunk) const { return chunk % spec_.pp; }

  [[nodiscard]] Waits all_of(const std::vector<Waits>& by_replica) const {
    Waits all;
    for (const Waits& waits : by_replica) append(all, waits);
    return condensed(std::move(all), builder_);
  }

  /// Queues some of a chunk's buckets behind the stage's earlier ones: one of each kind, or all the others.
  void queue_buckets(int chunk, Op op, bool one, const Waits& after) {
    const int stage = stage_of(chunk);
    Waits& queue = stages_[stage].replicas;
    append(queue, after);
    for (Traffic traffic : bucketed(layout_, layout_.chunks[chunk], op)) {
      traffic.count = one ? 1 : traffic.count - 1;
      queue =
          teams_.of(traffic.group, stage, 0).run(traffic, {.after = queue, .lane = layout_.lane(stage, 0)});
    }
  }

  /// A chunk can start on its first bucket, and cannot end before its last.
  void gather_weights() {
    for (int chunk = 0; chunk < std::ssize(gathers_); ++chunk) {
      queue_buckets(chunk, Op::all_gather, true, {});
      gathers_[chunk].begun = stages_[stage_of(chunk)].replicas;
      queue_buckets(chunk, Op::all_gather, false, {});
      gathers_[chunk].complete = stages_[stage_of(chunk)].replicas;
    }
    if (spec_.overlap.dp) return;
    for (int chunk = 0; chunk < std::ssize(gathers_); ++chunk)
      gathers_[chunk] = {stages_[stage_of(chunk)].replicas};
  }

  /// Buckets leave as the last backward pass fills them, so only the last must wait for its end.
  void reduce_gradients(int chunk, const Waits& begun, const Waits& complete) {
    queue_buckets(chunk, reduction(), false, begun);
    queue_buckets(chunk, reduction(), true, complete);
  }

  void add_step(const Step& step) {
    std::vector<Waits>& waits = stages_[stage_of(step.chunk)].free;
    const bool in_steady_period = step.microbatch / spec_.pp == 1;
    const auto weight = static_cast<float>(in_steady_period ? 1 + periods_left_out_ : 1);
    const bool gathers = !step.backward && step.microbatch == 0 && gathers_once();
    const bool reduces =
        step.backward && step.microbatch == microbatches_ - 1 && reduces_once() && spec_.overlap.dp;

    receive(step, waits);
    if (gathers) wait_for(gathers_[step.chunk].begun, waits);
    const Waits begun = reduces ? all_of(waits) : Waits{};
    mark(step, passes_.add(step, weight, waits));
    // Later stages have idle time for these collectives, while the pipeline fills and drains.
    if (stage_of(step.chunk) == 0 && (reduces || (gathers && spec_.overlap.dp))) {
      passes_.slow_down(
          step, bucketed(layout_, layout_.chunks[step.chunk], reduces ? reduction() : Op::all_gather), waits);
    }
    if (gathers) wait_for(gathers_[step.chunk].complete, waits);
    if (reduces) reduce_gradients(step.chunk, begun, all_of(waits));
    pass_on(step, weight, waits);
  }

  [[nodiscard]] Op reduction() const { return spec_.zero == 0 ? Op::all_reduce : Op::reduce_scatter; }
  [[nodiscard]] bool gathers_once() const { return spec_.zero == 1 || spec_.zero == 2; }

  /// From ZeRO-2 on, gradients are not kept whole, and every pass reduces its own.
  [[nodiscard]] bool reduces_once() const { return spec_.zero < 2 && layout_.copies() > 1; }

  static void wait_for(const Waits& more, std::vector<Waits>& by_replica) {
    for (Waits& waits : by_replica) append(waits, more);
  }

  void receive(const Step& step, std::vector<Waits>& waits) {
    const auto message = under_way_.extract(step.microbatch);
    if (message.empty()) return;
    for (int replica = 0; replica < layout_.dp; ++replica)
      waits[replica].push_back({message.mapped()[replica], Milestone::arrived});
  }

  void pass_on(const Step& step, float weight, std::vector<Waits>& waits) {
    const int next = step.chunk + (step.backward ? -1 : 1);
    if (next < 0 || next == std::ssize(layout_.chunks)) return;
    std::vector<OperationId>& messages = under_way_[step.microbatch];
    for (int replica = 0; replica < layout_.dp; ++replica) {
      messages.push_back(send(stage_of(step.chunk), stage_of(next), replica, pipeline_bytes(layout_),
                              {.after = waits[replica], .weight = weight}));
      if (spec_.interleave == 1 || !spec_.overlap.pp) waits[replica] = {{messages.back()}};
    }
  }

  OperationId send(int from, int to, int replica, base::Bytes bytes, Operation operation) {
    Link& link = links_[{from, to, replica, bytes}];
    if (link.latest == none) {
      link.sends =
          prepare_sends(builder_, layout_.cell(from, replica), layout_.cell(to, replica), bytes, spec_.nccl);
    } else {
      operation.after.push_back({link.latest});
    }
    operation.exchange = link.sends.exchange;
    operation.duration = link.sends.delay;
    operation.activity = Activity::pipeline_parallel;
    operation.lane = layout_.lane(from, replica);
    link.latest = builder_.add(std::move(operation));
    return link.latest;
  }

  void mark(const Step& step, const std::vector<OperationId>& computations) {
    if (periods_left_out_ == 0 || !step.backward || step.chunk != 0) return;
    auto& markers = builder_.job().abridgement.markers;
    for (int replica = 0; replica < layout_.dp; ++replica) {
      if (step.microbatch == spec_.pp) markers.emplace_back(computations[replica], none);
      if (step.microbatch == 2 * spec_.pp) markers[replica].second = computations[replica];
    }
  }

  /// The first and the last stage each hold the embedding, and add up its gradients.
  void tie_embeddings() {
    const int last = spec_.pp - 1;
    for (int replica = 0; replica < layout_.dp; ++replica) {
      Waits both = stages_.front().free[replica];
      append(both, stages_.back().free[replica]);
      const Waits sent{{send(0, last, replica, embedding_bytes(layout_), {.after = both})},
                       {send(last, 0, replica, embedding_bytes(layout_), {.after = both})}};
      stages_.front().free[replica] = stages_.back().free[replica] = sent;
    }
  }

  void step_optimizer(int stage) {
    Stage& state = stages_[stage];
    if (reduces_once() && !spec_.overlap.dp) {
      const Waits done = all_of(state.free);
      for (int chunk = stage; chunk < std::ssize(layout_.chunks); chunk += spec_.pp)
        reduce_gradients(chunk, done, {});
    }
    wait_for(condensed(state.replicas, builder_), state.free);
    const base::Time duration = base::from_seconds(times_.optimizer(stage));
    for (int replica = 0; replica < layout_.dp; ++replica) {
      builder_.compute(layout_.cell(stage, replica), {.duration = duration,
                                                      .after = std::move(state.free[replica]),
                                                      .activity = Activity::optimizer,
                                                      .lane = layout_.lane(stage, replica)});
    }
  }

  JobBuilder& builder_;
  const Layout& layout_;
  const Training& spec_;
  const ComputeTimes& times_;
  int microbatches_;
  int periods_left_out_;
  Teams teams_;
  PassWriter passes_;
  std::vector<Stage> stages_;
  std::vector<Gather> gathers_;
  std::map<int, std::vector<OperationId>>
      under_way_;  ///< By microbatch and replica: the send that carries it.
  std::map<std::tuple<int, int, int, base::Bytes>, Link> links_;
};

}  // namespace

void add_iteration(JobBuilder& builder, const Layout& layout, const ComputeTimes& times) {
  const int microbatches = microbatches_to_build(layout, builder.may_abridge);
  const double operations_per_pass = layout.spec.pp > 1 ? 2 : 1;
  builder.expect_operations(2 * operations_per_pass * microbatches * layout.dp * std::ssize(layout.chunks),
                            layout.spec.where);
  Iteration(builder, layout, times, microbatches).add();
}

}  // namespace closwright::workload::training
