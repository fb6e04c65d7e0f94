#include "tenancy/numbers.hpp"

#include <limits>
#include <set>

#include "base/text.hpp"
#include "description/tenant_rules.hpp"

namespace closwright::tenancy {

using description::Tenant;

int choose_id(std::string_view name, const description::Description& description,
              const std::vector<int>& freed) {
  constexpr int ids = Tenant::last_id - Tenant::first_id + 1;
  constexpr int taken = std::numeric_limits<int>::max();
  std::vector<int> last_held(Tenant::last_id + 1);
  int moment = 0;
  for (const int id : freed) last_held.at(static_cast<std::size_t>(id)) = ++moment;
  for (const Tenant& member : members_of(description)) last_held[static_cast<std::size_t>(member.id)] = taken;
  const auto held = [&](int id) { return last_held[static_cast<std::size_t>(id)]; };
  int best = description::id_from_name(name);
  for (int id = best, step = 0; step < ids; id = description::next_id(id), ++step) {
    if (held(id) < held(best)) best = id;
  }
  if (held(best) == taken)
    throw base::ValueError("all " + base::counted(ids, "id") + " are taken", "Remove a tenant first.");
  return best;
}

std::vector<int> free_priorities(const description::Description& description) {
  std::set<int> taken;
  for (const Tenant& member : members_of(description)) taken.insert(member.priority.value_or(0));
  for (const description::Job& job : description.jobs) taken.merge(priorities_of(job));
  for (const description::Fabric& fabric : description.fabrics) {
    for (const auto& entry : fabric.classes) taken.insert(entry.first);
  }
  std::vector<int> free{4, 5, 2, 1};  // Switches most often come with 3 and 4 lossless.
  std::erase_if(free, [&](int priority) { return taken.contains(priority); });
  return free;
}

}  // namespace closwright::tenancy
