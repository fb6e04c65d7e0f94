#include "base/json.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "simulation/output.hpp"

namespace closwright::cli {
namespace {

ExitStatus run_simulate(const Arguments& arguments) {
  const Project project(arguments);
  const std::filesystem::path folder = arguments.out;
  if (!folder.empty()) {
    for (const char* name : {"flows.csv", "links.csv"}) project.check_output(folder / name);
  }
  const simulation::Result result = project.simulate(arguments);
  if (arguments.json) {
    base::Json json = to_json(result, project.cluster);
    project.print_json(json, result.threads);
  } else {
    print(summary(result));
    print_findings(result.findings);
  }
  if (!folder.empty()) {
    save({{folder / "flows.csv", flows_csv(result)},
          {folder / "links.csv", links_csv(result, project.cluster)}});
  }
  return exit_status(result);
}

}  // namespace

Command simulate_command() {
  return {"simulate", "Run the jobs on the fabrics",
          "closwright simulate cluster.yaml --set fabrics.compute.congestion_control=hpcc --out results",
          simulation_options({{"--out", &Arguments::out, "Write flows.csv and links.csv there", "DIR"}}),
          run_simulate};
}

}  // namespace closwright::cli
