#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "cluster/cluster.hpp"
#include "description/description.hpp"

namespace closwright::plan {

struct FabricPlan {
  std::string name;
  std::string kind;
  std::string transport;
  std::string switch_model;
  std::int64_t endpoints = 0;
  std::optional<std::int64_t> max_endpoints;
  std::int64_t switches = 0;
  std::vector<std::int64_t> switches_by_tier;
  std::int64_t links = 0;
  std::int64_t switch_links = 0;
  int diameter = 0;
  double bisection_gbps = 0;
  std::string bisection_method;
  std::optional<double> oversubscription;
};

struct Part {
  std::string item;
  std::int64_t count = 0;
};

/// What a cluster needs. docs/results.md says what each member means.
struct Plan {
  std::int64_t gpus = 0;
  std::int64_t servers = 0;
  std::vector<FabricPlan> fabrics;
  std::vector<Part> bom;
  base::Findings findings;
  std::vector<std::string> assumptions;
};

/// `findings` are those of reading the description and building the cluster; the plan adds its own.
Plan make_plan(const description::Description& description, const cluster::Cluster& cluster,
               base::Findings findings);

}  // namespace closwright::plan
