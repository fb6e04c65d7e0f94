#include "plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "plan/checks.hpp"
#include "plan/graph_measures.hpp"

namespace closwright::plan {
namespace {

std::string part_name(const description::Switch& model) {
  return model.model.empty() ? fmt::format("switch-{}x{}", model.ports, base::exact(model.speed))
                             : model.model;
}

FabricPlan count_fabric(const description::Fabric& spec, const cluster::Fabric& fabric, const Reach& reach) {
  FabricPlan plan{.name = fabric.name,
                  .kind = fabric.design.kind,
                  .transport = std::string(name_of(spec.transport)),
                  .switch_model = part_name(spec.switch_model),
                  .endpoints = std::ssize(fabric.endpoints),
                  .max_endpoints = fabric.design.max_endpoints,
                  .switches = std::ssize(fabric.switches),
                  .links = std::ssize(fabric.links),
                  .diameter = reach.diameter,
                  .oversubscription = fabric.design.oversubscription};
  for (const cluster::Switch& box : fabric.switches) {
    const auto tier = static_cast<std::size_t>(box.tier);
    plan.switches_by_tier.resize(std::max(plan.switches_by_tier.size(), tier + 1));
    ++plan.switches_by_tier[tier];
  }
  plan.switch_links = std::ranges::count_if(fabric.links, [&](const cluster::Link& link) {
    return fabric.is_switch(link.a.node) && fabric.is_switch(link.b.node);
  });
  const std::optional<double>& known = fabric.design.bisection_gbps;
  plan.bisection_gbps = known ? *known : flow_between_halves_gbps(fabric);
  plan.bisection_method =
      known ? "half of what the NICs can send through the narrowest tier"
            : "an upper bound: the maximum flow from the first half of the NICs to the second";
  return plan;
}

void add_part(std::vector<Part>& bom, const std::string& item, std::int64_t count) {
  if (count == 0) return;
  auto part = std::ranges::find(bom, item, &Part::item);
  if (part == bom.end()) part = bom.insert(part, {item});
  part->count += count;
}

}  // namespace

Plan make_plan(const description::Description& description, const cluster::Cluster& cluster,
               base::Findings findings) {
  Plan plan{
      .gpus = cluster.gpu_count(), .servers = std::ssize(cluster.servers), .findings = std::move(findings)};
  for (const description::ServerGroup& group : description.servers) {
    add_part(plan.bom, group.model.empty() ? "server-" + group.name : group.model, group.count);
  }
  for (std::size_t i = 0; i < cluster.fabrics.size(); ++i) {
    const description::Fabric& spec = description.fabrics[i];
    const cluster::Fabric& fabric = cluster.fabrics[i];
    const Reach reach = measure_reach(fabric);
    const FabricPlan& counts = plan.fabrics.emplace_back(count_fabric(spec, fabric, reach));
    add_part(plan.bom, counts.switch_model, counts.switches);
    std::map<base::Rate, std::int64_t> links_by_speed;
    for (const cluster::Link& link : fabric.links) ++links_by_speed[link.speed];
    for (const auto& [speed, count] : links_by_speed) add_part(plan.bom, "link-" + base::exact(speed), count);

    check_reach(fabric, reach, plan.findings);
    check_buffers(description, spec, cluster, fabric, plan.findings);
    for (const std::string& assumption : fabric.design.assumptions) {
      plan.assumptions.push_back(cluster.fabrics.size() == 1 ? assumption : fabric.name + ": " + assumption);
    }
  }
  return plan;
}

}  // namespace closwright::plan
