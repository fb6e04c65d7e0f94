#include "monitor/diagnose/costs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/first_line.hpp"
#include "monitor/diagnose/diagnose.hpp"
#include "simulation/scenarios.hpp"
#include "simulation/simulate.hpp"

namespace closwright::monitor {
namespace {

/// Links, transfers and operations of one run. It counts work, so that every machine gives the same answer.
constexpr std::size_t most_work = 500'000;
constexpr std::size_t most_remembered = 4096;

description::Description without_faults(description::Description description) {
  description.faults.clear();
  return description;
}

void apply(const Effect& effect, cluster::Fabric& fabric) {
  for (const cluster::PortId port : effect.links) {
    cluster::Link& link = fabric.links[fabric.ports()[port].link];
    link.speed.bits_per_second = link.speed.bits_per_second / 100 * effect.speed_percent;
    link.loss = std::max(link.loss, effect.loss);
  }
  std::erase_if(fabric.links, [](const cluster::Link& link) { return link.speed == base::Rate{}; });
  fabric.index_ports();
}

}  // namespace

int coarse_percent(double share) {
  return 5 * static_cast<int>(std::lround(std::clamp(share, 0.05, 1.0) * 20));
}

double coarse_loss(double share) {
  return share > 0 ? std::pow(10, std::round(2 * std::log10(std::min(share, 0.5))) / 2) : 0;
}

std::shared_ptr<Costs> make_costs(const Network& network) { return std::make_shared<Costs>(network); }

std::map<std::string, double> Costs::seconds_with(const Effect& effect) const {
  description::Description description = without_faults(network_->description());
  cluster::Cluster cluster = network_->cluster();
  if (!effect.links.empty()) apply(effect, cluster.fabrics[effect.fabric]);
  if (effect.gpu != none) {
    description.faults.push_back({.kind = description::Fault::Kind::slow_gpu,
                                  .gpu = static_cast<int>(effect.gpu),
                                  .factor = 100.0 / effect.speed_percent});
  }
  simulation::Options options;
  options.engine = simulation::Engine::flow;
  std::map<std::string, double> seconds;
  for (const simulation::JobResult& job : simulation::simulate(description, cluster, options).jobs) {
    if (job.time && *job.time > base::Time{}) seconds[job.name] = base::to_seconds(*job.time);
  }
  return seconds;
}

void Costs::prepare() {
  prepared_ = true;
  if (network_->description().jobs.empty()) {
    refusal_ = "the description has no jobs";
    return;
  }
  try {
    const description::Description description = without_faults(network_->description());
    base::Findings ignored;
    const simulation::Scenarios scenarios(description, network_->cluster(), ignored,
                                          description.jobs.size() == 1);
    std::size_t work = 0;
    for (const workload::Scenario& one : scenarios.all())
      work += one.fabric.links.size() + one.program.transfers.size() + one.program.operations.size();
    if (work > most_work) {
      refusal_ = "the description's jobs are too large to simulate during a diagnosis";
      return;
    }
    seconds_ = seconds_with({});
    if (seconds_.empty()) refusal_ = "no job of the description finishes, even without the fault";
  } catch (const base::InputError& error) {
    refusal_ = "the description's jobs cannot be simulated (" + base::first_line(error) + ")";
  }
}

void Costs::price(const Effect& effect, Alert& alert, int& runs) {
  const std::scoped_lock lock(mutex_);
  if (!prepared_) prepare();
  alert.uncosted = refusal_;
  if (!refusal_.empty()) return;
  if (!prices_.contains(effect)) {
    if (runs-- <= 0) {
      alert.uncosted = "the alerts before it used up the simulation that one diagnosis may take";
      return;
    }
    if (prices_.size() >= most_remembered) prices_.clear();
    Price& price = prices_[effect];
    try {
      const std::map<std::string, double> with = seconds_with(effect);
      for (const auto& [job, without] : seconds_) {
        const auto found = with.find(job);
        if (found == with.end()) {
          price.refusal = "with this fault, the simulated job " + job + " never finishes";
        } else {
          price.costs.push_back({job, (found->second / without) - 1});
        }
      }
      if (!price.refusal.empty()) price.costs.clear();
      std::ranges::stable_sort(price.costs, std::greater{}, &Alert::Cost::slowdown);
    } catch (const base::InputError& error) {
      price.refusal = "the description's jobs cannot run with this fault (" + base::first_line(error) + ")";
    }
  }
  alert.costs = prices_[effect].costs;
  alert.uncosted = prices_[effect].refusal;
}

}  // namespace closwright::monitor
