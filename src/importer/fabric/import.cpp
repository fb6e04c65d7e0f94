#include "importer/fabric/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "importer/fabric/describe.hpp"
#include "importer/writing.hpp"

namespace closwright::importer::fabric {
namespace {

namespace fs = std::filesystem;
using base::Severity;
using formats::Observation;

bool is_wiring(const Observation& seen) { return seen.as<formats::Wiring>() != nullptr; }

void report_unused(const formats::Observations& observations, Found& found) {
  std::vector<std::string> lines;
  std::set<std::string> files(observations.unknown.begin(), observations.unknown.end());
  for (const Observation& seen : observations.all) {
    if (is_wiring(seen) || seen.kind == "unknown")
      found.findings.insert(found.findings.end(), seen.findings.begin(), seen.findings.end());
    if (!is_wiring(seen)) {
      files.insert(seen.where.text());
      continue;
    }
    for (const Observation::Unread& line : seen.unread)
      lines.push_back(base::Location{seen.where.file, line.line}.text());
  }
  found.report("unread-lines", Severity::warning, "line", "Some input is not understood", lines,
               "See them with 'closwright inspect'.");
  found.report("left-out", Severity::note, "input", "What tells of no cables is not used",
               {files.begin(), files.end()});
}

void report_tree(Found& found) {
  if (found.cables.front().source != Source::scheduler) return;
  found.findings.push_back({"assumed-cables",
                            Severity::warning,
                            "Slurm's topology has no count of cables, so each branch is one cable, and a "
                            "block is a switch. That serves for "
                            "placement; throughput between leaves will be far too low.",
                            {},
                            "Import ibnetdiscover's output or the LLDP tables instead."});
}

}  // namespace

bool recognises(const fs::path& path) {
  std::error_code ignored;
  const bool rereadable = fs::is_regular_file(path, ignored) || fs::is_directory(path, ignored);
  return rereadable && std::ranges::any_of(formats::observe(std::span(&path, 1)).all, is_wiring);
}

Import import_cluster(const std::vector<fs::path>& paths, const fs::path& out) {
  const formats::Observations observations = formats::observe(paths);
  Found found = merge(observations.all);
  report_unused(observations, found);
  sort_out(found);
  if (found.cables.empty()) {
    throw base::InputError({paths.front().string()}, "there is no cable between two devices here",
                           "See what is read with 'closwright inspect'.");
  }
  report_tree(found);
  join_nameless(found);
  complete(found);
  name_nodes(found);

  const fs::path cables = side_file(out, "cables.csv");
  const Described described = describe(found, cables.filename().string());
  Import result{"fabric", described.summary, {{out}, {cables, cable_list(found)}}, found.findings};
  std::string yaml = heading("A cluster as it is cabled", paths, found.findings);
  if (found.findings.empty()) yaml += yaml_comment("Nothing.");
  yaml += fmt::format("format: 1\nname: {}\n{}", yaml_string(out.stem().string()), described.yaml);
  if (std::string sheet = inventory(found); !sheet.empty()) {
    result.files.push_back({side_file(out, "inventory.csv"), std::move(sheet)});
    yaml +=
        fmt::format("config:\n  inventory: {}\n", yaml_string(result.files.back().path.filename().string()));
  }
  result.files.front().content = std::move(yaml);
  std::vector<fs::path> sources;
  sources.reserve(observations.all.size());
  for (const Observation& seen : observations.all) sources.emplace_back(seen.where.file);
  refuse_overwriting(sources, result.files);
  return result;
}

}  // namespace closwright::importer::fabric
