#include "config/change/change.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "config/change/diff.hpp"
#include "config/change/order.hpp"
#include "config/drain.hpp"

namespace closwright::config {
namespace {

/// An intent with its files, in the order in which they were written.
struct State {
  State(const Intent& own, const std::vector<std::string>& targets) : intent(own) {
    std::vector<std::string> suited;
    std::ranges::copy_if(targets, std::back_inserter(suited), [&](const std::string& name) {
      return find_target(name) == nullptr || std::ranges::any_of(intent.fabrics, find_target(name)->suits);
    });
    if (suited.empty() && !targets.empty()) return;
    Configs configs = write_configs(intent, suited);
    findings = std::move(configs.findings);
    for (Written& written : configs.targets) {
      for (File& file : written.files) {
        index.emplace(path_of(*written.target, file), files.size());
        files.push_back({written.target, std::move(file)});
      }
    }
  }

  [[nodiscard]] const File* find(const Edit& other) const {
    const auto found = index.find(path_of(*other.target, other.file));
    return found == index.end() ? nullptr : &files[found->second].file;
  }

  const Intent& intent;
  std::vector<Edit> files;
  std::unordered_map<std::string, std::size_t> index;
  base::Findings findings;
};

/// Most messages hold counts, so the code tells. But one code stands for all that cannot be expressed.
base::Findings brought_by(const State& before, const State& after) {
  base::Findings brought;
  std::ranges::copy_if(after.findings, std::back_inserter(brought), [&](const base::Finding& now) {
    const auto is_same = [&](const base::Finding& old) {
      return old.code == now.code && old.severity == now.severity &&
             (now.code != "not-expressible" ||
              (old.message == now.message && old.where.size() >= now.where.size()));
    };
    return now.severity != base::Severity::note && std::ranges::none_of(before.findings, is_same);
  });
  return brought;
}

std::vector<Step> steps_between(const State& from, const State& to) {
  std::vector<Edit> edits;
  for (const Edit& now : to.files) {
    const File* old = from.find(now);
    if (old != nullptr && old->content == now.file.content) continue;
    std::optional<File> commands;
    if (old != nullptr && now.target->change != nullptr) commands = now.target->change(*old, now.file);
    Edit& edit = edits.emplace_back(Edit{now.target, commands.value_or(now.file)});
    edit.file.path = path_of(*now.target, edit.file);
    edit.file.device = now.file.device;
  }
  return order_edits(from.intent, to.intent, std::move(edits));
}

/// The servers that go from one tenant straight to another, by the plan's names.
std::unordered_set<std::string> handed_over(const Intent& from, const Intent& to) {
  std::unordered_map<std::string, const std::string*> owners;
  for (const Host& host : from.hosts) {
    if (host.member != none) owners.emplace(host.planned, &from.policy.members[host.member].spec->name);
  }
  std::unordered_set<std::string> names;
  for (const Host& host : to.hosts) {
    const auto old = owners.find(host.planned);
    if (host.member != none && old != owners.end() &&
        *old->second != to.policy.members[host.member].spec->name)
      names.insert(host.planned);
  }
  return names;
}

/// Switches do not change at one instant. So a server first leaves its old tenant on all of them, and only
/// then joins the new.
std::vector<Step> safe_steps(const State& from, const State& to, const std::vector<std::string>& targets) {
  const std::unordered_set<std::string> moving = handed_over(from.intent, to.intent);
  if (moving.empty()) return steps_between(from, to);
  description::Description description = *to.intent.description;
  description::Tenancy tenancy = *description.tenancy;
  const auto is_moving = [&](const std::string& name) { return moving.contains(name); };
  for (description::Tenant& tenant : tenancy.all) {
    std::erase_if(tenant.servers, is_moving);
    for (auto& group : tenant.groups) std::erase_if(group.second, is_moving);
  }
  description.tenancy = std::make_shared<const description::Tenancy>(std::move(tenancy));
  Intent intent = make_intent(description, *to.intent.cluster);
  copy_drains(to.intent, intent);
  const State between(intent, targets);
  std::vector<Step> steps = steps_between(from, between);
  steps.push_back({"These servers now belong to nobody. Wipe them for their next tenant"});
  for (const Host& host : to.intent.hosts) {
    if (is_moving(host.planned)) steps.back().devices.push_back(host.name);
  }
  std::ranges::move(steps_between(between, to), std::back_inserter(steps));
  return steps;
}

}  // namespace

Change compare(const Intent& from, const Intent& to, const std::vector<std::string>& targets) {
  using Kind = Difference::Kind;
  const State before(from, targets);
  const State after(to, targets);
  Change change{.steps = safe_steps(before, after, targets),
                .back = safe_steps(after, before, targets),
                .findings = find_moves(from, to),
                .brought = brought_by(before, after)};
  for (const Edit& now : after.files) {
    const File* old = before.find(now);
    const std::string path = path_of(*now.target, now.file);
    if (old == nullptr) {
      change.differences.push_back({Kind::added, path, now.file.device});
    } else if (old->content != now.file.content) {
      change.differences.push_back(
          {Kind::changed, path, now.file.device, unified_diff(path, old->content, now.file.content)});
    }
  }
  for (const Edit& old : before.files) {
    if (after.find(old) == nullptr)
      change.differences.push_back({Kind::removed, path_of(*old.target, old.file), old.file.device});
  }
  return change;
}

}  // namespace closwright::config
