#include "workload/training/teams.hpp"

#include <algorithm>

namespace closwright::workload::training {
namespace {

/// Which communicator of its team a GPU belongs to.
int communicator_of(Group group, const Training& spec, int replica, int place_in_cell) {
  const int tensor_rank = place_in_cell % spec.tp;
  if (group == Group::tensor) return place_in_cell / spec.tp;
  if (group == Group::expert) return place_in_cell;
  return group == Group::expert_data ? replica % spec.ep * spec.tp + tensor_rank : tensor_rank;
}

}  // namespace

int replicas_in(Group group, const Layout& layout) {
  if (group == Group::tensor || group == Group::context) return 1;
  return group == Group::expert ? layout.spec.ep : layout.dp;
}

Team::Team(const JobBuilder& builder, const Layout& layout, Group group, int stage, int first_replica)
    : builder_(&builder) {
  std::map<int, std::vector<cluster::GpuId>> members;
  for (int replica = first_replica; replica < first_replica + replicas_in(group, layout); ++replica) {
    int place = 0;
    for (const cluster::GpuId gpu : layout.cell(stage, replica))
      members[communicator_of(group, layout.spec, replica, place++)].push_back(gpu);
  }
  for (auto& [index, ranks] : members)
    communicators_.emplace_back(builder, std::move(ranks), layout.spec.nccl, layout.spec.where);
  inside_ = std::ranges::all_of(communicators_, &Communicator::inside);
}

double Team::seconds(const Traffic& traffic) const {
  base::Time slowest{};
  for (const Communicator& communicator : communicators_)
    slowest = std::max(slowest, communicator.estimate(traffic.op, traffic.size));
  return traffic.count * base::to_seconds(slowest);
}

Waits Team::run(const Traffic& traffic, Operation like) {
  if (traffic.count == 0) return like.after;
  like.activity = activity_of(traffic.group);
  if (inside_) {
    like.duration = base::from_seconds(seconds(traffic));
    return {{builder_->add(std::move(like))}};
  }
  like.repeat = traffic.count;
  if (communicators_.size() > 1) like.after = condensed(std::move(like.after), *builder_, like.weight);
  Waits ends;
  for (Communicator& communicator : communicators_)
    ends.push_back({communicator.run(traffic.op, traffic.size, like)});
  return condensed(std::move(ends), *builder_, like.weight);
}

Team& Teams::of(Group group, int stage, int replica) {
  const int first = replica - replica % replicas_in(group, layout_);
  return teams_.at(static_cast<std::size_t>(group))
      .try_emplace({stage, first}, builder_, layout_, group, stage, first)
      .first->second;
}

Waits condensed(Waits waits, const JobBuilder& builder, float weight) {
  constexpr std::size_t short_list = 4;
  if (waits.size() <= short_list) return waits;
  return {{builder.add({.after = std::move(waits), .activity = Activity::compute, .weight = weight})}};
}

}  // namespace closwright::workload::training
