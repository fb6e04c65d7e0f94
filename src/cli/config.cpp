#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "config/change/output.hpp"
#include "config/folder.hpp"

namespace closwright::cli {
namespace {

std::vector<std::string> targets_of(const Arguments& arguments) {
  std::vector<std::string> names;
  for (const std::string& list : arguments.targets) {
    for (const std::string_view name : base::split(list, ',')) names.push_back(base::lower(base::trim(name)));
  }
  return names;
}

/// Of the plan's findings, those about input or about what these configs would do.
base::Findings inherited(const Project& project) {
  base::Findings findings = project.description.findings;
  for (const base::Finding& finding : project.plan.findings) {
    const bool matters = finding.severity == base::Severity::error || finding.code == "headroom" ||
                         finding.code == "pfc-deadlock";
    if (matters && std::ranges::count(findings, finding.message, &base::Finding::message) == 0)
      findings.push_back(finding);
  }
  return findings;
}

/// From `--since`, which `--set` does not change, or else from the description without `--drain`.
config::Change change_of(const Arguments& arguments, const Project& project, const config::Intent& intent,
                         std::vector<std::filesystem::path>& inputs) {
  if (arguments.since.empty())
    return compare(config::make_intent(project.description, project.cluster), intent, targets_of(arguments));
  const Project old({.file = arguments.since});
  inputs.insert(inputs.end(), old.description.files.begin(), old.description.files.end());
  return compare(config::make_intent(old.description, old.cluster), intent, targets_of(arguments));
}

std::string describe(const config::Configs& configs, base::Json& json) {
  std::string text;
  json["targets"] = base::Json::object();
  for (const config::Written& written : configs.targets) {
    const config::Target& target = *written.target;
    const bool dialect = std::ranges::count(description::dialect_names, target.name) > 0;
    std::string check = target.checked_by.empty() ? "" : fmt::format("tested with {}", target.checked_by);
    if (dialect && check.empty()) check = "no real parser has checked this dialect";
    text += fmt::format("  {:<13}{:>12}{}{}\n", target.name, base::counted(std::ssize(written.files), "file"),
                        check.empty() ? "" : "  ", check);
    std::vector<std::string> paths;
    paths.reserve(written.files.size());
    for (const config::File& file : written.files) paths.push_back(path_of(target, file));
    json["targets"][std::string(target.name)] = {
        {"files", paths},
        {"checked_by", target.checked_by.empty() ? base::Json() : base::Json(target.checked_by)},
        {"apply", target.apply}};
  }
  return text;
}

ExitStatus run_config(const Arguments& arguments) {
  const Project project(arguments);
  config::Intent intent = config::make_intent(project.description, project.cluster);
  for (const std::string& place : arguments.drain) drain(intent, place, {"--drain"});
  config::Configs configs = write_configs(intent, targets_of(arguments));

  base::Findings findings = inherited(project);
  findings.insert(findings.end(), configs.findings.begin(), configs.findings.end());
  base::Json json{{"format", description::format_version}};
  std::string text = describe(configs, json);
  std::vector<config::File> files = files_of(std::move(configs));
  std::vector<std::filesystem::path> inputs = project.description.files;
  for (const config::Capacity& capacity : capacity_left(intent, findings)) {
    json["drained"][capacity.fabric] = to_json(capacity);
    text += '\n' + summary(capacity);
  }
  if (!arguments.drain.empty()) {
    findings.push_back({"drain-not-kept", base::Severity::note,
                        "The next configs will put back into service what --drain has taken out.",
                        arguments.drain, "To keep it out, add it to config.drained."});
  }
  if (!arguments.since.empty() || !arguments.drain.empty()) {
    const config::Change change = change_of(arguments, project, intent, inputs);
    std::vector<config::File> own = files_of(change);
    keep_earlier_change(arguments.out, own);
    std::ranges::move(own, std::back_inserter(files));
    findings.insert(findings.end(), change.findings.begin(), change.findings.end());
    json["change"] = to_json(change);
    text += '\n' + summary(change) +
            (change.differences.empty() ? ""
                                        : "change/steps.txt has the files of each step, and the way back.\n");
  }
  save_folder(arguments.out, files, inputs, findings);

  if (arguments.json) {
    json["findings"] = base::to_json(findings);
    project.print_json(json);
  } else {
    print(fmt::format("Wrote {} to {}\n{}", base::counted(std::ssize(files), "file"),
                      base::printable(arguments.out), text));
    print_findings(findings);
  }
  return done;
}

}  // namespace

Command config_command() {
  return {
      "config", "Write the configs of switches, servers, the subnet manager and schedulers",
      "closwright config cluster.yaml --out configs",
      description_options(
          {{"--out", &Arguments::out, "The folder to write to, with a subfolder for each target", "DIR",
            "configs"},
           {"--target", &Arguments::targets,
            "Write only these (default: all that suit): " + base::join(config::target_names(), "or"), "NAME"},
           {"--since", &Arguments::since,
            "Also write the steps from this earlier description, and the way back", "FILE"},
           {"--drain", &Arguments::drain, "Take a switch, or a link given as DEVICE:PORT, out of service",
            "PLACE"}}),
      run_config};
}

}  // namespace closwright::cli
