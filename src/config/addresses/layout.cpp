#include "config/addresses/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "config/steps.hpp"

namespace closwright::config {
namespace {

/// Private addresses (RFC 1918, clear of Docker's 172.17), shared ones (RFC 6598), and private AS numbers
/// (RFC 6996).
FabricPools pools_of(const Fabric& fabric, std::uint32_t index) {
  constexpr std::uint32_t fabrics_with_defaults = 4;
  constexpr std::uint32_t asns = 100'000;
  const description::Pools& given = fabric.settings->pools;
  if (index >= fabrics_with_defaults && !(given.hosts && given.links && given.loopbacks)) {
    throw base::InputError(
        given.where,
        fmt::format("fabric {} has no pools, and only the first four fabrics have defaults", fabric.name),
        fmt::format("Set hosts, links and loopbacks in config.fabrics.{}.pools.", fabric.name));
  }
  const std::uint32_t first_asn = 4'200'000'000 + (index * asns);
  return {given.hosts.value_or(Prefix{0x0a000000 + (index << 22U), 10}),
          given.links.value_or(Prefix{0x64400000 + (index << 20U), 12}),
          given.loopbacks.value_or(Prefix{0xac180000 + (index << 16U), 16}),
          given.asns.value_or(description::AsRange{first_asn, first_asn + asns - 1})};
}

struct Claim {
  std::string key;
  Prefix network;
};

void claim(std::vector<Claim>& claims, const Fabric& fabric, const char* name, Prefix network) {
  const Pool pool = pool_of(fabric, name, network, 1);
  for (const Claim& other : claims) {
    if (!other.network.overlaps(network)) continue;
    throw base::InputError(
        pool.where,
        fmt::format("{} ({}) overlaps {} ({})", pool.key, dotted(network), other.key, dotted(other.network)),
        "Set one of the two to another network.");
  }
  claims.push_back({pool.key, network});
}

/// A server would send its management traffic into the fabric.
void check_management(const Intent& intent, const std::vector<Claim>& claims) {
  const auto check = [&](const Identity& device) {
    for (const Claim& own : claims) {
      if (!device.management || !own.network.overlaps(device.management->network())) continue;
      throw base::InputError(intent.description->configuration->where,
                             fmt::format("the management address of {}, {}, overlaps {} ({})", device.name,
                                         dotted(*device.management), own.key, dotted(own.network)),
                             "Set that pool to a network that is not in use.");
    }
  };
  std::ranges::for_each(intent.hosts, check);
  for (const Fabric& fabric : intent.fabrics) std::ranges::for_each(fabric.switches, check);
}

/// The same for the subnets that tenants choose, to which their own servers and their partners' have routes.
void check_tenant_subnets(const Intent& intent) {
  if (std::ranges::none_of(intent.fabrics, &Fabric::overlay)) return;
  for (const Host& host : intent.hosts) {
    if (!host.management || host.member == none) continue;
    const Prefix management = *host.management;
    const auto check = [&](tenancy::MemberId member) {
      const description::Tenant& tenant = *intent.policy.members[member].spec;
      if (!tenant.subnet || !tenant.subnet->overlaps(management.network())) return;
      throw base::InputError(tenant.where,
                             fmt::format("the management address of {}, {}, overlaps the subnet of {} ({})",
                                         host.name, dotted(management), tenant.name, dotted(*tenant.subnet)),
                             "Choose another 'subnet': that server has routes to both.");
    };
    check(host.member);
    std::ranges::for_each(intent.policy.members[host.member].partners, check);
  }
}

}  // namespace

Slots::Slots(const Fabric& fabric) {
  int ports = 1;
  for (const Switch& box : fabric.switches) {
    if (fabric.graph->switch_at(box.node).role == cluster::Role::usual)
      ports = std::max(ports, box.model->ports);
    for (const SwitchPort& port : box.ports) {
      split_ = std::max(split_, static_cast<std::uint64_t>(port.split));
      if (box.tier == 0) ports = std::max(ports, port.number);
    }
  }
  per_switch_ = std::bit_ceil(static_cast<std::uint64_t>(ports) * split_);
}

Pool pool_of(const Fabric& fabric, const char* name, Prefix network, std::uint64_t block) {
  return {fmt::format("config.fabrics.{}.pools.{}", fabric.name, name), fabric.settings->pools.where,
          network.address, network.size() / block, block};
}

void add_addresses(Intent& intent) {
  Ledger ledger(intent);
  std::vector<Claim> claims;
  for (std::uint32_t index = 0; index < intent.fabrics.size(); ++index) {
    Fabric& fabric = intent.fabrics[index];
    if (fabric.infiniband) continue;
    const FabricPools pools = pools_of(fabric, index);
    claim(claims, fabric, "hosts", pools.hosts);
    claim(claims, fabric, "links", pools.links);
    claim(claims, fabric, "loopbacks", pools.loopbacks);
    fabric.host_pool = pools.hosts;
    fabric.loopback_pool = pools.loopbacks;
    const bool crowded = fabric.routed && address_switches(fabric, pools, ledger);
    if ((!address_hosts(intent, index, ledger) && !crowded) || intent.description->configuration->addresses)
      continue;
    intent.findings.push_back({"crowded-pool",
                               base::Severity::warning,
                               fmt::format("A pool of fabric {} is too small for each device to have the "
                                           "address of its place. Addresses may move as the cluster grows.",
                                           fabric.name),
                               {fabric.name},
                               "Keep addresses.csv and name it in config.addresses, or set larger pools."});
  }
  check_management(intent, claims);
  check_tenant_subnets(intent);
  ledger.report_unused(intent.findings);
}

}  // namespace closwright::config
