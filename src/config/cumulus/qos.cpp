#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "config/cumulus/commands.hpp"

namespace closwright::config::cumulus {
namespace {

using base::Bytes;
using base::Severity;

constexpr std::string_view buffers = "qos advance-buffer-config default-global";

std::string alpha_word(const Fitting& fit, const char* setting, double alpha) {
  const int power = fit.exponent(setting, alpha, -7, 6);
  return fmt::format("alpha_{}{}", power < 0 ? "1_" : "", 1U << unsigned(std::abs(power)));
}

void write_classes(const Fitting& fit, Commands& out) {
  std::array<int, 64> by_dscp{};
  for (const TrafficClass& kind : fit.fabric.classes) by_dscp.at(kind.dscp) = kind.priority;
  out.set("qos mapping default-global trust l3");
  for (std::size_t dscp = 0; dscp < by_dscp.size(); ++dscp)
    out.set("qos mapping default-global dscp {} switch-priority {}", dscp, by_dscp.at(dscp));
  const std::string lossy_alpha = alpha_word(fit, "lossy_alpha", fit.device.model->lossy_alpha);
  // A profile of its own, since the default one gives an eighth to each queue that is not named.
  for (const TrafficClass& kind : fit.fabric.classes) {
    const int priority = kind.priority;
    out.set("qos egress-queue-mapping default-global switch-priority {} traffic-class {}", priority,
            priority);
    out.set("qos egress-scheduler FABRIC traffic-class {} mode {}", priority,
            kind.strict ? "strict" : "dwrr");
    if (!kind.strict && kind.percent > 0)
      out.set("qos egress-scheduler FABRIC traffic-class {} bw-percent {}", priority, kind.percent);
    if (!kind.lossless)
      out.set("{} egress-lossy-buffer traffic-class {} shared-alpha {}", buffers, priority, lossy_alpha);
  }
}

void write_marking(const Fitting& fit, const Names& names, Commands& out) {
  std::set<std::string> written;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const SwitchPort& port = fit.device.ports[i];
    out.set("interface {} qos egress-scheduler profile FABRIC", names[i]);
    if (!port.marking) continue;
    const std::string profile = fmt::format("ECN_{}", port.speed.bits_per_second / 1'000'000);
    out.set("interface {} qos congestion-control profile {}", names[i], profile);
    if (!written.insert(profile).second) continue;
    for (const TrafficClass& kind : fit.fabric.classes) {
      if (kind.use != TrafficClass::Use::data) continue;
      const std::string queue =
          fmt::format("qos congestion-control {} traffic-class {}", profile, kind.priority);
      out.set("{} ecn enable", queue);
      out.set("{} min-threshold {}", queue, port.marking->kmin);
      out.set("{} max-threshold {}", queue, port.marking->kmax);
      out.set("{} probability {}", queue, fit.marking_percent(port.marking->pmax));
    }
  }
  // It is on for queue 0 unless told otherwise.
  if (written.empty()) out.set("qos congestion-control default-global traffic-class 0 ecn disable");
}

void write_pools(const Fitting& fit, Commands& out) {
  const bool lossy_data = std::ranges::any_of(fit.fabric.classes, [](const TrafficClass& kind) {
    return kind.use == TrafficClass::Use::data && !kind.lossless;
  });
  const int percent = lossy_data ? 50 : 90;
  out.set("qos traffic-pool default-lossy memory-percent {}", 100 - percent);
  out.set("qos traffic-pool default-lossless memory-percent {}", percent);
  fit.cannot("one buffer for lossless and lossy traffic",
             fmt::format("Lossless traffic gets {}% of it.", percent),
             lossy_data ? Severity::warning : Severity::note);
  const description::Pfc& pfc = fit.fabric.spec->pfc;
  if (pfc.xon || pfc.resume_offset)
    fit.cannot("the level at which a port resumes", "The chip's own rule holds.");
  if (fit.device.reserve > 0) fit.cannot("pfc.reserve", "Ports own only their headroom.");
  if (pfc.xoff) {
    fit.cannot("a fixed pfc.xoff", "The switch's own dynamic threshold holds. Use pfc.alpha.");
  } else if (!fit.device.ports.empty()) {
    const auto [least, most] = std::ranges::minmax_element(fit.device.ports, {}, &SwitchPort::alpha);
    if (least->alpha != most->alpha) fit.cannot("an alpha for each speed", "All ports get the smallest.");
    out.set("{} ingress-lossless-buffer shared-alpha {}", buffers,
            alpha_word(fit, "pfc.alpha", least->alpha));
  }
}

void write_pfc(const Fitting& fit, const Names& names, const std::vector<int>& lossless, Commands& out) {
  struct Profile {
    int metres = 0;
    Bytes headroom = 0;
    Bytes pipeline = 0;
  };
  std::map<std::string, Profile> profiles;
  const int lanes = fit.platform.sonic ? fit.platform.sonic->lanes : 1;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const SwitchPort& port = fit.device.ports[i];
    const std::string name =
        fmt::format("PFC_{}_{}m", port.speed.bits_per_second / 1'000'000, metres_of(port));
    Profile& profile = profiles[name];
    profile.metres = metres_of(port);
    profile.headroom = std::max(profile.headroom, fit.in_cells(port.headroom));
    profile.pipeline = std::max(profile.pipeline, spectrum_pipeline(lanes / port.split));
    out.set("interface {} qos pfc profile {}", names[i], name);
  }
  for (const auto& [name, profile] : profiles) {
    for (const int priority : lossless) out.set("qos pfc {} switch-priority {}", name, priority);
    out.set("qos pfc {} tx enable", name);
    out.set("qos pfc {} rx enable", name);
    out.set("qos pfc {} cable-length {}", name, profile.metres);
    out.set("qos pfc {} xoff-threshold {}", name, profile.pipeline);
    out.set("qos pfc {} port-buffer {}", name, profile.pipeline + (profile.headroom * std::ssize(lossless)));
  }
}

/// It acts after `robustness` polls that find a pause, and ends after one that finds none.
void write_watchdog(const Fitting& fit, const Names& names, Commands& out) {
  const description::Watchdog& watchdog = fit.fabric.spec->pfc.watchdog;
  const double detection = base::to_us(watchdog.detection) / 1000;
  const double restoration = base::to_us(watchdog.restoration) / 1000;
  const double interval = std::round(std::clamp(std::min(detection, restoration), 100.0, 5000.0));
  const double polls = std::max(1.0, std::round(detection / interval));
  fit.rounded("pfc.watchdog.detection", detection, polls * interval, " ms");
  fit.rounded("pfc.watchdog.restoration", restoration, interval, " ms");
  out.set("qos pfc-watchdog polling-interval {:.0f}", interval);
  out.set("qos pfc-watchdog robustness {:.0f}", polls);
  for (const std::string& name : names) out.set("interface {} qos pfc-watchdog state enable", name);
}

}  // namespace

void write_qos(const Fitting& fit, const Names& names, Commands& out) {
  write_classes(fit, out);
  write_marking(fit, names, out);
  const std::vector<int> lossless = fit.lossless();
  if (lossless.empty()) return;
  write_pools(fit, out);
  write_pfc(fit, names, lossless, out);
  if (fit.fabric.spec->pfc.watchdog.enabled) write_watchdog(fit, names, out);
}

}  // namespace closwright::config::cumulus
