#include <algorithm>

#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

using cluster::GpuId;

std::vector<GpuId> gpus_of(const cluster::Cluster& cluster, const std::vector<cluster::ServerId>& servers) {
  std::vector<GpuId> gpus;
  for (const cluster::ServerId server : servers) {
    for (GpuId i = 0; i < cluster.kind_of(server).gpus; ++i)
      gpus.push_back(cluster.servers[server].first_gpu + i);
  }
  return gpus;
}

/// Of two, the faster is taken for the sound one.
double upper_median(std::vector<double> values) {
  for (double& value : values) value = -value;
  return -quantile(std::move(values), 0.5);
}

void blame(const Scene& scene, GpuId gpu, std::size_t began, double share, std::string evidence,
           Causes& causes) {
  const cluster::ServerId server = scene.network.cluster().server_of_gpu[gpu];
  const Place place = scene.network.place_of_gpu(gpu);
  const std::string key = "host-not-network:" + place.device;
  if (const auto same = std::ranges::find(causes, key, &Cause::key); same != causes.end()) {
    if (std::ranges::count(same->places, place) == 0) same->places.push_back(place);
    return;
  }
  Cause& cause = causes.emplace_back(cause_at(scene, Verdict::host_not_network, {}, began));
  cause.key = key;
  cause.places = {place};
  cause.where = {place.device};
  cause.servers = {server};
  cause.weight = 1 - share;
  cause.message = fmt::format("The host, not the network: {} of {} computes at about {} of its peers' speed.",
                              place.port, place.device, percent(share));
  cause.evidence.push_back(std::move(evidence));
  if (const Series heat = scene.at_gpu(gpu, Metric::gpu_celsius); known(scene.now(heat)))
    cause.evidence.push_back(
        fmt::format("It is at {:.0f} C; before: {}.", scene.now(heat), figure(scene.before(heat))));
  const std::string rack = scene.network.rack_of(server);
  cause.remedy = fmt::format(
      "Drain {}{}. Look at its cooling and power cap (nvidia-smi -q -d PERFORMANCE), its CPUs and its data "
      "loader.",
      place.device, rack.empty() ? "" : " (rack " + rack + ")");
  cause.effect = {.speed_percent = coarse_percent(share), .gpu = gpu};
}

/// `in_job` says that these GPUs work in step.
void compare(const Scene& scene, const std::vector<GpuId>& gpus, bool in_job, Causes& causes) {
  std::vector<double> clocks;
  std::vector<double> changes;
  for (const GpuId gpu : gpus) {
    const Series busy = scene.at_gpu(gpu, Metric::gpu_busy);
    // An idle GPU lowers its clock.
    const bool works = known(scene.now(busy)) ? scene.now(busy) > limits::held : in_job;
    clocks.push_back(works ? scene.now(scene.at_gpu(gpu, Metric::gpu_clock_mhz)) : not_known);
    changes.push_back(works && scene.before(busy) > limits::held ? scene.now(busy) / scene.before(busy)
                                                                 : not_known);
  }
  const double clock = upper_median(clocks);
  const double change = upper_median(changes);
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    const Series own = scene.at_gpu(gpus[i], Metric::gpu_clock_mhz);
    const Series busy = scene.at_gpu(gpus[i], Metric::gpu_busy);
    // Outside a job, other GPUs may be of another kind or under another load.
    const double floor = limits::throttled * (in_job ? clock : std::min(scene.before(own), clock));
    if (clocks[i] < floor) {
      blame(scene, gpus[i], onset(own, [&](double mhz) { return mhz < floor; }), clocks[i] / clock,
            fmt::format("Its clock is {} MHz; before: {}; its peers: {}.", figure(clocks[i]),
                        figure(scene.before(own)), figure(clock)),
            causes);
    } else if (in_job && change > 1 - limits::slower && changes[i] * limits::straggling < change) {
      // Those that wait for it spin in a collective's kernel, and so look busy.
      const double middle = (scene.now(busy) + scene.before(busy)) / 2;
      blame(scene, gpus[i], onset(busy, [&](double share) { return share < middle; }), changes[i] / change,
            fmt::format("It is busy for {} of the time (before: {}), and its peers as much as ever: its host "
                        "keeps it waiting.",
                        percent(scene.now(busy)), percent(scene.before(busy))),
            causes);
    } else if (in_job && change < 1 - limits::slower && changes[i] > limits::straggling * change &&
               changes[i] > 1 - limits::slower) {
      const std::size_t usual = std::ranges::find(changes, change) - changes.begin();
      const Series waiting = scene.at_gpu(gpus[usual], Metric::gpu_busy);
      const double middle = (scene.now(waiting) + scene.before(waiting)) / 2;
      const std::size_t count = causes.size();
      blame(scene, gpus[i], onset(waiting, [&](double share) { return share < middle; }), change / changes[i],
            fmt::format(
                "It is busy for {} of the time (before: {}), while its peers fell to {} and wait for it.",
                percent(scene.now(busy)), percent(scene.before(busy)), percent(scene.now(waiting))),
            causes);
      if (causes.size() > count) causes.back().may_follow = true;
    }
  }
}

}  // namespace

void find_slow_hosts(const Scene& scene, Causes& causes) {
  const cluster::Cluster& cluster = scene.network.cluster();
  for (const Job& job : scene.jobs) {
    if (job.running && job.first <= scene.recent) compare(scene, gpus_of(cluster, job.servers), true, causes);
  }
  if (!scene.jobs.empty()) return;
  std::vector<GpuId> all(cluster.gpu_count());
  for (GpuId gpu = 0; gpu < all.size(); ++gpu) all[gpu] = gpu;
  compare(scene, all, false, causes);
}

}  // namespace closwright::monitor::rules
