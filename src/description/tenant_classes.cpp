#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "description/tenant_rules.hpp"

namespace closwright::description {
namespace {

constexpr int whole_link = 100;

/// The tenants that have a floor, by their priority.
using Floors = std::map<int, const Tenant*>;

int weight_of(const Tenant& member) {
  return static_cast<int>(std::lround(member.floor.value_or(0) * whole_link));
}

Value value_of(const Job& job, const Value& jobs) { return jobs.child(*jobs.node.find(job.name)); }

void link_job(Job& job, const Tenancy& tenancy, const Value& value) {
  const auto owner = std::ranges::find(tenancy.all, *job.tenant, &Tenant::name);
  if (owner == tenancy.all.end()) {
    std::vector<std::string> known(tenancy.all.size());
    std::ranges::transform(tenancy.all, known.begin(), &Tenant::name);
    value.fail_at("tenant", "there is no tenant " + base::quote(*job.tenant),
                  known.empty() ? "Add it under 'tenants'." : base::suggest(*job.tenant, known));
  }
  if (!owner->priority) return;
  if (!value.has("priority")) job.priority = *owner->priority;
  if (priorities_of(job) == std::set{*owner->priority}) return;
  value.fail_at("priority",
                fmt::format("tenant {} sends in priority {}", base::quote(owner->name), *owner->priority),
                "Remove 'priority' from the job and its flows.");
}

void link_jobs(const Tenancy& tenancy, Description& description, const Value& root) {
  for (Job& job : description.jobs) {
    const Value jobs = root.child(*root.node.find("jobs"));
    if (const std::string* of = job.shares())
      job.tenant = std::ranges::find(description.jobs, *of, &Job::name)->tenant;
    if (job.tenant) link_job(job, tenancy, value_of(job, jobs));
  }
}

Floors find_floors(const Tenancy& tenancy, const Description& description, const Value& root) {
  Floors floors;
  for (const Tenant& member : tenancy.all) {
    if (member.floor) floors.emplace(member.priority.value_or(0), &member);
  }
  const auto taken = [&](int priority) {
    return fmt::format("priority {} is the class of the floor of {}", priority,
                       base::quote(floors.at(priority)->name));
  };
  const char* remedy =
      "Choose another 'priority'. Four classes, 1, 2, 4 and 5, are there for floors, and 3 for all others.";
  for (const Tenant& member : tenancy.all) {
    const int priority = member.priority.value_or(roce_priority);
    if (floors.contains(priority) && floors.at(priority) != &member)
      fail_member(root, member, "priority", taken(priority), remedy);
  }
  for (const Job& job : description.jobs) {
    for (const int priority : priorities_of(job)) {
      if (!floors.contains(priority) || job.tenant == floors.at(priority)->name) continue;
      const Value jobs = root.child(*root.node.find("jobs"));
      value_of(job, jobs).fail_at("priority", taken(priority),
                                  "Choose another 'priority', or set the job's 'tenant'.");
    }
  }
  return floors;
}

/// All that may send on a fabric. A switch always has a class 0.
std::set<int> all_priorities(const Fabric& fabric, const Description& description) {
  std::set<int> all = priorities_of_tenants(description);
  all.insert(0);
  for (const Job& job : description.jobs) all.merge(priorities_of(job));
  for (const auto& entry : fabric.classes) all.insert(entry.first);
  if (fabric.pfc.priorities) all.insert(fabric.pfc.priorities->begin(), fabric.pfc.priorities->end());
  return all;
}

/// Weights become hundredths of a link. What the floors leave goes to the other classes by their weights, and
/// each has one at least, which is all that class 0 gets while nothing names it.
void lower_floors(const Floors& floors, Fabric& fabric, const Description& description, const Value& root) {
  int left = whole_link;
  std::map<int, TrafficClass> classes(fabric.classes.begin(), fabric.classes.end());
  for (const auto& [priority, member] : floors) {
    if (classes.contains(priority)) {
      fail_member(root, *member, "floor",
                  fmt::format("the 'classes' of fabric {} set priority {} too", fabric.name, priority),
                  "Remove that entry: the floor gives the class its weight.");
    }
    left -= weight_of(*member);
  }
  const bool zero_is_named = classes.contains(0) || std::ranges::any_of(description.jobs, [](const Job& job) {
                               return priorities_of(job).contains(0);
                             });
  std::map<int, int> claims;
  int claimed = 0;
  for (const int priority : all_priorities(fabric, description)) {
    if (floors.contains(priority) || fabric.class_of(priority).strict) continue;
    claimed += claims[priority] = priority == 0 && !zero_is_named ? 0 : fabric.class_of(priority).weight;
  }
  if (left < std::ssize(claims)) {
    const Tenant* last = std::ranges::max_element(floors, {}, &Floors::value_type::second)->second;
    fail_member(root, *last, "floor",
                fmt::format("the floors add up to {}% of a link, and {} of fabric {} must keep 1% each",
                            whole_link - left, base::counted(std::ssize(claims), "other queue"), fabric.name),
                fmt::format("Lower them to {}% in all.", whole_link - std::ssize(claims)));
  }
  left -= static_cast<int>(claims.size());
  for (const auto& [priority, claim] : claims) {
    const int more = claim == claimed ? left : left * claim / claimed;
    classes[priority].weight = 1 + more;
    left -= more;
    claimed -= claim;
  }
  for (const auto& [priority, member] : floors) classes[priority].weight = weight_of(*member);
  fabric.classes.assign(classes.begin(), classes.end());
}

void doubt_classes(const Floors& floors, const Fabric& fabric, const Description& description,
                   base::Findings& findings) {
  std::set<int> sending = priorities_of_tenants(description);
  for (const Job& job : description.jobs) sending.merge(priorities_of(job));
  for (const int priority : sending) {
    if (floors.empty() || !fabric.class_of(priority).strict) continue;
    findings.push_back({"tenant-floor",
                        base::Severity::warning,
                        fmt::format("On {}, priority {} is strict, so floors are shares of what it leaves.",
                                    fabric.name, priority),
                        {fabric.name},
                        "Give that class a weight."});
  }
  if (!fabric.pfc.enabled || !fabric.pfc.priorities) return;
  std::vector<std::string> lossy;
  for (const Tenant& member : members_of(description)) {
    if (member.priority && std::ranges::count(*fabric.pfc.priorities, *member.priority) == 0)
      lossy.push_back(member.name);
  }
  if (lossy.empty()) return;
  findings.push_back(
      {"tenant-lossy", base::Severity::warning,
       fmt::format("On {}, 'pfc.priorities' leaves out the priority of {}, whose packets may be dropped.",
                   fabric.name, base::join(lossy, "and", 6)),
       lossy, "Add it to the list, or remove the list."});
}

}  // namespace

std::set<int> priorities_of(const Job& job) {
  const auto* flows = std::get_if<Flows>(&job.work);
  if (flows == nullptr || flows->list.empty()) return {job.priority};
  std::set<int> used;
  for (const Flow& flow : flows->list) used.insert(flow.priority.value_or(job.priority));
  return used;
}

std::set<int> priorities_of_tenants(const Description& description) {
  std::set<int> priorities;
  for (const Tenant& member : members_of(description))
    priorities.insert(member.priority.value_or(roce_priority));
  return priorities;
}

void settle_classes(Description& description, const Value& root) {
  const Tenancy none;
  const Tenancy& tenancy = description.tenancy ? *description.tenancy : none;
  link_jobs(tenancy, description, root);
  if (tenancy.all.empty()) return;
  const Floors floors = find_floors(tenancy, description, root);
  for (Fabric& fabric : description.fabrics) {
    if (!floors.empty()) lower_floors(floors, fabric, description, root);
    doubt_classes(floors, fabric, description, root.reading.findings);
  }
}

}  // namespace closwright::description
