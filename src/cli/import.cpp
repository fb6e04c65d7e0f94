#include "importer/import.hpp"

#include "base/json.hpp"
#include "cli/steps.hpp"
#include "cli/terminal.hpp"

namespace closwright::cli {
namespace {

ExitStatus run_import(const Arguments& arguments) {
  importer::Import result =
      importer::import_files({arguments.paths.begin(), arguments.paths.end()}, arguments.out);
  std::string& text = result.files.front().content;
  text = description::with_overrides(text, arguments.out, arguments.overrides, result.files);
  save(result.files, arguments.force ? base::Existing::replace : base::Existing::refuse);
  if (!arguments.json) {
    print(result.summary + "\n");
    print_findings(result.findings);
    return done;
  }
  base::Json json{
      {"format", description::format_version}, {"kind", result.kind}, {"summary", result.summary}};
  for (const base::OutputFile& file : result.files) json["files"].push_back(file.path.string());
  json["findings"] = base::to_json(result.findings);
  print(base::dump(json, 2) + "\n");
  return done;
}

}  // namespace

Command import_command() {
  return {"import",
          "Turn a real cluster's or another tool's files into a description",
          "closwright import run/config.txt --out run.yaml",
          {{.name = "PATH",
            .target = &Arguments::paths,
            .help = "ibnetdiscover or LLDP outputs, cable sheets, or the files of one run of ns-3, htsim or "
                    "SimAI; or their folder",
            .required = true},
           {"--set", &Arguments::overrides,
            "Replace one node of the description; its comments are then left out", "PATH=VALUE"},
           {"--out", &Arguments::out, "The description to write; side files go next to it", "FILE",
            "cluster.yaml"},
           {"--force", &Arguments::force, "Overwrite files that exist"}},
          run_import};
}

}  // namespace closwright::cli
