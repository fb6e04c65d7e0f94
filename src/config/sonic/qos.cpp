#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>

#include "config/sonic/database.hpp"

namespace closwright::config::sonic {
namespace {

using base::Bytes;

constexpr int priorities = 8;
constexpr const char* map_name = "AZURE";  // SONiC's own tools look for this name.
constexpr const char* ingress_pool = "ingress_lossless_pool";
constexpr const char* egress_pool = "egress_lossless_pool";

std::int64_t megabits(const SwitchPort& port) { return port.speed.bits_per_second / 1'000'000; }

/// The priority group that all lossy priorities share; `priorities` if there are none.
int lossy_group(const std::vector<int>& lossless) {
  int group = 0;
  while (std::ranges::count(lossless, group) > 0) ++group;
  return group;
}

/// Priorities as SONiC's keys have them: "0-2", "3".
std::vector<std::string> runs_of(const std::vector<int>& numbers) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    runs.push_back(std::to_string(numbers[first]) + (first == last ? "" : fmt::format("-{}", numbers[last])));
  }
  return runs;
}

void write_maps(const Fitting& fit, Database& database) {
  std::array<int, 64> classes{};
  for (const TrafficClass& kind : fit.fabric.classes) classes.at(kind.dscp) = kind.priority;
  Fields by_dscp;
  by_dscp.reserve(classes.size());
  for (const int priority : classes) by_dscp.emplace_back(std::to_string(by_dscp.size()), priority);
  const std::vector<int> lossless = fit.lossless();
  Fields same;
  Fields groups;
  for (int priority = 0; priority < priorities; ++priority) {
    same.emplace_back(std::to_string(priority), priority);
    groups.emplace_back(std::to_string(priority),
                        std::ranges::count(lossless, priority) > 0 ? priority : lossy_group(lossless));
  }
  database.add("DSCP_TO_TC_MAP", map_name, by_dscp);
  database.add("TC_TO_QUEUE_MAP", map_name, same);
  database.add("TC_TO_PRIORITY_GROUP_MAP", map_name, groups);
  database.add("MAP_PFC_PRIORITY_TO_QUEUE", map_name, same);
  if (fit.platform.chip == Platform::Chip::tomahawk)
    database.add("PORT_QOS_MAP", "global", {{"dscp_to_tc_map", map_name}});
  for (const TrafficClass& kind : fit.fabric.classes) {
    database.add("SCHEDULER", fmt::format("scheduler.{}", kind.priority),
                 kind.strict ? Fields{{"type", "STRICT"}}
                             : Fields{{"type", "DWRR"}, {"weight", std::max(kind.percent, 1)}});
  }
}

Fields wred_of(const Fitting& fit, const description::Marking& marking) {
  const int percent = fit.marking_percent(marking.pmax);
  Fields fields{{"ecn", "ecn_all"}};
  for (const std::string colour : {"green", "yellow", "red"}) {
    fields.emplace_back("wred_" + colour + "_enable", "true");
    fields.emplace_back(colour + "_min_threshold", marking.kmin);
    fields.emplace_back(colour + "_max_threshold", marking.kmax);
    fields.emplace_back(colour + "_drop_probability", percent);
  }
  return fields;
}

void write_watchdog(const Fitting& fit, const Layout& layout, Database& database) {
  const auto milliseconds = [&](const char* setting, base::Time time, std::int64_t most) {
    const auto written =
        std::clamp<std::int64_t>(std::chrono::round<std::chrono::milliseconds>(time).count(), 100, most);
    fit.rounded(setting, base::to_us(time) / 1000, static_cast<double>(written), " ms");
    return written;
  };
  const description::Watchdog& watchdog = fit.fabric.spec->pfc.watchdog;
  const std::int64_t detection = milliseconds("pfc.watchdog.detection", watchdog.detection, 5000);
  const std::int64_t restoration = milliseconds("pfc.watchdog.restoration", watchdog.restoration, 60000);
  database.add("FLEX_COUNTER_TABLE", "PFCWD", {{"FLEX_COUNTER_STATUS", "enable"}});
  database.add("PFC_WD", "GLOBAL",
               {{"POLL_INTERVAL", std::min<std::int64_t>({detection, restoration, 1000})}});
  const Fields fields{{"action", "drop"}, {"detection_time", detection}, {"restoration_time", restoration}};
  for (const Slot& slot : layout.slots) {
    if (slot.port != nullptr) database.add("PFC_WD", slot.name, fields);
  }
}

/// SONiC's buffer manager gives a port the vendor's profile of this name, unless there is one already.
std::string profile_name(const SwitchPort& port) {
  return fmt::format("pg_lossless_{}_{}m_profile", megabits(port), metres_of(port));
}

struct Profile {
  Bytes headroom = 0;
  Bytes xon = 0;
  double alpha = 0;
  Bytes groups = 0;  ///< That use it.
};

std::map<std::string, Profile> profiles_of(const Fitting& fit, const Layout& layout, Bytes lossless) {
  std::map<std::string, Profile> profiles;
  for (const Slot& slot : layout.slots) {
    if (slot.port == nullptr || lossless == 0) continue;
    Profile& profile = profiles[profile_name(*slot.port)];
    profile.headroom = std::max(profile.headroom, fit.in_cells(slot.port->headroom));
    if (fit.platform.chip == Platform::Chip::spectrum)
      profile.xon = std::max(profile.xon, spectrum_pipeline(static_cast<int>(slot.lanes.size())));
    profile.alpha = slot.port->alpha;
    profile.groups += lossless;
  }
  return profiles;
}

/// Tomahawk takes headroom from a part of the pool. Elsewhere it is in the profile's size, beside the pool.
bool pools_headroom(const Fitting& fit) { return fit.platform.chip == Platform::Chip::tomahawk; }

Field threshold(const Fitting& fit, const char* setting, double alpha) {
  return {"dynamic_th", fit.exponent(setting, alpha, -7, pools_headroom(fit) ? 3 : 6)};
}

Fields lossless_profile(const Fitting& fit, const Profile& profile) {
  const description::Fabric& spec = *fit.fabric.spec;
  const description::Pfc& pfc = spec.pfc;
  const Bytes own =
      fit.in_cells(fit.device.reserve) + (pools_headroom(fit) ? 0 : profile.xon + profile.headroom);
  Fields fields{{"pool", ingress_pool}, {"size", own}, {"xoff", profile.headroom}, {"xon", profile.xon}};
  fields.push_back(pfc.xoff ? Field("static_th", *pfc.xoff) : threshold(fit, "pfc.alpha", profile.alpha));
  const std::optional<Bytes> offset = pfc.xoff && pfc.xon ? *pfc.xoff - *pfc.xon : pfc.resume_offset;
  if (fit.platform.chip != Platform::Chip::spectrum) {
    fields.emplace_back("xon_offset", fit.in_cells(offset.value_or(2 * spec.wire_bytes(spec.mtu))));
  } else if (offset) {
    fit.cannot("the level at which a Spectrum chip resumes", "The chip's own rule holds.");
  }
  return fields;
}

void write_pools(const Fitting& fit, const std::map<std::string, Profile>& profiles, Database& database) {
  const Bytes cell = fit.platform.cell;
  const Bytes buffer = fit.device.model->buffer;
  const Bytes whole = std::min(buffer, fit.platform.largest_pool.value_or(buffer)) / cell * cell;
  Bytes headrooms = 0;
  Bytes shared = whole;
  for (const auto& [name, profile] : profiles) {
    headrooms += profile.headroom * profile.groups;
    shared -= (profile.headroom + profile.xon + fit.in_cells(fit.device.reserve)) * profile.groups;
    database.add("BUFFER_PROFILE", name, lossless_profile(fit, profile));
  }
  shared = std::clamp<Bytes>(shared, 0, fit.device.shared_buffer) / cell * cell;
  if (shared == 0) {
    fit.cannot("headrooms that take the whole buffer", "Use fewer lossless priorities or shorter cables.",
               base::Severity::error);
  } else if (shared * 10 < fit.device.shared_buffer * 9) {
    fit.report(
        "setting-rounded", base::Severity::warning,
        "sonic's shared pool is over a tenth smaller than was simulated, since the chip keeps more aside.",
        "Simulate with a switch whose buffer is smaller by the difference.");
  }
  const bool fixed = fit.fabric.spec->pfc.xoff.has_value();
  Fields pool{{"type", "ingress"}, {"mode", fixed ? "static" : "dynamic"}};
  pool.emplace_back("size", pools_headroom(fit) ? shared + headrooms : shared);
  if (pools_headroom(fit)) pool.emplace_back("xoff", headrooms);
  database.add("BUFFER_POOL", ingress_pool, pool);
  database.add("BUFFER_POOL", egress_pool, {{"type", "egress"}, {"mode", "dynamic"}, {"size", whole}});

  // Lossless traffic is limited only on its way in, and lossy traffic only on its way out.
  const auto unlimited = [&](const char* name, bool is_static, Bytes size) {
    return Fields{{"pool", name}, {"size", 0}, is_static ? Field("static_th", size) : Field("dynamic_th", 7)};
  };
  database.add("BUFFER_PROFILE", "ingress_lossy_profile",
               unlimited(ingress_pool, fixed || pools_headroom(fit), shared));
  database.add("BUFFER_PROFILE", "egress_lossless_profile",
               unlimited(egress_pool, pools_headroom(fit), whole));
  database.add(
      "BUFFER_PROFILE", "egress_lossy_profile",
      {{"pool", egress_pool}, {"size", 0}, threshold(fit, "lossy_alpha", fit.device.model->lossy_alpha)});
}

}  // namespace

void write_qos(const Fitting& fit, const Layout& layout, Database& database) {
  write_maps(fit, database);
  const std::vector<int> lossless = fit.lossless();
  const bool watched = !lossless.empty() && fit.fabric.spec->pfc.watchdog.enabled;
  Fields maps{{"dscp_to_tc_map", map_name},
              {"tc_to_queue_map", map_name},
              {"tc_to_pg_map", map_name},
              {"pfc_to_queue_map", map_name}};
  if (!lossless.empty()) maps.emplace_back("pfc_enable", with_commas(lossless));
  if (watched) maps.emplace_back("pfcwd_sw_enable", with_commas(lossless));
  std::set<std::string> curves;
  for (const Slot& slot : layout.slots) {
    if (slot.port == nullptr) continue;
    database.add("PORT_QOS_MAP", slot.name, maps);
    const std::string curve = fmt::format("ECN_{}", megabits(*slot.port));
    if (slot.port->marking && curves.insert(curve).second)
      database.add("WRED_PROFILE", curve, wred_of(fit, *slot.port->marking));
    for (const TrafficClass& kind : fit.fabric.classes) {
      Fields fields{{"scheduler", fmt::format("scheduler.{}", kind.priority)}};
      if (slot.port->marking && kind.use == TrafficClass::Use::data)
        fields.emplace_back("wred_profile", curve);
      database.add("QUEUE", fmt::format("{}|{}", slot.name, kind.priority), fields);
    }
  }
  if (watched) write_watchdog(fit, layout, database);
}

void write_buffers(const Fitting& fit, const Layout& layout, Database& database) {
  const std::vector<int> lossless = fit.lossless();
  write_pools(fit, profiles_of(fit, layout, std::ssize(lossless)), database);
  std::vector<int> lossy;
  for (int priority = 0; priority < priorities; ++priority) {
    if (std::ranges::count(lossless, priority) == 0) lossy.push_back(priority);
  }
  const std::vector<std::string> lossless_runs = runs_of(lossless);
  const std::vector<std::string> lossy_runs = runs_of(lossy);
  for (const Slot& slot : layout.slots) {
    if (slot.port == nullptr) continue;
    const auto bind = [&](const char* table, const std::string& run, const std::string& profile) {
      database.add(table, slot.name + '|' + run, {{"profile", profile}});
    };
    if (!lossy.empty()) bind("BUFFER_PG", std::to_string(lossy.front()), "ingress_lossy_profile");
    for (const std::string& run : lossless_runs) {
      bind("BUFFER_PG", run, profile_name(*slot.port));
      bind("BUFFER_QUEUE", run, "egress_lossless_profile");
    }
    for (const std::string& run : lossy_runs) bind("BUFFER_QUEUE", run, "egress_lossy_profile");
  }
}

}  // namespace closwright::config::sonic
