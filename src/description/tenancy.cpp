#include "description/tenancy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "description/configuration.hpp"
#include "description/declarations.hpp"
#include "description/tenant_rules.hpp"

namespace closwright::description {
namespace {

Type<std::string> plain_word() {
  return {[](const Value& value) { return types::parsed(value, "a name", checked_tenant_name); },
          types::name().shape};
}

PortRange parse_ports(const std::string& written) {
  const std::string text = base::lower(base::trim(written));
  if (text == "any") return {};
  if (text == "icmp") return {IpProtocol::icmp};
  if (text == "rdma") return {IpProtocol::udp, roce_udp_port, roce_udp_port};
  const auto halves = base::split(text, '/');
  const auto ends = base::split(halves.size() == 2 ? halves.back() : "0-65535", '-');
  if (halves.empty() || halves.size() > 2 || (halves.front() != "tcp" && halves.front() != "udp") ||
      ends.empty() || ends.size() > 2) {
    throw base::ValueError(base::quote(written) + " names no ports",
                           "Write tcp/22, udp/53, tcp/8000-8100, tcp, udp, icmp, rdma or any.");
  }
  const auto port = [](std::string_view number) {
    return static_cast<std::uint16_t>(base::parse_integer(std::string(number), 0, 65535));
  };
  const PortRange range{halves.front() == "tcp" ? IpProtocol::tcp : IpProtocol::udp, port(ends.front()),
                        port(ends.back())};
  if (range.first > range.last)
    throw base::ValueError(base::quote(written) + " runs backwards", "Put the lower port first.");
  return range;
}

Type<Allowance> allowance_type() {
  const Type<PortRange> ports{
      [](const Value& value) { return types::parsed(value, "ports, such as tcp/22", parse_ports); },
      {Shape::Kind::text, "ports"}};
  return Record<Allowance>()
      .key("from", &Allowance::from, types::name(), required(), "The group that opens connections.")
      .key("to", &Allowance::to, types::name(), required(), "The group that answers them.")
      .key("ports", &Allowance::ports, types::list(ports), preset("[any]"),
           "Each is `tcp/22`, `udp/8000-8100`, `tcp`, `udp`, `icmp`, `rdma` (`udp/4791`) or `any`.")
      .then([](Allowance& allowance, const Value& value) {
        if (allowance.ports.empty())
          value.fail_at("ports", "the list is empty", "Name ports, or remove the key to allow all.");
        if (allowance.from == allowance.to)
          value.fail_at("to", "the servers of one group always reach each other", "Remove this rule.");
      })
      .type();
}

void check_groups(const Tenant& tenant, const Value& value) {
  const std::unordered_set<std::string_view> own(tenant.servers.begin(), tenant.servers.end());
  std::unordered_map<std::string_view, std::string_view> group_of;
  for (const auto& [group, servers] : tenant.groups) {
    const Value groups = value.child(*value.node.find("groups"));
    for (const std::string& server : servers) {
      if (!own.contains(server))
        groups.fail_at(group, base::quote(server) + " is not one of the tenant's servers",
                       "Add it to the tenant's 'servers', or take it out of the group.");
      if (const auto [first, fresh] = group_of.emplace(server, group); !fresh)
        groups.fail_at(
            group, fmt::format("{} is already in group {}", base::quote(server), base::quote(first->second)),
            "A server can be in one group.");
    }
  }
}

void check_allowances(const Tenant& tenant, const Value& value) {
  std::vector<std::string> known;
  known.reserve(tenant.groups.size());
  for (const auto& group : tenant.groups) known.push_back(group.first);
  for (std::size_t i = 0; i < tenant.allow.size(); ++i) {
    const Value rules = value.child(*value.node.find("allow"));
    for (const auto& [key, name] : {std::pair{"from", tenant.allow[i].from}, {"to", tenant.allow[i].to}}) {
      if (std::ranges::count(known, name) > 0) continue;
      rules.child(rules.node.children[i], i)
          .fail_at(key, "the tenant has no group " + base::quote(name),
                   known.empty() ? "Name its groups under 'groups'." : base::suggest(name, known));
    }
  }
}

void check_member(Tenant& tenant, const Value& value) {
  if (tenant.servers.empty()) value.fail_at("servers", "the list is empty", "Name at least one server.");
  std::unordered_set<std::string_view> seen;
  for (const std::string& server : tenant.servers) {
    if (!seen.insert(server).second)
      value.fail_at("servers", base::quote(server) + " stands twice", "Keep one.");
  }
  if (tenant.priority && !is_data_priority(*tenant.priority)) {
    value.fail_at("priority", "0 is for lossy traffic, 6 for congestion notifications and 7 for control",
                  "Choose one from 1 to 5.");
  }
  if (tenant.floor && !tenant.priority) {
    value.fail_at("floor", "a floor needs a traffic class of its own",
                  "Add 'priority: 1', 2, 4 or 5, one that no other tenant has.");
  }
  if (const double hundredths = tenant.floor.value_or(0) * 100;
      std::abs(hundredths - std::round(hundredths)) > 1e-6)
    value.fail_at("floor", "switches take whole hundredths of a link", "Round it to two decimals.");
  check_groups(tenant, value);
  check_allowances(tenant, value);
}

Type<std::vector<Tenant>> members_type(bool service) {
  Record<Tenant> record;
  record.key("servers", &Tenant::servers, types::hostlist(), required(), "The servers that are its alone.")
      .key("id", &Tenant::id, types::integer(Tenant::first_id, Tenant::last_id), derived("from its name"),
           "Its PKey, VNI, VRF and filters follow from this number.");
  if (!service) {
    record.key("uses", &Tenant::uses, types::list(types::name()), derived(), "The services that it reaches.")
        .key("groups", &Tenant::groups, types::map("NAME", plain_word(), types::hostlist()), derived(),
             "Parts of it. Its servers then reach each other only inside a group, or as `allow` says.")
        .key("allow", &Tenant::allow, types::list(allowance_type()), derived(),
             "What may pass between its groups.");
  }
  record
      .key("subnet", &Tenant::subnet, network_type(), derived("its servers' addresses in the fabric's pool"),
           "Addresses of its own choice, where tenants are kept apart by VRFs.")
      .key("priority", &Tenant::priority, types::integer(0, 7), derived("each job's"),
           "The traffic class of its jobs, from 1 to 5. On InfiniBand, its service level.")
      .key("floor", &Tenant::floor, types::number(0.01, 0.99), derived(),
           "The share of each busy link that its class is sure of, in whole hundredths.")
      .key("cap", &Tenant::cap, types::rate(), derived(), "The most that each of its NICs sends.")
      .then(check_member);
  const auto entries = types::map("NAME", plain_word(), record.type());
  return {[read = entries.read, service](const Value& value) {
            std::vector<Tenant> members;
            if (value.node.kind == Node::Kind::empty) return members;
            for (auto& [name, member] : read(value)) {
              member.name = name;
              member.service = service;
              members.push_back(std::move(member));
            }
            return members;
          },
          entries.shape};
}

Type<std::shared_ptr<const Tenancy>> section_type(bool service) {
  const auto members = members_type(service);
  return types::boxed(Type<Tenancy>{
      [read = members.read](const Value& value) { return Tenancy{read(value)}; }, members.shape});
}

void link_tenancy(Description& description, const Value& root) {
  Tenancy tenancy = description.tenancy ? *description.tenancy : Tenancy{};
  if (const Node* services = root.node.find("services"); services != nullptr) {
    for (Tenant& service : members_type(true).read(root.child(*services)))
      tenancy.all.push_back(std::move(service));
  }
  settle_tenancy(tenancy, root);
  description.tenancy = tenancy.all.empty() ? nullptr : std::make_shared<const Tenancy>(std::move(tenancy));
  settle_classes(description, root);
}

}  // namespace

void declare_tenancy(Record<Description>& record) {
  record
      .key("tenants", &Description::tenancy, section_type(false), derived(),
           "Those who rent servers, and must not reach each other.")
      .remark("services", members_type(true), derived(), "Servers that several tenants may use.")
      .then(link_tenancy);
}

}  // namespace closwright::description
