#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "monitor/alert.hpp"
#include "monitor/diagnose/costs.hpp"
#include "monitor/diagnose/scene.hpp"

namespace closwright::monitor::rules {

/// In the order in which one explains another, and in which they are shown.
enum class Verdict : std::uint8_t {
  pfc_deadlock,
  pfc_storm,
  link_down,
  link_flap,
  degraded_link,
  bad_optics,
  silent_drops,
  slow_nic,
  host_not_network,
  incast,
  hash_imbalance,
  anomaly,
  unknown
};

/// An alert in the making.
struct Cause : Alert {
  Verdict verdict = Verdict::unknown;
  std::vector<Port> ports;                 ///< At fault.
  std::vector<cluster::ServerId> servers;  ///< At fault, or seen to suffer.
  std::size_t began = 0;                   ///< A step; 0 if it is older than the span.
  double weight = 0;                       ///< Orders those of one verdict.
  bool hurts = true;                       ///< Otherwise it is a risk, and explains nothing.
  bool may_follow = false;                 ///< An earlier verdict's cause could have brought it about.
  Effect effect;
};

using Causes = std::vector<Cause>;

/// With its code, key, places and time.
Cause cause_at(const Scene& scene, Verdict verdict, std::vector<Port> ports, std::size_t began);

/// Whether a cause lies on this port's link.
bool on_link(const Scene& scene, const Cause& cause, Port port);
bool is_blamed(const Scene& scene, const Causes& causes, Port port);

/// Whether something that began at that step can be due to the cause.
bool could_explain(const Cause& cause, std::size_t began);

/// The servers that reach the upper tiers through this port's link, in rising order.
std::vector<cluster::ServerId> servers_behind(const Scene& scene, Port port);

bool runs_on(const Job& job, const std::vector<cluster::ServerId>& servers);

/// Whether a job on one of these servers began or ended about then.
bool jobs_changed(const Scene& scene, const std::vector<cluster::ServerId>& servers, std::size_t step);

std::string device_of(const Scene& scene, Port port);
std::string name_of(const Scene& scene, Port port);  ///< "leaf-4 port 33"
std::string spot_of(const Scene& scene, Port port);  ///< The same with its rack.
std::string link_of(const Scene& scene, Port port);  ///< "leaf-4 port 33 and spine-1 port 4"
std::string names_of(const Scene& scene, const std::vector<Port>& ports);
std::string percent(double share);
std::string figure(double value);
std::string gbps(const Scene& scene, Port port, double load);

// The rules, in the order in which they run. Each sees what the earlier ones found.
void find_link_faults(const Scene& scene, Causes& causes);
void find_bad_optics(const Scene& scene, Causes& causes);
void find_stalls(const Scene& scene, Causes& causes);
void find_silent_drops(const Scene& scene, const std::vector<Probe>& probes, Causes& causes);
void find_slow_nics(const Scene& scene, Causes& causes);
void find_slow_hosts(const Scene& scene, Causes& causes);
void find_incasts(const Scene& scene, Causes& causes);
void find_hash_imbalance(const Scene& scene, Causes& causes);
void find_anomalies(const Scene& scene, Causes& causes);

/// Gives each slower job to the cause that explains it, and the others to `unknown`.
void explain_slow_jobs(const Scene& scene, Causes& causes, base::Findings& notes);

base::Findings blind_spots(const Scene& scene, bool probed);

}  // namespace closwright::monitor::rules
