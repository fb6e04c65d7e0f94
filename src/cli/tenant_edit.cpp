#include "base/json.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "cli/tenant.hpp"
#include "cli/terminal.hpp"
#include "config/tenant_change.hpp"
#include "tenancy/ledger.hpp"
#include "tenancy/output.hpp"

namespace closwright::cli {
namespace {

using tenancy::Action;

tenancy::Request request_of(Action action, const Arguments& arguments) {
  tenancy::Request request{action, arguments.tenant, arguments.servers, arguments.gpus};
  std::string uses;
  for (const std::string& service : arguments.uses) uses += (uses.empty() ? "" : ", ") + service;
  if (!uses.empty()) request.with.push_back("uses=[" + uses + "]");
  if (!arguments.floor.empty()) request.with.push_back("floor=" + arguments.floor);
  if (!arguments.cap.empty()) request.with.push_back("cap=" + arguments.cap);
  request.with.insert(request.with.end(), arguments.with.begin(), arguments.with.end());
  return request;
}

template <Action Asked>
ExitStatus run_edit(const Arguments& arguments) {
  const config::TenantChange change = config::change_tenant(
      arguments.file, request_of(Asked, arguments),
      {.user = tenancy::current_user(), .out = arguments.out, .dry_run = arguments.dry_run});
  if (arguments.json) {
    base::Json json = to_json(change);
    json["run"] = {{"version", version()}};
    print(base::dump(json, 2) + "\n");
  } else {
    print(summary(change));
    print_findings(change.edit.findings);
  }
  return done;
}

std::vector<Option> edit_options(std::vector<Option> more) {
  more.insert(more.begin(),
              {{.name = "FILE",
                .target = &Arguments::file,
                .help = "The description, which is changed in place",
                .required = true},
               {.name = "NAME", .target = &Arguments::tenant, .help = "The tenant", .required = true}});
  more.push_back({"--out", &Arguments::out, "Write the change of configs, and the way back, there", "DIR"});
  more.push_back({"--dry-run", &Arguments::dry_run, "Leave the description and its log as they are"});
  return more;
}

std::vector<Option> sized_options(const char* gpus_help, std::vector<Option> more) {
  more.insert(more.begin(), {{"--servers", &Arguments::servers, "These servers, such as 'gpu-[1-4]'", "LIST"},
                             {.name = "--gpus",
                              .target = &Arguments::gpus,
                              .help = gpus_help,
                              .value_name = "N",
                              .most = base::limits::gpus}});
  more.push_back(
      {"--with", &Arguments::with, "Set another key of the tenant; no value removes it", "KEY=VALUE"});
  return edit_options(std::move(more));
}

}  // namespace

Command tenant_add_command() {
  return {
      "add", "Give free servers to a new tenant",
      "closwright tenant add cluster.yaml red --gpus 64 --uses store",
      sized_options(
          "At least so many, on few leaves and pods",
          {{"--uses", &Arguments::uses, "A service that it reaches", "SERVICE"},
           {"--floor", &Arguments::floor, "The share of each link that it is sure of, such as 0.3", "SHARE"},
           {"--cap", &Arguments::cap, "The most that each of its NICs sends, such as 100G", "RATE"}}),
      run_edit<Action::add>};
}

Command tenant_grow_command() {
  return {"grow", "Give a tenant more servers", "closwright tenant grow cluster.yaml red --gpus 16",
          sized_options("At least so many more, beside its own", {}), run_edit<Action::grow>};
}

Command tenant_shrink_command() {
  return {"shrink", "Take servers from a tenant",
          "closwright tenant shrink cluster.yaml red --servers 'gpu-[7-8]'",
          sized_options("At most so many, from the leaves where it has fewest", {}),
          run_edit<Action::shrink>};
}

Command tenant_remove_command() {
  return {"remove", "Remove a tenant, and free its servers",
          "closwright tenant remove cluster.yaml red --out change", edit_options({}),
          run_edit<Action::remove>};
}

}  // namespace closwright::cli
