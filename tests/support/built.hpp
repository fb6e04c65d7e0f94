#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "description/description.hpp"
#include "topology/build.hpp"

namespace closwright::testing {

/// A description with its cluster.
struct Built {
  explicit Built(const std::string& yaml, const std::vector<std::string>& overrides = {},
                 const std::filesystem::path& path = "c.yaml")
      : description(description::parse(yaml, path, overrides)),
        findings(description.findings),
        cluster(topology::build_cluster(description, findings)) {}

  [[nodiscard]] const cluster::Fabric& fabric() const { return cluster.fabrics.front(); }

  description::Description description;
  base::Findings findings;
  cluster::Cluster cluster;
};

/// `count` servers of one 100G NIC, on a fabric `net` of 100G switches with `ports` ports.
inline std::string plain_fabric(int count, int ports, const std::string& topology = "fat-tree") {
  return "servers: {h: {count: " + std::to_string(count) +
         ", nic_speed: 100G}}\nfabrics: {net: {switch: {ports: " + std::to_string(ports) +
         ", speed: 100G}, topology: " + topology + "}}\n";
}

inline constexpr const char* cable_header = "a_device,a_port,b_device,b_port,speed\n";

}  // namespace closwright::testing
