#include "workload/training/passes.hpp"

#include <algorithm>

namespace closwright::workload::training {
namespace {

constexpr std::array<Group, group_count> groups{Group::tensor, Group::context, Group::expert, Group::data,
                                                Group::expert_data};

/// What a team adds to a computation. Over NVLink that is all its time but what is hidden; across the fabric
/// it is only the slowing of what it runs beside, since the engine times the rest.
double added_seconds(double seconds, double cover, double overlap_efficiency, bool inside) {
  const double together = std::min(seconds, cover / overlap_efficiency);
  return together * (1 - overlap_efficiency) + (inside ? seconds - together : 0);
}

}  // namespace

PassWriter::PassWriter(JobBuilder& builder, const Layout& layout, const ComputeTimes& times, Teams& teams)
    : builder_(builder), layout_(layout), times_(times), teams_(teams) {
  for (int chunk = 0; chunk < std::ssize(layout.chunks); ++chunk) {
    for (const bool backward : {false, true}) prepared_.push_back(prepare({0, chunk, backward}));
  }
}

PassWriter::Prepared PassWriter::prepare(const Step& step) {
  const int stage = step.chunk % layout_.spec.pp;
  Prepared result{make_pass(layout_, times_, layout_.chunks[step.chunk], step.backward)};
  std::map<Team*, base::Time> known;
  for (int replica = 0; replica < layout_.dp; ++replica) {
    result.costs.push_back(cost_of(result.pass, stage, replica, known));
    for (const Traffic& traffic : result.pass.traffic) {
      result.crosses.at(static_cast<std::size_t>(traffic.group)) |=
          !teams_.of(traffic.group, stage, replica).inside();
    }
  }
  return result;
}

bool PassWriter::overlaps(Group group, const Pass& pass) const {
  return cover_of(activity_of(group), pass.work, layout_.spec.overlap) > 0;
}

PassWriter::Cost PassWriter::cost_of(const Pass& pass, int stage, int replica,
                                     std::map<Team*, base::Time>& known) {
  Cost cost;
  Breakdown folded;
  for (const Group group : groups) {
    if (std::ranges::count(pass.traffic, group, &Traffic::group) == 0) continue;
    const Activity activity = activity_of(group);
    Team& team = teams_.of(group, stage, replica);
    const auto [entry, is_new] = known.try_emplace(&team);
    if (is_new) {
      double seconds = 0;
      for (const Traffic& traffic : pass.traffic)
        seconds += traffic.group == group ? team.seconds(traffic) : 0;
      entry->second = base::from_seconds(added_seconds(
          seconds, cover_of(activity, pass.work, layout_.spec.overlap), overlap_efficiency(), team.inside()));
    }
    folded[activity] += entry->second;
    if (group == Group::context && !team.inside() && overlaps(group, pass))
      cost.attention = base::from_seconds(pass.work.attention);
  }
  cost.duration = base::from_seconds(pass.work.total) - cost.attention + folded.communication();
  if (folded.communication() == base::Time{}) return cost;
  const auto [fold, is_new] = folds_.try_emplace(folded.parts);
  if (is_new) fold->second = builder_.fold(folded);
  cost.folded = fold->second;
  return cost;
}

void PassWriter::communicate(Group group, const Step& step, float weight, const std::vector<Waits>& starts,
                             std::vector<Waits>& ends) {
  const int stage = step.chunk % layout_.spec.pp;
  const int span = replicas_in(group, layout_);
  for (int first = 0; first < layout_.dp; first += span) {
    Team& team = teams_.of(group, stage, first);
    if (team.inside()) continue;
    Waits chain;
    for (int replica = first; replica < first + span; ++replica) append(chain, starts[replica]);
    for (const Traffic& traffic : prepared(step).pass.traffic) {
      if (traffic.group != group) continue;
      chain = team.run(traffic,
                       {.after = std::move(chain), .lane = layout_.lane(stage, first), .weight = weight});
    }
    for (int replica = first; replica < first + span; ++replica) append(ends[replica], chain);
  }
}

std::vector<OperationId> PassWriter::add(const Step& step, float weight, std::vector<Waits>& waits) {
  const Prepared& plan = prepared(step);
  const int stage = step.chunk % layout_.spec.pp;
  const auto crosses = [&](Group group) { return plan.crosses.at(static_cast<std::size_t>(group)); };
  const auto compute = [&](int replica, base::Time duration, std::uint32_t folded) {
    const OperationId id = builder_.compute(
        layout_.cell(stage, replica), {.duration = duration,
                                       .after = std::move(waits[replica]),
                                       .activity = step.backward ? Activity::backward : Activity::forward,
                                       .folded = folded,
                                       .lane = layout_.lane(stage, replica),
                                       .weight = weight});
    waits[replica] = {{id}};
    return id;
  };

  std::vector<Waits> beside(layout_.dp);
  for (const Group group : groups) {
    if (group != Group::context && crosses(group) && overlaps(group, plan.pass))
      communicate(group, step, weight, waits, beside);
  }
  std::vector<OperationId> computations(layout_.dp);
  for (int replica = 0; replica < layout_.dp; ++replica) {
    computations[replica] = compute(replica, plan.costs[replica].duration, plan.costs[replica].folded);
  }
  if (crosses(Group::context) && overlaps(Group::context, plan.pass)) {
    communicate(Group::context, step, weight, waits, beside);
    for (int replica = 0; replica < layout_.dp; ++replica)
      compute(replica, plan.costs[replica].attention, none);
  }
  for (const Group group : groups) {
    if (crosses(group) && !overlaps(group, plan.pass)) communicate(group, step, weight, waits, waits);
  }
  for (int replica = 0; replica < layout_.dp; ++replica) append(waits[replica], beside[replica]);
  return computations;
}

void PassWriter::slow_down(const Step& step, const std::vector<Traffic>& beside, std::vector<Waits>& waits) {
  const int stage = step.chunk % layout_.spec.pp;
  double seconds = 0;
  for (const Traffic& traffic : beside) seconds += teams_.of(traffic.group, stage, 0).seconds(traffic);
  const double lost = added_seconds(seconds, prepared(step).pass.work.total, overlap_efficiency(), false);
  if (lost == 0) return;
  for (int replica = 0; replica < layout_.dp; ++replica) {
    waits[replica] = {{builder_.add({.duration = base::from_seconds(lost),
                                     .after = std::move(waits[replica]),
                                     .activity = Activity::data_parallel,
                                     .lane = layout_.lane(stage, replica)})}};
  }
}

}  // namespace closwright::workload::training
