#include "audit/lossless/tally.hpp"

#include <algorithm>

namespace closwright::audit {

void Tally::know(const std::string& device, std::size_t ports, const std::string& kind) {
  Known& known = devices_[device];
  known = {std::max(known.ports, ports), kind};
}

void Tally::add(const Flaw& flaw, const Spot& spot) {
  // A note does not hide what a later rule finds.
  const bool claims = !spot.port.empty() && flaw.severity != base::Severity::note;
  if (claims && !taken_.emplace(spot.device, spot.port, flaw.topic).second) return;
  const auto [found, is_new] =
      index_.emplace(std::tuple(flaw.severity, flaw.code + flaw.message, flaw.fabric_wide), entries_.size());
  if (is_new) entries_.push_back({flaw});
  Entry& entry = entries_[found->second];
  entry.ports[spot.device].insert(spot.port);
  for (const base::Location& where : spot.evidence) {
    if (entry.cited.emplace(where.file, where.line).second) entry.evidence.push_back(where);
  }
}

void Tally::report(Report& report) const {
  std::map<std::string, int> all;
  for (const auto& [name, known] : devices_) ++all[known.kind];
  for (const Entry& entry : entries_) {
    const Flaw& flaw = entry.flaw;
    Finding finding({flaw.code, flaw.severity, flaw.message, {}, flaw.remedy}, entry.evidence);
    finding.topic = flaw.topic;
    std::map<std::string, int> hit;
    for (const auto& [device, ports] : entry.ports) {
      const auto known = devices_.find(device);
      const std::size_t most = known == devices_.end() ? 0 : known->second.ports;
      const bool whole = ports.contains("") || (most > 1 && ports.size() == most);
      if (known != devices_.end() && (whole || 2 * ports.size() >= most)) ++hit[known->second.kind];
      if (whole) {
        finding.where.push_back(device);
        continue;
      }
      for (const std::string& port : ports) finding.where.emplace_back(device).append(":").append(port);
    }
    if (!flaw.fabric_wide.empty()) {
      if (std::ranges::any_of(hit, [&](const auto& kind) { return 2 * kind.second > all[kind.first]; })) {
        finding.effect = {.overrides = {flaw.fabric_wide}, .needs_packets = true};
      } else {
        finding.unpriced = "this setting can be simulated only for a whole fabric, and most of it is right";
      }
    }
    report.add(std::move(finding));
  }
}

void count(Check& check, bool checked, const std::string& device) {
  ++(checked ? check.checked : check.not_checked);
  if (!checked && (check.where.empty() || check.where.back() != device)) check.where.push_back(device);
}

void add_check(Report& report, Check check) {
  if (check.checked + check.not_checked > 0) report.checks.push_back(std::move(check));
}

}  // namespace closwright::audit
