#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/figures.hpp"

namespace closwright::report {
namespace {

using base::Json;
using cluster::NodeId;

constexpr std::size_t most_boxes = 64;
constexpr std::size_t most_edges = 4000;

using Spot = std::pair<std::size_t, std::size_t>;  ///< A tier, and a box within it.

struct Box {
  std::string first;
  std::string last;
  std::size_t members = 0;
  double load = 0;
  std::int64_t pauses = 0;
  base::Bytes max_queue_bytes = 0;
};

struct Edge {
  std::int64_t links = 0;
  double load = 0;
};

class Picture {
 public:
  Picture(const cluster::Cluster& cluster, const cluster::Fabric& fabric, const workload::Outcome* outcome,
          std::size_t boxes_per_tier)
      : outcome_(outcome), spots_(fabric.node_count()) {
    std::vector<std::vector<cluster::IdRange>> devices(1);
    for (const cluster::IdRange nics : fabric.server_nics) {
      if (nics.size() > 0) devices.front().push_back(nics);
    }
    for (NodeId node = fabric.first_switch(); node < fabric.node_count(); ++node) {
      const auto tier = static_cast<std::size_t>(fabric.switch_at(node).tier) + 1;
      devices.resize(std::max(devices.size(), tier + 1));
      devices[tier].push_back({node, node + 1});
    }
    for (const std::vector<cluster::IdRange>& tier : devices) fold(tier, boxes_per_tier, cluster, fabric);
    for (cluster::PortId port = 0; port < fabric.ports().size(); ++port) add_port(port, fabric);
  }

  [[nodiscard]] std::size_t edge_count() const { return edges_.size(); }

  [[nodiscard]] Json json(const std::string& name) const {
    Json result{{"name", name}, {"tiers", Json::array()}, {"edges", Json::array()}};
    for (std::size_t tier = 0; tier < tiers_.size(); ++tier) {
      Json nodes = Json::array();
      for (const Box& box : tiers_[tier]) {
        nodes.push_back({{"name", box.members == 1 ? box.first : box.first + " to " + box.last},
                         {"members", box.members},
                         {"load", shown(box.load)},
                         {"pauses", box.pauses},
                         {"max_queue_bytes", box.max_queue_bytes}});
      }
      result["tiers"].push_back({{"label", label_of(tier)}, {"nodes", std::move(nodes)}});
    }
    for (const auto& [ends, edge] : edges_) {
      result["edges"].push_back(
          {{"a", ends.first}, {"b", ends.second}, {"links", edge.links}, {"load", shown(edge.load)}});
    }
    return result;
  }

 private:
  static std::string label_of(std::size_t tier) {
    static constexpr std::array<const char*, 4> labels{"servers", "leaf", "spine", "core"};
    return tier < labels.size() ? labels[tier] : fmt::format("tier {}", tier);
  }

  [[nodiscard]] Json shown(double load) const {
    return outcome_ == nullptr ? Json() : Json(std::round(load * 1000) / 1000);
  }

  void fold(const std::vector<cluster::IdRange>& devices, std::size_t boxes, const cluster::Cluster& cluster,
            const cluster::Fabric& fabric) {
    const std::size_t per_box = std::bit_ceil(base::divide_up(devices.size(), boxes));
    std::vector<Box>& tier = tiers_.emplace_back(base::divide_up(devices.size(), per_box));
    for (std::size_t i = 0; i < devices.size(); ++i) {
      Box& box = tier[i / per_box];
      box.last = cluster.name_of(devices[i].first, fabric);
      if (box.members++ == 0) box.first = box.last;
      std::fill_n(spots_.begin() + devices[i].first, devices[i].size(), Spot{tiers_.size() - 1, i / per_box});
    }
  }

  void add_port(cluster::PortId port, const cluster::Fabric& fabric) {
    const cluster::Port& hop = fabric.ports()[port];
    const Spot here = spots_[hop.node];
    const Spot there = spots_[hop.peer];
    const double load = outcome_ == nullptr ? 0 : simulation::load_of(port, fabric, *outcome_);
    for (const Spot& spot : {here, there}) {
      Box& box = tiers_[spot.first][spot.second];
      box.load = std::max(box.load, load);
    }
    if (outcome_ != nullptr) {
      Box& box = tiers_[here.first][here.second];
      box.pauses += outcome_->ports[port].pauses_sent;
      box.max_queue_bytes = std::max(box.max_queue_bytes, outcome_->ports[port].max_queue_bytes);
    }
    if (here == there) return;
    Edge& edge = edges_[std::minmax(here, there)];
    edge = {edge.links + (here < there ? 1 : 0), std::max(edge.load, load)};
  }

  const workload::Outcome* outcome_;
  std::vector<Spot> spots_;
  std::vector<std::vector<Box>> tiers_;
  std::map<std::pair<Spot, Spot>, Edge> edges_;
};

}  // namespace

Json picture(const cluster::Cluster& cluster, const cluster::Fabric& fabric,
             const workload::Outcome* outcome) {
  for (std::size_t boxes = most_boxes;; boxes /= 2) {
    const Picture drawn(cluster, fabric, outcome, boxes);
    if (drawn.edge_count() <= most_edges || boxes == 1) return drawn.json(fabric.name);
  }
}

}  // namespace closwright::report
