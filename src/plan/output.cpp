#include "plan/output.hpp"

#include <fmt/core.h>

#include "base/csv_writer.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace closwright::plan {

base::Json to_json(const Plan& plan) {
  base::Json json{{"format", description::format_version}, {"gpus", plan.gpus}, {"servers", plan.servers}};
  for (const FabricPlan& fabric : plan.fabrics) {
    json["fabrics"][fabric.name] = {{"kind", fabric.kind},
                                    {"transport", fabric.transport},
                                    {"switch_model", fabric.switch_model},
                                    {"endpoints", fabric.endpoints},
                                    {"max_endpoints", base::or_null(fabric.max_endpoints)},
                                    {"switches", fabric.switches},
                                    {"switches_by_tier", fabric.switches_by_tier},
                                    {"links", fabric.links},
                                    {"switch_links", fabric.switch_links},
                                    {"diameter", fabric.diameter},
                                    {"bisection_gbps", fabric.bisection_gbps},
                                    {"bisection_method", fabric.bisection_method},
                                    {"oversubscription", base::or_null(fabric.oversubscription)}};
  }
  for (const Part& part : plan.bom) {
    json["bom"].push_back({{"item", part.item}, {"count", part.count}, {"unit_price", nullptr}});
  }
  json["assumptions"] = plan.assumptions;
  json["findings"] = base::to_json(plan.findings);
  return json;
}

std::string summary(const Plan& plan) {
  std::string text =
      fmt::format("{} in {}\n", base::counted(plan.gpus, "GPU"), base::counted(plan.servers, "server"));
  for (const FabricPlan& fabric : plan.fabrics) {
    std::string tiers;
    for (const std::int64_t count : fabric.switches_by_tier)
      tiers += (tiers.empty() ? "" : " + ") + base::grouped(count);
    text += fmt::format("Fabric {}: {}, {}, {}\n", fabric.name, fabric.kind, fabric.transport,
                        base::counted(std::ssize(fabric.switches_by_tier), "tier"));
    text += fmt::format("  switches   {} x {}{}\n", base::grouped(fabric.switches), fabric.switch_model,
                        fabric.switches_by_tier.size() > 1 ? " (" + tiers + ")" : "");
    text += fmt::format("  NICs       {}{}\n", base::grouped(fabric.endpoints),
                        fabric.max_endpoints ? " of at most " + base::grouped(*fabric.max_endpoints) : "");
    text += fmt::format("  links      {}, {} of them between switches\n", base::grouped(fabric.links),
                        base::grouped(fabric.switch_links));
    text += fmt::format("  bisection  {:.4g} Tb/s{}\n", fabric.bisection_gbps / 1000,
                        fabric.oversubscription
                            ? fmt::format(", oversubscribed {:.3g}:1", *fabric.oversubscription)
                            : " at most");
  }
  return text;
}

std::string cables_csv(const cluster::Cluster& cluster) {
  base::CsvWriter csv;
  csv.row({"a_device", "a_port", "b_device", "b_port", "speed", "length", "delay", "loss", "fabric"});
  for (const cluster::Fabric& fabric : cluster.fabrics) {
    for (const cluster::Link& link : fabric.links) {
      const bool follows_length = link.length && cluster::delay_of(*link.length) == link.delay;
      csv.row({cluster.name_of(link.a.node, fabric), fabric.port_labels[link.a.label],
               cluster.name_of(link.b.node, fabric), fabric.port_labels[link.b.label],
               base::exact(link.speed), link.length ? fmt::format("{}m", link.length->metres) : "",
               follows_length ? "" : base::exact(link.delay),
               link.loss > 0 ? fmt::format("{}", link.loss) : "", fabric.name});
    }
  }
  return std::move(csv).finish();
}

std::string bom_csv(const Plan& plan) {
  base::CsvWriter csv;
  csv.row({"item", "count"});
  for (const Part& part : plan.bom) csv.row({part.item, std::to_string(part.count)});
  return std::move(csv).finish();
}

}  // namespace closwright::plan
