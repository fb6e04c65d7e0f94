#include "description/tenant_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/random.hpp"
#include "base/text.hpp"

namespace closwright::description {
namespace {

constexpr int ids = Tenant::last_id - Tenant::first_id + 1;

const char* kind_of(const Tenant& member) { return member.service ? "service" : "tenant"; }

std::string title_of(const Tenant& member) {
  return fmt::format("{} {}", kind_of(member), base::quote(member.name));
}

void check_uses(const Tenancy& tenancy, const Value& root) {
  std::vector<std::string> services;
  for (const Tenant& member : tenancy.all) {
    if (member.service) services.push_back(member.name);
  }
  for (const Tenant& member : tenancy.all) {
    if (!member.service && std::ranges::count(services, member.name) > 0)
      fail_member(root, member, "", "a service has the same name", "Rename one of them.");
    for (const std::string& name : member.uses) {
      if (std::ranges::count(services, name) == 0) {
        fail_member(root, member, "uses", "there is no service " + base::quote(name),
                    services.empty() ? "Add it under 'services'." : base::suggest(name, services));
      }
      if (std::ranges::count(member.uses, name) > 1)
        fail_member(root, member, "uses", base::quote(name) + " stands twice", "Keep one.");
    }
  }
}

/// Written ids go first, then those that follow from a name, so that a clash moves one tenant alone.
void assign_ids(Tenancy& tenancy, const Value& root) {
  if (std::ssize(tenancy.all) > ids) {
    fail_member(root, tenancy.all[ids], "",
                fmt::format("there are ids for {} tenants and services", base::grouped(ids)),
                "Join some of them.");
  }
  std::vector<const Tenant*> holders(Tenant::last_id + 1);
  const auto holder = [&](int id) -> const Tenant*& { return holders[static_cast<std::size_t>(id)]; };
  for (const Tenant& member : tenancy.all) {
    if (member.id == 0) continue;
    if (holder(member.id) != nullptr)
      fail_member(root, member, "id", title_of(*holder(member.id)) + " has the same", "Give each its own.");
    holder(member.id) = &member;
  }
  for (Tenant& member : tenancy.all) {
    if (member.id != 0 || holder(id_from_name(member.name)) != nullptr) continue;
    member.id = id_from_name(member.name);
    holder(member.id) = &member;
  }
  std::vector<std::string> moved;
  std::vector<std::string> remedies;
  for (Tenant& member : tenancy.all) {
    if (member.id != 0) continue;
    member.id = id_from_name(member.name);
    while (holder(member.id) != nullptr) member.id = next_id(member.id);
    holder(member.id) = &member;
    moved.push_back(member.name);
    remedies.push_back(fmt::format("'id: {}' for {}", member.id, member.name));
  }
  if (moved.empty()) return;
  root.reading.findings.push_back(
      {"tenant-id", base::Severity::warning,
       fmt::format("The id that follows from the name is taken for {}. The next free one stands in, and may "
                   "change when another tenant comes or goes.",
                   base::join(moved, "and", 5)),
       moved, fmt::format("Write down {}.", base::join(remedies, "and", 5))});
}

}  // namespace

void fail_member(const Value& root, const Tenant& member, std::string_view key, const std::string& cause,
                 const std::string& remedy) {
  const Value section = root.child(*root.node.find(member.service ? "services" : "tenants"));
  section.child(*section.node.find(member.name)).fail_at(key, cause, remedy);
}

std::string checked_tenant_name(const std::string& name) {
  constexpr std::size_t longest = 63;
  const auto alphanumeric = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  const auto plain = [&](char c) { return alphanumeric(c) || c == '.' || c == '-' || c == '_'; };
  if (name.empty() || name.size() > longest || !alphanumeric(name.front()) ||
      !std::ranges::all_of(name, plain)) {
    throw base::ValueError(
        base::quote(name) + " cannot stand in a device's config",
        fmt::format(
            "Use up to {} letters, digits, dots, dashes and underscores, with a letter or digit first.",
            longest));
  }
  return name;
}

int id_from_name(std::string_view name) {
  return Tenant::first_id + static_cast<int>(base::Random(0, name).below(ids));
}

void settle_tenancy(Tenancy& tenancy, const Value& root) {
  check_uses(tenancy, root);
  assign_ids(tenancy, root);
}

}  // namespace closwright::description
