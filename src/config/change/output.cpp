#include "config/change/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/folder.hpp"

namespace closwright::config {
namespace {

using Kind = Difference::Kind;

std::string folder_of(std::string_view way, std::size_t step) {
  return fmt::format("change/{}/{:02}", way, step + 1);
}

void add_steps(std::vector<File>& files, std::string& text, const std::vector<Step>& steps,
               std::string_view way) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    text += fmt::format("\n{}. {}.\n", i + 1, step.title);
    if (!step.devices.empty()) text += fmt::format("   {}\n", base::fold_hostlist(step.devices));
    const Target* previous = nullptr;
    for (const Edit& edit : step.edits) {
      files.push_back(edit.file);
      files.back().path = fmt::format("{}/{}", folder_of(way, i), edit.file.path);
      if (std::exchange(previous, edit.target) != edit.target)
        text += fmt::format("   {}/{}: {}\n", folder_of(way, i), edit.target->name, edit.target->apply);
    }
  }
}

base::Json to_json(const std::vector<Step>& steps, std::string_view way) {
  base::Json list = base::Json::array();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::vector<std::string> paths;
    paths.reserve(steps[i].edits.size());
    for (const Edit& edit : steps[i].edits)
      paths.push_back(fmt::format("{}/{}", folder_of(way, i), edit.file.path));
    list.push_back({{"title", steps[i].title}, {"devices", steps[i].devices}, {"files", paths}});
  }
  return list;
}

}  // namespace

std::vector<File> files_of(const Change& change) {
  std::vector<File> files;
  std::string text =
      "Take the steps in their order, and wait for each to settle. closwright applies nothing itself.\n";
  add_steps(files, text, change.steps, "apply");
  text +=
      "\nThe way back, once all steps have been taken. After only some, use it for the devices that were "
      "changed.\n";
  add_steps(files, text, change.back, "back");
  std::string removed;
  for (const Difference& difference : change.differences) {
    if (difference.kind == Kind::changed)
      files.push_back(
          {fmt::format("change/diff/{}.diff", difference.path), difference.device, difference.diff});
    if (difference.kind == Kind::removed) removed += fmt::format("   {}\n", difference.path);
  }
  if (!removed.empty())
    text += "\nThese files are no longer written. Take them off the devices that stay:\n" + removed;
  files.push_back({"change/steps.txt", "", change.differences.empty() ? "No config changes.\n" : text});
  return files;
}

void keep_earlier_change(const std::filesystem::path& folder, const std::vector<File>& files) {
  std::error_code ignored;
  if (!std::filesystem::exists(folder / "change" / "steps.txt", ignored)) return;
  if (std::ranges::all_of(files, [&](const File& file) { return is_saved(folder, file); })) return;
  throw base::InputError({(folder / "change").string()},
                         "it holds an earlier change, with its way back, and is left as it is",
                         "Choose another folder with --out, or move that one away.");
}

std::string summary(const Change& change) {
  if (change.differences.empty()) return "No config changes.\n";
  std::set<std::string> devices;
  for (const Difference& difference : change.differences) {
    if (!difference.device.empty()) devices.insert(difference.device);
  }
  std::string text = fmt::format(
      "The change touches {} and {}, in {}:\n", base::counted(std::ssize(change.differences), "file"),
      base::counted(std::ssize(devices), "device"), base::counted(std::ssize(change.steps), "step"));
  for (std::size_t i = 0; i < change.steps.size(); ++i) {
    const Step& step = change.steps[i];
    text += fmt::format("  {:2}. {}{}{}\n", i + 1, step.title, step.devices.empty() ? "" : ": ",
                        base::join(step.devices, "and", 2));
  }
  return text;
}

std::string summary(const Capacity& capacity) {
  std::string text = fmt::format("Fabric {} has {} drained.", capacity.fabric,
                                 base::counted(capacity.drained_links, "link"));
  if (capacity.switch_links_gbps > 0)
    text += fmt::format(" {:.1f}% of the capacity between its switches is left.",
                        100 * capacity.left_gbps / capacity.switch_links_gbps);
  if (!capacity.tightest.empty())
    text += fmt::format("\nThe tightest is {}, with {:.1f}% of its uplinks.", capacity.tightest,
                        100 * capacity.tightest_share);
  return text + '\n';
}

base::Json to_json(const Change& change) {
  constexpr std::array kinds{"added", "removed", "changed"};
  base::Json files = base::Json::array();
  for (const Difference& difference : change.differences) {
    files.push_back({{"path", difference.path},
                     {"device", difference.device.empty() ? base::Json() : base::Json(difference.device)},
                     {"kind", kinds.at(static_cast<std::size_t>(difference.kind))}});
  }
  return {
      {"files", files}, {"steps", to_json(change.steps, "apply")}, {"back", to_json(change.back, "back")}};
}

base::Json to_json(const Capacity& capacity) {
  return {{"links", capacity.drained_links},
          {"switch_links_gbps", capacity.switch_links_gbps},
          {"left_gbps", capacity.left_gbps},
          {"tightest_switch", capacity.tightest.empty() ? base::Json() : base::Json(capacity.tightest)},
          {"tightest_share", capacity.tightest_share},
          {"servers", capacity.servers},
          {"split", capacity.split}};
}

}  // namespace closwright::config
