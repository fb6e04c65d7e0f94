#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "config/folder.hpp"

namespace closwright::cli {
namespace {

ExitStatus run_config(const Arguments& arguments) {
  const Project project(arguments);
  const config::Intent intent = config::make_intent(project.description, project.cluster);
  config::Configs configs = config::write_configs(intent, arguments.targets);
  base::Findings findings = configs.findings;
  config::save_folder(arguments.out, config::files_of(std::move(configs)), project.description.files,
                      findings);
  base::Json json{{"format", description::format_version}, {"findings", base::to_json(findings)}};
  if (arguments.json)
    project.print_json(json);
  else
    print_findings(findings);
  return done;
}

}  // namespace

Command config_command() {
  return {"config", "Write the configs of switches, servers, the subnet manager and schedulers",
          "closwright config cluster.yaml --out configs",
          description_options({{"--out", &Arguments::out, "The folder to write to", "DIR", "configs"},
                               {"--target", &Arguments::targets, "Write only these", "NAME"}}),
          run_config};
}

}  // namespace closwright::cli
