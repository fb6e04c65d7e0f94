#include <fmt/core.h>

#include <set>

#include "monitor/drill/maker.hpp"

namespace closwright::monitor::drill {

void Maker::deadlock() {
  constexpr int tries = 4;
  if (!stage_.lossless()) refuse("the fabric is lossy");
  if (!stage_.by_packets) refuse("it needs the packet engine, and so at most 1,024 NICs");
  if (!options_.at.empty()) refuse("the routes decide its place");
  for (int i = 0; i < tries; ++i) {
    auto [job, cycle] = find_cycle(stage_, random_);
    if (cycle.empty()) break;
    setting_ = {.jobs = stage_.jobs, .uncontrolled = true};
    setting_.jobs.push_back(std::move(job));
    fill_first([&](const Job& own, const workload::Transfer& /*transfer*/) {
      return &own == &setting_.jobs.back();
    });
    // Transfers that start after the run has stopped keep it going until then.
    setting_.jobs.back().transfers.push_back(setting_.jobs.back().transfers.front());
    setting_.jobs.back().transfers.back().start = std::chrono::hours{1};
    run();
    if (!std::ranges::all_of(cycle, [&](PortId port) { return trouble_.regime.ports[port].held; })) continue;
    trouble_.ports = cycle;
    blame_links();
    trouble_.truth.story =
        fmt::format("Traffic without congestion control filled a cycle of {} buffers, through {}.",
                    cycle.size(), name(cycle.front()));
    return;
  }
  refuse("no traffic was found that makes its buffers wait in a cycle");
}

void Maker::imbalance() {
  constexpr double least_effect = 1.5;
  if (stage_.spec.load_balancing != description::LoadBalancing::ecmp || !stage_.spec.single_path()) {
    refuse("its switches do not choose paths by a hash");
  }
  std::set<NodeId> tried;
  for (const PortId port : allowed_) {
    const NodeId box = stage_.fabric.ports()[port].node;
    if (!stage_.between_switches(port) || !busy(port) || !tried.insert(box).second) continue;
    setting_.jobs = stage_.jobs;
    if (polarise(stage_, box, setting_.jobs, random_) < least_effect) continue;
    run();
    trouble_.truth.places = {{field_.ports[port].device, ""}};
    trouble_.truth.story =
        field_.ports[port].device + " hashed all flows onto a quarter of its equal ports, or one.";
    return;
  }
  refuse("no switch has enough flows on equal ports for a bad hash to matter");
}

void Maker::incast() {
  const PortId port = pick_nic();
  const NodeId receiver = stage_.fabric.ports()[port].node;
  std::vector<NodeId> senders;
  for (NodeId nic = 0; nic < stage_.fabric.first_switch(); ++nic) {
    const bool other = stage_.fabric.endpoints[nic].server != stage_.fabric.endpoints[receiver].server;
    if (other && stage_.routes.reachable(nic, receiver)) senders.push_back(nic);
  }
  if (senders.size() < 3) refuse("it needs three senders on other servers");
  random_.shuffle(senders);
  senders.resize(std::min(senders.size(), 6 + random_.below(19)));
  Job& job = setting_.jobs.emplace_back(Job{.name = "incast"});
  // Long enough for buffers to fill, or for senders to slow down.
  const base::Bytes total = std::min(4 * stage_.spec.switch_model.buffer, 100'000 * stage_.spec.mtu);
  const base::Bytes each = std::max(stage_.slice, total / std::ssize(senders));
  for (const NodeId nic : senders) job.transfers.push_back(stage_.connect(nic, receiver, each, random_));
  run();
  trouble_.ports = {port};
  blame_links();
  trouble_.truth.story = fmt::format("{} NICs kept sending to {} at once.", senders.size(), name(port));
}

void Maker::slow_job() {
  if (trouble_.server == none) {
    trouble_.server = stage_.fabric.endpoints[stage_.fabric.ports()[pick_nic()].node].server;
    const std::uint32_t gpus = stage_.cluster.kind_of(trouble_.server).gpus;
    if (random_.below(2) == 0) trouble_.gpu = static_cast<std::uint32_t>(random_.below(gpus));
    trouble_.factor = 0;
  }
  const auto job = std::ranges::find_if(
      stage_.jobs, [&](const Job& own) { return std::ranges::binary_search(own.servers, trouble_.server); });
  const std::string& server = field_.servers[trouble_.server];
  if (job == stage_.jobs.end()) refuse("no job runs on " + server);
  // Its iterations take 25% to 100% longer.
  if (trouble_.factor == 0) trouble_.factor = 1 + (between(random_, 0.25, 1) / (1 - job->duty));
  setting_.delayed_job = static_cast<std::size_t>(job - stage_.jobs.begin());
  setting_.delay_factor = trouble_.factor;
  run();
  if (trouble_.kind == Kind::unknown) {
    trouble_.truth.story = "The code of job " + job->name + " became slower. No counter shows why.";
    return;
  }
  trouble_.truth.places = {{server, ""}};
  trouble_.truth.story = trouble_.gpu == none
                             ? server + " kept its GPUs waiting, and with them the job."
                             : fmt::format("gpu{} of {} throttled, and computed {:.1f} times longer.",
                                           trouble_.gpu, server, trouble_.factor);
}

}  // namespace closwright::monitor::drill
