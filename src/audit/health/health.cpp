#include "audit/health/health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "audit/health/rules.hpp"
#include "formats/observed/host/gpu_topology.hpp"
#include "formats/observed/host/optics.hpp"

namespace closwright::audit {
namespace {

using base::Severity;

/// Returns whether there were readings and thresholds.
bool check_power(const formats::OpticalPower& power, const char* direction, const Spot& spot, Tally& tally) {
  struct Limit {
    std::optional<double> dbm;
    bool low;
    bool alarm;
  };
  const std::array<Limit, 4> limits{{{power.low_alarm_dbm, true, true},
                                     {power.high_alarm_dbm, false, true},
                                     {power.low_warning_dbm, true, false},
                                     {power.high_warning_dbm, false, false}}};
  bool checked = false;
  for (const Limit& limit : limits) {
    for (std::size_t lane = 0; limit.dbm && lane < power.lanes_dbm.size(); ++lane) {
      checked = true;
      const double dbm = power.lanes_dbm[lane];
      if (limit.low ? dbm >= *limit.dbm : dbm <= *limit.dbm) continue;
      // A lane with no light at all may be one that is not in use.
      const bool sure = limit.alarm && dbm > formats::OpticalPower::dark_dbm;
      tally.add(
          {"optical-power", sure ? Severity::error : Severity::warning, direction,
           fmt::format("Lane {} {} {:.1f} dBm, {} the module's {} threshold of {:.1f}.", lane + 1, direction,
                       dbm, limit.low ? "below" : "above", limit.alarm ? "alarm" : "warning", *limit.dbm),
           "Clean and reseat both ends. If it stays, replace the module that sends."},
          spot);
      return true;
    }
  }
  return checked;
}

void check_optics(const Subject& subject, Tally& tally, Report& report) {
  Check check{.what = "optical powers", .why = "They are copper, or give no thresholds."};
  for (const auto& seen : subject.all<formats::Optics>()) {
    for (const formats::Module& module : seen.content->modules) {
      const Spot spot{seen.device.name, module.port, {{seen.observation->where.file, module.line}}};
      const bool received = check_power(module.rx, "receives", spot, tally);
      count(check, check_power(module.tx, "sends", spot, tally) || received, seen.device.name);
    }
  }
  add_check(report, std::move(check));
}

void check_gpus(const Subject& subject, Tally& tally, Report& report) {
  Check check{.what = "GPUs' ways to a NIC", .why = "Their files name no NIC."};
  const auto is_near = [](const std::string& way) { return way == "PIX" || way == "PXB"; };
  for (const auto& seen : subject.all<formats::GpuTopology>()) {
    const formats::GpuTopology& topology = *seen.content;
    const bool any_near = std::ranges::any_of(topology.to_nics, [&](const std::vector<std::string>& ways) {
      return std::ranges::any_of(ways, is_near);
    });
    for (std::size_t gpu = 0; gpu < topology.gpus.size(); ++gpu) {
      const bool known = gpu < topology.to_nics.size() && !topology.to_nics[gpu].empty();
      count(check, known, seen.device.name);
      if (!known || std::ranges::any_of(topology.to_nics[gpu], is_near)) continue;
      const bool far =
          std::ranges::all_of(topology.to_nics[gpu], [](const std::string& way) { return way == "SYS"; });
      tally.add(
          {"gpu-far-from-nic", far || any_near ? Severity::warning : Severity::note, "pcie",
           far ? "The GPU reaches every NIC only across CPU sockets."
               : "The GPU reaches a NIC only through a CPU.",
           "By default NCCL uses GPUDirect RDMA only below PCIe switches. Look for a NIC that is missing or "
           "in the wrong slot."},
          {seen.device.name, topology.gpus[gpu].name, {seen.observation->where}});
    }
  }
  add_check(report, std::move(check));
}

}  // namespace

void check_health(const Subject& subject, Report& report) {
  Tally tally;
  health::check_ports(subject, tally, report);
  health::check_counters(subject, report);
  check_optics(subject, tally, report);
  check_gpus(subject, tally, report);
  tally.report(report);
}

}  // namespace closwright::audit
