#include "config/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/shared_base.hpp"
#include "config/tables.hpp"

namespace closwright::config {
namespace {

bool is_other_dialect(const Target& target, const Fabric& fabric) {
  return std::ranges::count(description::dialect_names, target.name) > 0 &&
         target.name != description::dialect_names.at(static_cast<std::size_t>(fabric.dialect));
}

}  // namespace

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  names.reserve(targets().size());
  for (const Target& target : targets()) names.emplace_back(target.name);
  return names;
}

Configs write_configs(const Intent& intent, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (find_target(name) == nullptr)
      throw base::InputError({"--target"}, "there is no target " + base::quote(name),
                             base::suggest(name, target_names()));
  }
  Configs configs{.findings = intent.findings};
  for (base::Finding& finding : check_tables(intent)) configs.findings.push_back(std::move(finding));
  for (const Target& target : targets()) {
    const bool named = std::ranges::count(names, target.name) > 0;
    if (!named && !names.empty()) continue;
    std::vector<const Fabric*> fabrics;
    for (const Fabric& fabric : intent.fabrics) {
      if (target.suits(fabric) && (named || !is_other_dialect(target, fabric))) fabrics.push_back(&fabric);
    }
    if (fabrics.empty() && named) {
      throw base::InputError({"--target"},
                             fmt::format("{} has nothing to write for a fabric of {}", target.name,
                                         name_of(intent.fabrics.front().spec->transport)),
                             "Leave --target out to get all that suits the description.");
    }
    if (fabrics.empty()) continue;
    Output output(intent, target.name);
    target.write(intent, fabrics, output);
    doubt_shared_management(intent, output);
    configs.findings.insert(configs.findings.end(), output.findings().begin(), output.findings().end());
    configs.targets.push_back({&target, std::move(output.files)});
  }
  return configs;
}

}  // namespace closwright::config
