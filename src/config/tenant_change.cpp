#include "config/tenant_change.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/change/output.hpp"
#include "config/folder.hpp"
#include "plan/plan.hpp"
#include "tenancy/ledger.hpp"
#include "tenancy/output.hpp"
#include "workload/placement.hpp"

namespace closwright::config {
namespace {

std::string cause_of(const base::InputError& error) {
  const std::string message = error.what();
  return message.substr(0, message.find('\n'));
}

/// A description that gave no configs before may still have tenants. One that did must go on giving them.
void compare_configs(const description::Description& before, const cluster::Cluster& cluster,
                     TenantChange& change) {
  base::Findings& findings = change.edit.findings;
  Intent from;
  try {
    from = make_intent(before, cluster);
  } catch (const base::InputError& error) {
    if (!change.options.out.empty()) throw;
    findings.push_back({"no-configs",
                        base::Severity::warning,
                        "No change of configs can be worked out: " + cause_of(error),
                        {change.edit.tenant},
                        "'closwright config' says what to mend."});
    return;
  }
  const cluster::Cluster after = plan::plan_cluster(change.edit.after).cluster;
  const Intent to = make_intent(change.edit.after, after);
  change.configs = compare(from, to);
  findings.insert(findings.end(), change.configs->findings.begin(), change.configs->findings.end());
  // These two are told at every change, and only once.
  const auto is_open = [](const base::Finding& finding) { return finding.code == "fabric-left-open"; };
  std::ranges::copy_if(to.findings, std::back_inserter(findings), is_open);
  std::ranges::copy_if(
      change.configs->brought, std::back_inserter(findings),
      [&](const base::Finding& finding) { return !is_open(finding) && finding.code != "tenant-nvlink"; });
  if (change.options.out.empty()) return;
  const std::vector<File> files = files_of(*change.configs);
  keep_earlier_change(change.options.out, files);
  save_folder(change.options.out, files, before.files, findings);
}

void doubt_jobs(const description::Description& before, const cluster::Cluster& cluster,
                tenancy::Edit& edit) {
  bool fitted = false;
  try {
    workload::place_jobs(before, cluster);
    fitted = true;
    workload::place_jobs(edit.after, cluster);
  } catch (const base::InputError& error) {
    if (!fitted) return;
    edit.findings.push_back({"tenant-jobs",
                             base::Severity::warning,
                             "A job no longer fits: " + cause_of(error),
                             {edit.tenant},
                             "Change the job's 'gpus' or 'ranks'."});
  }
}

}  // namespace

TenantChange change_tenant(const std::filesystem::path& file, const tenancy::Request& request,
                           const TenantOptions& options) {
  using tenancy::Ledger;
  Ledger ledger(file, options.dry_run ? Ledger::Access::read : Ledger::Access::write);
  tenancy::Document document(ledger.bytes(), file.string());
  const description::Description before = description::parse(document.text(), file);
  const plan::Planned planned = plan::plan_cluster(before);
  base::Findings findings;
  TenantChange change{apply(request, document, before, planned.cluster, ledger.freed_ids(findings)), file,
                      ledger.log(), options};
  tenancy::Edit& edit = change.edit;
  findings.insert(findings.end(), edit.after.findings.begin(), edit.after.findings.end());
  edit.findings.insert(edit.findings.end(), findings.begin(), findings.end());
  doubt_jobs(before, planned.cluster, edit);
  std::string bytes = document.bytes();
  compare_configs(before, planned.cluster, change);
  if (!options.dry_run) ledger.commit(edit, options.user, std::move(bytes));
  return change;
}

base::Json to_json(const TenantChange& change) {
  base::Json json{{"format", description::format_version}};
  json.update(tenancy::to_json(change.edit, change.file));
  json["dry_run"] = change.options.dry_run;
  json["change"] = change.configs ? to_json(*change.configs) : base::Json();
  json["log"] = change.log.string();
  json["findings"] = base::to_json(change.edit.findings);
  return json;
}

std::string summary(const TenantChange& change) {
  std::string text = tenancy::summary(change.edit, change.options.dry_run) + "\n";
  if (change.configs) {
    text += summary(*change.configs);
    const char* hint =
        change.options.dry_run
            ? "--out DIR writes these files, and the way back.\n"
            : "These files were not written. To get them, undo this and repeat it with --out DIR.\n";
    text += change.options.out.empty() ? hint
                                       : base::printable((change.options.out / "change/steps.txt").string()) +
                                             " has the files of each step, and the way back.\n";
  }
  if (change.options.dry_run) return text;
  return text + fmt::format("Logged in {}. To undo it:\n  {}\n", base::printable(change.log.string()),
                            base::printable(command_line(change.edit.undo, change.file)));
}

}  // namespace closwright::config
