#include <algorithm>
#include <fstream>
#include <future>
#include <thread>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/steps.hpp"
#include "cli/tenant.hpp"
#include "cli/terminal.hpp"
#include "config/infiniband/subnets.hpp"
#include "config/target.hpp"
#include "formats/observed/switch/opensm.hpp"
#include "report/study_page.hpp"
#include "tenancy/verify/verify.hpp"

namespace closwright::cli {
namespace {

namespace verify = tenancy::verify;
using verify::Cabling;

/// Three bits are kept for each ordered pair.
constexpr std::size_t most_servers = 40'000;

Cabling::Kind kind_of(const config::Fabric& fabric) {
  if (!fabric.isolated) return Cabling::Kind::left_open;
  if (fabric.infiniband) return Cabling::Kind::infiniband;
  return fabric.routed ? Cabling::Kind::routed : Cabling::Kind::scheduled;
}

/// Cables and names, and nothing else of the intent.
Cabling cabling_of(const config::Intent& intent, const config::Fabric& fabric) {
  Cabling cabling{fabric.name, kind_of(fabric)};
  for (const config::Switch& box : fabric.switches) {
    Cabling::Switch& added = cabling.switches.emplace_back(Cabling::Switch{box.name, box.planned});
    added.ports.reserve(box.ports.size());
    for (const config::SwitchPort& port : box.ports) {
      const bool standby = port.server != cluster::none &&
                           fabric.graph->endpoints[fabric.graph->ports()[port.id].peer].standby;
      added.ports.push_back({port.server, port.peer_switch, port.peer_port, standby});
    }
  }
  cabling.port_names = [&fabric](std::uint32_t index, verify::Dialect dialect) {
    return config::find_target(name_of(dialect))->port_names(fabric, fabric.switches[index]);
  };
  if (cabling.kind != Cabling::Kind::infiniband) return cabling;
  for (const config::infiniband::Subnet& subnet : config::infiniband::subnets_of(intent, fabric)) {
    Cabling::Subnet& added = cabling.subnets.emplace_back(Cabling::Subnet{subnet.folder});
    added.adapters.reserve(subnet.adapters.size());
    for (const config::infiniband::Adapter& adapter : subnet.adapters)
      added.adapters.push_back({adapter.host->server, adapter.guid(), !adapter.nic->guid});
  }
  return cabling;
}

std::string dialect_of(const Arguments& arguments) {
  if (arguments.targets.empty()) return "";
  const std::vector<std::string> known(description::dialect_names.begin(), description::dialect_names.end());
  std::string name = base::lower(arguments.targets.front());
  if (arguments.targets.size() > 1 || std::ranges::count(known, name) == 0)
    throw base::InputError({"--target"}, "it takes one dialect of Ethernet switches",
                           base::suggest(name, known));
  return name;
}

/// Parsing takes most of the time, so each core takes a run of the files.
void read_back(std::string_view target, std::span<const config::File> files,
               std::vector<formats::Observation>& all) {
  const auto read = [target](std::span<const config::File> own) {
    std::vector<formats::Observation> seen;
    for (const config::File& file : own)
      std::ranges::move(verify::observe_text(std::string(target) + '/' + file.path, file.content),
                        std::back_inserter(seen));
    return seen;
  };
  const std::size_t share = (files.size() / std::max(std::thread::hardware_concurrency(), 1U)) + 1;
  std::vector<std::future<std::vector<formats::Observation>>> parts;
  for (std::size_t first = 0; first < files.size(); first += share)
    parts.push_back(std::async(read, files.subspan(first, std::min(share, files.size() - first))));
  for (auto& part : parts) std::ranges::move(part.get(), std::back_inserter(all));
}

std::vector<formats::Observation> own_configs(const config::Intent& intent, const std::string& dialect,
                                              base::Findings& findings) {
  std::vector<formats::Observation> all;
  for (const config::Fabric& fabric : intent.fabrics) {
    if (!fabric.isolated || (!fabric.routed && !fabric.infiniband)) continue;
    std::string_view name = description::dialect_names.at(static_cast<std::size_t>(fabric.dialect));
    if (!dialect.empty()) name = dialect;
    const config::Target& target = *config::find_target(fabric.infiniband ? "opensm" : name);
    config::Output output(intent, target.name);
    target.write(intent, std::vector{&fabric}, output);
    read_back(target.name, output.files, all);
    std::ranges::copy_if(output.findings(), std::back_inserter(findings), [](const base::Finding& finding) {
      return finding.code == "management-key" || finding.message.find("'allow'") != std::string::npos;
    });
  }
  return all;
}

/// Our readers see through Windows' line ends and encodings. OpenSM does not.
void doubt_if_not_plain(formats::Observation& seen) {
  const auto* partitions = seen.as<formats::Partitions>();
  if (std::error_code ignored;
      partitions == nullptr || !std::filesystem::is_regular_file(seen.where.file, ignored))
    return;
  std::ifstream file(seen.where.file, std::ios::binary);
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    line.resize(std::min(line.find('#'), line.size()));
    if (std::ranges::all_of(line, [](char c) { return c == '\t' || (c >= ' ' && c <= '~'); })) continue;
    auto doubted = std::make_shared<formats::Partitions>(*partitions);
    doubted->doubt = {number, "save it as ASCII with Unix line ends"};
    seen.content = std::move(doubted);
    return;
  }
}

std::vector<formats::Observation> given_configs(const Arguments& arguments, base::Findings& findings) {
  if (!arguments.targets.empty()) {
    throw base::InputError({"--target"}, "it chooses the configs to write and check, and some were given",
                           "Leave it out: a file's dialect is known by its content.");
  }
  const std::vector<std::filesystem::path> paths(arguments.paths.begin(), arguments.paths.end());
  formats::Observations seen = formats::observe(paths);
  std::ranges::for_each(seen.all, doubt_if_not_plain);
  std::vector<std::string> skipped;
  for (const std::filesystem::path& path : seen.unknown) {
    if (std::ranges::count(paths, path) > 0)
      throw base::InputError({path.string()}, "this is no config of a known kind",
                             "docs/verify.md lists the kinds.");
    skipped.push_back(path.string());
  }
  if (!skipped.empty()) {
    findings.push_back({"config-unused", base::Severity::note,
                        "Some files are of no known kind, and were not used.", std::move(skipped),
                        "docs/verify.md lists the kinds."});
  }
  return std::move(seen.all);
}

ExitStatus run_verify(const Arguments& arguments) {
  const Project project(arguments);
  if (!arguments.page.empty()) project.check_output(arguments.page);
  for (const std::string& path : arguments.paths) {
    if (std::error_code ignored; std::filesystem::equivalent(path, arguments.page, ignored))
      throw base::InputError({path}, "this is one of the configs, and is left as it is",
                             "Choose another place.");
  }
  if (project.cluster.servers.size() > most_servers) {
    throw base::InputError({arguments.file}, "it has more than " + base::grouped(most_servers) + " servers",
                           "Describe and verify its parts one by one.");
  }
  const config::Intent intent = config::make_intent(project.description, project.cluster);
  if (intent.policy.members.empty())
    throw base::InputError({arguments.file}, "it has no tenants to keep apart",
                           "Add some with 'closwright tenant add'.");
  verify::Site site{project.description, project.cluster, intent.policy};
  for (const config::Fabric& fabric : intent.fabrics) site.fabrics.push_back(cabling_of(intent, fabric));

  base::Findings findings = project.description.findings;
  verify::Result result =
      verify::verify(site, arguments.paths.empty() ? own_configs(intent, dialect_of(arguments), findings)
                                                   : given_configs(arguments, findings));
  base::Json json = verify::report(site, result);
  json["source"] = arguments.paths.empty() ? "planned" : "given";
  findings.insert(findings.end(), result.findings.begin(), result.findings.end());
  json["findings"] = base::to_json(findings);
  if (!arguments.page.empty())
    save({{arguments.page, report::study_page("verify", project.description.name, version(), json)}});
  if (arguments.json) {
    project.print_json(json);
  } else {
    print(verify::summary(json));
    if (arguments.paths.empty())
      print("\nThese are the configs that 'config' would write. Name the running ones to check those.\n");
    print_findings(findings);
  }
  return std::ranges::count(findings, base::Severity::error, &base::Finding::severity) > 0 ? found_wanting
                                                                                           : done;
}

}  // namespace

Command tenant_verify_command() {
  return {
      "verify", "Work out from configs who reaches whom, and prove that tenants are apart",
      "closwright tenant verify cluster.yaml running-configs/ --page tenants.html",
      description_options(
          {{"configs", &Arguments::paths, "Files or folders (default: what 'config' would write)", "CONFIG"},
           {"--target", &Arguments::targets, "Check what 'config' would write in this dialect", "NAME"},
           {"--page", &Arguments::page, "Write the matrix and the paths as one HTML page", "FILE"}}),
      run_verify};
}

}  // namespace closwright::cli
