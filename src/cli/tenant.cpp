#include "cli/tenant.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"
#include "tenancy/output.hpp"
#include "topology/build.hpp"

namespace closwright::cli {
namespace {

ExitStatus run_list(const Arguments& arguments) {
  const description::Description description = description::load(arguments.file, arguments.overrides);
  base::Findings about_fabrics;
  const cluster::Cluster cluster = topology::build_cluster(description, about_fabrics);
  base::Findings findings = description.findings;
  base::Json json = tenancy::listing(description, cluster, findings);
  if (arguments.json) {
    json["findings"] = to_json(findings);
    json["run"] = {{"version", version()}};
    print(base::dump(json, 2) + "\n");
  } else {
    print(tenancy::listing_summary(json));
    print_findings(findings);
  }
  return done;
}

Command tenant_list_command() {
  return {"list", "Show what each tenant has, and what is free", "closwright tenant list cluster.yaml",
          description_options({}), run_list};
}

std::vector<Command> tenant_commands() {
  return {
      tenant_add_command(),  tenant_grow_command(),       tenant_shrink_command(), tenant_remove_command(),
      tenant_list_command(), tenant_neighbours_command(), tenant_verify_command(),
  };
}

}  // namespace

Command tenant_command() {
  return {.name = "tenant",
          .help = "Rent servers to tenants, and keep them apart",
          .example = "closwright tenant add cluster.yaml red --gpus 64",
          .nested = tenant_commands};
}

}  // namespace closwright::cli
