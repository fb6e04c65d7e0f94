#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "config/intent.hpp"
#include "monitor/probes/paths.hpp"
#include "monitor/probes/plan.hpp"

namespace closwright::cli {
namespace {

std::string to_text(const monitor::ProbePlan& plan) {
  if (plan.nics.empty())
    return "No probes: they need two servers that may talk, on a routed Ethernet fabric.\n";
  std::string text = fmt::format(
      "{} from {} can cross {} of {}.\n"
      "They cross all of those with a chance of at least {:.1f}%, if the switches hash evenly.\n",
      base::counted(plan.flows(), "flow"), base::counted(std::ssize(plan.nics), "NIC"),
      base::grouped(plan.links_reached), base::counted(plan.links, "link"),
      std::floor(plan.chance * 1e3) / 10);
  if (plan.links_reached < plan.links)
    text += "The others lead to standby ports or free servers, or lie on no shortest path inside a tenant.\n";
  return text;
}

ExitStatus run_probes(const Arguments& arguments) {
  const Project project(arguments);
  const config::Intent intent = config::make_intent(project.description, project.cluster);
  const monitor::ProbePlan plan = monitor::plan_probes(monitor::ProbePaths(intent));
  print(arguments.json ? monitor::write_probe_plan(plan) + "\n" : to_text(plan));
  return done;
}

}  // namespace

Command probes_command() {
  return {"probes", "Plan the probes that agents send to find links that drop in silence",
          "closwright probes cluster.yaml --json > probes.json", description_options({}), run_probes};
}

}  // namespace closwright::cli
