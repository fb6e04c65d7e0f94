#include "audit/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "audit/spelling.hpp"
#include "base/text.hpp"

namespace closwright::audit {
namespace {

using base::Severity;

void report_input(const Subject& subject, Report& report) {
  Finding unused({"not-audited", Severity::note, "", {}, "'closwright inspect' shows what they hold."});
  Finding unread({"unread-lines", Severity::note, "", {}, "'closwright inspect' lists them."});
  Finding own(
      {"passed-over", Severity::note, "", {}, "'closwright config' or 'closwright audit' writes them anew."});
  std::vector<std::string> kinds;
  std::int64_t lines = 0;
  for (const formats::Observation& observation : subject.observations.all) {
    for (const base::Finding& doubt : observation.findings) report.add(doubt, {observation.where});
    if (observation.kind == "closwright-output") {
      own.evidence.push_back(observation.where);
    } else if (!subject.used(observation)) {
      unused.evidence.push_back(observation.where);
      if (std::ranges::count(kinds, observation.kind) == 0) kinds.push_back(observation.kind);
    } else if (!observation.unread.empty()) {
      lines += std::ssize(observation.unread);
      unread.evidence.push_back({observation.where.file, observation.unread.front().line});
    }
  }
  unused.message = fmt::format("No rule looks at {}.", base::join(kinds, "or"));
  unread.message = fmt::format("{} could not be understood.", base::counted(lines, "line"));
  if (!kinds.empty()) report.add(std::move(unused));
  own.message = fmt::format("No rule looks at {} that closwright wrote.",
                            base::counted(std::ssize(own.evidence), "other file"));
  if (!own.evidence.empty()) report.add(std::move(own));
  if (lines > 0) report.add(std::move(unread));

  std::vector<std::string> files;
  files.reserve(subject.observations.unknown.size());
  for (const std::filesystem::path& path : subject.observations.unknown) files.push_back(path.string());
  if (!files.empty()) {
    report.add({"unknown-files", Severity::note,
                fmt::format("{} of no known kind went unread: {}.", base::counted(std::ssize(files), "file"),
                            base::join(files, "and", 5)),
                files, "See 'closwright inspect --help' for the kinds that are read."},
               {});
  }
  if (!subject.refusal().empty()) {
    const std::string& why = subject.refusal();
    const std::size_t end = std::min(why.find('\n'), why.size());
    report.add({"no-intent",
                Severity::note,
                fmt::format("No configs follow from the description, so only its own names and links were "
                            "compared: {}.",
                            why.substr(0, end)),
                {},
                std::string(base::trim(why.substr(end)))},
               {});
  }
}

/// The code, and a hash (FNV-1a) of the places and the topic. No figure, file or order is part of it.
std::string key_of(const Finding& finding) {
  std::vector<std::string> parts;
  parts.reserve(finding.where.size() + 1);
  for (const std::string& place : finding.where) parts.push_back(name_key(place));
  std::ranges::sort(parts);
  parts.push_back(finding.topic);
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::string& part : parts) {
    for (const char c : part + '\n') hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return fmt::format("{}:{:012x}", finding.code, (hash ^ (hash >> 48)) & 0xffff'ffff'ffff);
}

}  // namespace

Report audit(const Subject& subject, const Handover& handover) {
  Report report;
  const auto sign = [&](std::string_view family) {
    for (Finding& finding : report.findings) {
      if (finding.family.empty()) finding.family = family;
    }
  };
  for (const Family& family : families()) {
    family.check(subject, report);
    sign(family.name);
  }
  check_acceptance(subject, handover, report);
  sign("acceptance");
  report_input(subject, report);
  if (handover.before != nullptr) {
    for (const formats::Observation& observation : handover.before->observations.all) {
      for (const base::Finding& doubt : observation.findings) report.add(doubt, {observation.where});
    }
  }
  sign("input");
  std::map<std::string, int> repeats;
  for (Finding& finding : report.findings) {
    finding.key = key_of(finding);
    if (const int count = ++repeats[finding.key]; count > 1) finding.key += fmt::format("-{}", count);
  }
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  return report;
}

}  // namespace closwright::audit
