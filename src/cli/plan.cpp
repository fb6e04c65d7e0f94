#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "plan/output.hpp"

namespace closwright::cli {
namespace {

ExitStatus run_plan(const Arguments& arguments) {
  const Project project(arguments);
  std::vector<base::OutputFile> files;
  if (const std::filesystem::path folder = arguments.out; !folder.empty()) {
    files.push_back({folder / "cables.csv", plan::cables_csv(project.cluster)});
    files.push_back({folder / "bom.csv", plan::bom_csv(project.plan)});
  }
  for (const base::OutputFile& file : files) project.check_output(file.path);
  save(files);
  if (arguments.json) {
    base::Json json = to_json(project.plan);
    project.print_json(json);
  } else {
    print(summary(project.plan));
    print_findings(project.plan.findings);
  }
  return done;
}

}  // namespace

Command plan_command() {
  return {"plan", "Build the fabrics and count what they need",
          "closwright plan cluster.yaml --set servers.gpu.count=512 --out plan",
          description_options({{"--out", &Arguments::out, "Write cables.csv and bom.csv there", "DIR"}}),
          run_plan};
}

}  // namespace closwright::cli
