#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/json.hpp"
#include "server/views.hpp"

namespace closwright::server {
namespace {

using base::Json;
using cluster::NodeId;
using cluster::PortId;

constexpr int all = -1;
constexpr int shared = 0;  ///< In place of a pod's number: the switches above several pods.
constexpr std::size_t few_switches = 32;
constexpr std::size_t most_bundles = 600;

/// What is drawn as one: a switch, or a tier of a site or a pod. Servers are tier -1.
struct Box {
  int tier = 0;
  int site = 0;
  int pod = all;
  NodeId node = cluster::none;
  auto operator<=>(const Box&) const = default;
};

/// By switch, from 1. One above the leaves is in the pod of those below it, if they agree.
std::vector<int> pods_of(const cluster::Fabric& fabric) {
  std::vector<std::uint32_t> order(fabric.switches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return fabric.switches[i].tier; });
  std::map<int, std::map<std::uint32_t, int>> numbers;
  std::vector<int> pods(order.size());
  for (const std::uint32_t i : order) {
    const cluster::Switch& own = fabric.switches[i];
    if (own.tier == 0) {
      auto& known = numbers[own.site];
      pods[i] = known.try_emplace(own.group, static_cast<int>(known.size()) + 1).first->second;
      continue;
    }
    std::set<int> below;
    for (const cluster::Port& port : fabric.ports_of(fabric.first_switch() + i)) {
      if (fabric.is_switch(port.peer) && fabric.switch_at(port.peer).tier < own.tier)
        below.insert(pods[port.peer - fabric.first_switch()]);
    }
    pods[i] = below.size() == 1 ? *below.begin() : shared;
  }
  return pods;
}

/// What is chosen is drawn one level finer than the rest.
class Scope {
 public:
  Scope(const Measured& measured, const Request& request)
      : fabric_(&measured.fabric),
        pods_(pods_of(measured.fabric)),
        site_(static_cast<int>(request.integer("site", all, 0, 65'535))),
        pod_(static_cast<int>(request.integer("pod", all, 0, 1'000'000))) {
    const bool small = fabric_->switches.size() <= few_switches;
    if (site_ == all && measured.site->cluster.sites.size() <= 1) site_ = 0;
    open_ = small || (site_ != all && std::ranges::count(pods_, 1) == std::ssize(pods_));
  }

  [[nodiscard]] bool holds(const Box& box) const {
    return (site_ == all || box.site == site_) && (pod_ == all || box.pod == pod_);
  }

  /// Of the node that has this port.
  [[nodiscard]] Box box_of(PortId port) const {
    const cluster::Port& own = fabric_->ports()[port];
    const bool nic = !fabric_->is_switch(own.node);
    const NodeId node = nic ? own.peer : own.node;
    if (!fabric_->is_switch(node)) return {-1, std::max(site_, 0), 1};
    const cluster::Switch& at = fabric_->switch_at(node);
    Box box{nic ? -1 : at.tier, at.site, pods_[node - fabric_->first_switch()]};
    if (holds(box) && (open_ || pod_ != all)) {
      box.node = node;
    } else if (box.site != site_) {
      box.pod = all;
    }
    return box;
  }

 private:
  const cluster::Fabric* fabric_;
  std::vector<int> pods_;
  int site_;
  int pod_;
  bool open_ = false;
};

struct Tally {
  int ports = 0;
  int known = 0;
  int down = 0;
  double most = std::numeric_limits<double>::quiet_NaN();
  double sum = 0;

  void add(const Measured& measured, PortId port) {
    ++ports;
    down += measured.down[port] ? 1 : 0;
    if (std::isnan(measured.values[port])) return;
    ++known;
    most = std::fmax(most, measured.values[port]);
    sum += measured.values[port];
  }

  [[nodiscard]] Json json() const {
    return {{"ports", ports},
            {"known", known},
            {"down", down},
            {"most", figure(most)},
            {"mean", known == 0 ? Json() : figure(sum / known)}};
  }
};

using Bundles = std::map<std::pair<Box, Box>, Tally>;

Json bundles_json(const Bundles& bundles, const std::map<Box, std::size_t>& numbers) {
  std::vector<std::pair<Bundles::key_type, Tally>> sorted(bundles.begin(), bundles.end());
  std::ranges::stable_sort(sorted, std::greater{}, [](const auto& bundle) {
    return std::pair(bundle.second.down, bundle.second.known == 0 ? -1 : bundle.second.most);
  });
  sorted.resize(std::min(sorted.size(), most_bundles));
  Json list = Json::array();
  for (const auto& [ends, tally] : sorted) {
    list.push_back(tally.json());
    list.back().update({{"a", numbers.at(ends.first)}, {"b", numbers.at(ends.second)}});
  }
  return list;
}

/// Each cell is a device's index, a port's, its value, and 1 if it is down.
Json grid_of(const Measured& measured, const std::vector<NodeId>& nodes) {
  std::vector<std::string> devices;
  std::map<std::string, std::size_t> columns;
  for (const NodeId node : nodes) {
    const cluster::IdRange ids = measured.fabric.port_ids(node);
    for (PortId port = ids.first; port < ids.end; ++port) columns[measured.fabric.label_of(port)];
  }
  std::vector<std::string> labels;
  labels.reserve(columns.size());
  for (const auto& [label, column] : columns) labels.push_back(label);
  std::ranges::stable_sort(labels, {}, [](const std::string& label) {
    return std::min(label.find_first_not_of("0123456789"), label.size());  // So 9s1 comes before 10.
  });
  for (std::size_t i = 0; i < labels.size(); ++i) columns[labels[i]] = i;
  Json cells = Json::array();
  for (const NodeId node : nodes) {
    std::string name = measured.name_of(node);
    if (devices.empty() || devices.back() != name) devices.push_back(std::move(name));
    const cluster::IdRange ids = measured.fabric.port_ids(node);
    for (PortId port = ids.first; port < ids.end; ++port) {
      cells.push_back(Json::array({devices.size() - 1, columns[measured.fabric.label_of(port)],
                                   figure(measured.values[port]), measured.down[port] ? 1 : 0}));
    }
  }
  return {{"devices", devices}, {"ports", labels}, {"cells", std::move(cells)}};
}

}  // namespace

Response give_topology(State& state, const Request& request) {
  const Measured measured(state, state.site(), request);
  const Scope scope(measured, request);
  std::map<Box, Tally> boxes;
  Bundles bundles;
  Tally total;
  std::vector<PortId> inside;
  for (PortId port = 0; port < measured.values.size(); ++port) {
    const Box near = scope.box_of(port);
    const Box far = scope.box_of(measured.fabric.ports()[port].reverse);
    if (!scope.holds(near) && !scope.holds(far)) continue;
    boxes[near].add(measured, port);
    if (near != far) bundles[std::minmax(near, far)].add(measured, port);
    total.add(measured, port);
    inside.push_back(port);
  }
  std::map<Box, std::size_t> numbers;
  Json list = Json::array();
  for (const auto& [box, tally] : boxes) {
    numbers[box] = list.size();
    list.push_back(tally.json());
    list.back().update({{"tier", box.tier},
                        {"site", box.site},
                        {"pod", box.pod == all ? Json() : Json(box.pod)},
                        {"device", box.node == cluster::none ? Json() : Json(measured.name_of(box.node))}});
  }
  return reply({{"sites", measured.site->cluster.sites},
                {"total", total.json()},
                {"boxes", list},
                {"bundles", bundles_json(bundles, numbers)},
                {"all_bundles", bundles.size()},
                {"worst", measured.worst(std::move(inside), 10)}});
}

Response give_heat(State& state, const Request& request) {
  const Measured measured(state, state.site(), request);
  std::vector<NodeId> nics(measured.fabric.first_switch());
  std::iota(nics.begin(), nics.end(), 0);
  std::vector<NodeId> leaves;
  for (NodeId node = measured.fabric.first_switch(); node < measured.fabric.node_count(); ++node) {
    if (measured.fabric.switch_at(node).tier == 0) leaves.push_back(node);
  }
  return reply({{"rails", grid_of(measured, nics)}, {"leaves", grid_of(measured, leaves)}});
}

}  // namespace closwright::server
