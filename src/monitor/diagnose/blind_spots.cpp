#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "monitor/diagnose/cause.hpp"

namespace closwright::monitor::rules {
namespace {

constexpr std::size_t most_named = 6;

void note(base::Findings& notes, const char* code, std::string message, const char* remedy,
          const std::set<std::string>& devices = {}) {
  std::vector<std::string> where(devices.begin(), devices.end());
  if (!where.empty()) message += ": " + base::join(where, "and", most_named);
  where.resize(std::min(where.size(), most_named));
  notes.push_back({code, base::Severity::note, message + ".", std::move(where), remedy});
}

void note_silence(const Scene& scene, base::Findings& notes) {
  std::set<std::string> servers;
  std::set<std::string> switches;
  std::set<std::string> fallen;
  for (Port first = 0; first < scene.ports(); first = scene.ends[first].siblings.end) {
    bool ever = false;
    bool lately = false;
    for (Port port = first; port < scene.ends[first].siblings.end && !lately; ++port) {
      ever = ever || scene.seen(port);
      lately = known(scene.now(port, Metric::tx_bytes)) || known(scene.now(port, Metric::up));
    }
    std::set<std::string>& absent = scene.ends[first].is_nic() ? servers : switches;
    if (!lately) (ever ? fallen : absent).insert(device_of(scene, first));
  }
  const auto count = [](const std::set<std::string>& names, const char* noun) {
    return base::counted(std::ssize(names), noun);
  };
  if (!servers.empty())
    note(notes, "no-nic-counters", "NICs of " + count(servers, "server") + " report nothing",
         "Run 'closwright agent' there.", servers);
  if (!switches.empty()) {
    note(notes, "no-switch-counters",
         "Faults between switches, deadlocks and hash imbalance are hidden at " + count(switches, "switch"),
         "Collect their counters: see docs/collect.md.", switches);
  }
  if (!fallen.empty())
    note(notes, "fell-silent", count(fallen, "device") + " stopped reporting",
         "Check that they, and their agent or collector, run.", fallen);
}

}  // namespace

base::Findings blind_spots(const Scene& scene, bool probed) {
  base::Findings notes;
  note_silence(scene, notes);
  if (!probed)
    note(notes, "no-probes", "Without probes, a link that drops in silence cannot be located",
         "Turn them on: see docs/agent.md.");
  if (scene.jobs.empty()) {
    note(notes, "no-jobs", "No job is known, so none can be found slower or named as hit",
         "Give 'diagnose --jobs FILE', or keep the server informed: see docs/diagnose.md.");
  }
  bool gpus = false;
  for (cluster::GpuId gpu = 0; gpu < scene.network.cluster().gpu_count() && !gpus; ++gpu)
    gpus = !scene.at_gpu(gpu, Metric::gpu_busy).empty();
  if (!gpus)
    note(notes, "no-gpu-metrics", "Without GPU metrics, a slow host shows as 'unknown'",
         "Take in DCGM's: see docs/collect.md.");
  if (scene.steps < limits::fewest_steps)
    note(notes, "no-baseline", "The samples span less than a minute, too little to compare with",
         "Wait, or ask for a longer time.");
  std::set<std::string> strangers(scene.lost_nodes.begin(), scene.lost_nodes.end());
  for (const Place& place : scene.strangers) strangers.insert(place.device + " " + place.port);
  if (!strangers.empty()) {
    note(notes, "not-in-plan", "Left out, since the description does not have them",
         "Give real names in the inventory: see docs/config.md.", strangers);
    std::size_t seen = 0;
    for (Port port = 0; port < scene.ports(); ++port) seen += scene.seen(port) ? 1 : 0;
    if (scene.strangers.size() > seen) {
      notes.back().severity = base::Severity::warning;
      notes.back().remedy.insert(
          0, "That is most of what reports, so check that the description is this cluster's. ");
      std::ranges::rotate(notes, notes.end() - 1);
    }
  }
  return notes;
}

}  // namespace closwright::monitor::rules
