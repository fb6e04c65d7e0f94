#include "formats/observed/switch/nvue_yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "formats/observed/switch/config.hpp"

namespace closwright::formats {
namespace {

constexpr std::size_t deepest = 32;

bool recognises(const Capture& capture) {
  return std::ranges::any_of(capture.lines, [](const Line& line) { return line.text == "- set:"; });
}

/// Each path to a value, or to an empty mapping, is one command.
void flatten(const Capture& capture, const YAML::Node& set, Statement& root) {
  struct Open {
    YAML::const_iterator at;
    YAML::const_iterator end;
  };
  std::vector<Open> open{{set.begin(), set.end()}};
  std::vector<std::string> path;
  while (!open.empty()) {
    if (open.back().at == open.back().end) {
      open.pop_back();
      continue;
    }
    const auto entry = *open.back().at++;
    const int line = capture.lines.front().number + entry.first.Mark().line;
    // Aliases could otherwise multiply a short file without end.
    if (open.size() > deepest || root.children.size() > 64 * capture.lines.size())
      throw base::InputError({capture.path.string(), line}, "it is nested too deeply",
                             "Use 'nv config show'.");
    path.resize(open.size() - 1);
    path.push_back(entry.first.Scalar());
    if (entry.second.IsMap() && entry.second.size() > 0) {
      open.push_back({entry.second.begin(), entry.second.end()});
      continue;
    }
    root.children.push_back({line, path, {}});
    if (entry.second.IsScalar()) root.children.back().words.push_back(entry.second.Scalar());
  }
}

void read(const Capture& capture, Observation& observation) {
  auto config = std::make_shared<SwitchConfig>();
  config->dialect = SwitchConfig::Dialect::cumulus;
  try {
    for (const YAML::Node& item : YAML::Load(capture.text())) {
      if (item.IsMap() && item["set"] && item["set"].IsMap()) flatten(capture, item["set"], config->root);
    }
  } catch (const YAML::Exception& error) {
    throw base::InputError(
        {capture.path.string(), capture.lines.front().number + std::max(error.mark.line, 0)},
        "the YAML is broken: " + error.msg, "Save it again with 'nv config show'.");
  }
  if (const Statement* name = config->root.find("system hostname *"))
    observation.device = config->host = name->words.back();
  observation.content = std::move(config);
}

}  // namespace

Reader nvue_yaml_reader() { return {"cumulus-config", recognises, read}; }

}  // namespace closwright::formats
