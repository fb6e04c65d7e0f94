#include "audit/inspect.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "description/description.hpp"

namespace closwright::cli {
namespace {

using formats::Observation;

bool is_count(const std::string& field, double value) {
  constexpr double exact_up_to = 9e15;
  return std::abs(value) < exact_up_to && value == std::floor(value) && !field.ends_with("_s");
}

void put(base::Json& json, const Observation& seen) {
  json["kind"] = seen.kind;
  json["file"] = seen.where.file;
  json["line"] = seen.where.line;
  json["device"] = seen.device.empty() ? base::Json() : base::Json(seen.device);
  for (const auto& [field, value] : seen.figures) {
    json[field] = is_count(field, value) ? base::Json(static_cast<std::int64_t>(value)) : base::Json(value);
  }
  json["understood"] = audit::understood(seen);
  json["unread"] = base::Json::array();
  for (const Observation::Unread& line : seen.unread)
    json["unread"].push_back({{"line", line.line}, {"text", line.text}});
}

base::Json to_json(const formats::Observations& found) {
  base::Json json{{"format", description::format_version}, {"kind", "several"}};
  const auto known = [](const Observation& seen) { return seen.kind != "unknown"; };
  if (std::ranges::count_if(found.all, known) == 1) put(json, *std::ranges::find_if(found.all, known));
  for (const Observation& seen : found.all) put(json["parts"].emplace_back(), seen);
  json["unknown_files"] = std::vector<std::string>(found.unknown.begin(), found.unknown.end());
  return json;
}

void add_lines(std::string& text, const std::vector<std::string>& lines, std::size_t most) {
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i)
    text += "  " + base::printable(lines[i]) + "\n";
  if (lines.size() > most) text += fmt::format("  and {} more, which --json lists\n", lines.size() - most);
}

std::string to_text(const Observation& seen, bool alone) {
  constexpr std::size_t longest_line = 100;
  std::string text = fmt::format("{}: {}{}", alone ? seen.where.file : seen.where.text(), seen.kind,
                                 seen.device.empty() ? "" : " of " + seen.device);
  for (const auto& [field, value] : seen.figures) {
    text += fmt::format(", {} {}", field,
                        is_count(field, value) ? base::grouped(static_cast<std::int64_t>(value))
                                               : fmt::format("{:.2f}", value));
  }
  text = base::printable(text) + "\n";
  if (alone) add_lines(text, audit::understood(seen), 40);
  std::vector<std::string> unread;
  unread.reserve(seen.unread.size());
  for (const Observation::Unread& line : seen.unread) {
    unread.push_back(fmt::format("Line {} is not understood: {}", line.line,
                                 base::trim(line.text).substr(0, longest_line)));
  }
  add_lines(text, unread, alone ? 20 : 3);
  return text;
}

ExitStatus run_inspect(const Arguments& arguments) {
  const formats::Observations found = audit::inspect(arguments.file);
  base::Findings findings;
  for (const Observation& seen : found.all)
    findings.insert(findings.end(), seen.findings.begin(), seen.findings.end());
  if (arguments.json) {
    base::Json json = to_json(found);
    json["findings"] = base::to_json(findings);
    print(base::dump(json, 2) + "\n");
    return done;
  }
  std::string text;
  for (const Observation& seen : found.all) text += to_text(seen, found.all.size() == 1);
  if (!found.unknown.empty()) text += "Of no known kind:\n";
  add_lines(text, {found.unknown.begin(), found.unknown.end()}, 20);
  print(text);
  print_findings(findings);
  return done;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Recognise an outside file and show what it holds",
          "closwright inspect ibnetdiscover.txt",
          {{.name = "PATH",
            .target = &Arguments::file,
            .help = "A command's output, a config, a sheet or another tool's input, or a folder of them",
            .required = true}},
          run_inspect};
}

}  // namespace closwright::cli
