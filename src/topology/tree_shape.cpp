#include "topology/tree_shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "topology/kinds.hpp"

namespace closwright::topology {
namespace {

/// The most links down for which the uplinks that `ratio` asks for still fit.
PortSplit split_ports(const description::Switch& model, base::Rate down_speed, base::Rate up_speed,
                      double ratio) {
  const int down_lanes = lanes_of(model, down_speed);
  const int up_lanes = lanes_of(model, up_speed);
  for (int down = (model.ports - 1) * down_lanes; down > 0; --down) {
    const double needed = down * down_speed.gbps() / (up_speed.gbps() * ratio);
    const int up = std::max(1, static_cast<int>(std::ceil(needed - 1e-9)));
    if (base::divide_up(down, down_lanes) + base::divide_up(up, up_lanes) <= model.ports) {
      return {down, up, down_lanes, up_lanes};
    }
  }
  return {};
}

}  // namespace

TreeShape tree_shape(const description::Tree& tree, const description::Switch& model, base::Rate access_speed,
                     int tiers) {
  TreeShape shape{tiers, tree.uplink_speed.value_or(access_speed)};
  const int access_lanes = lanes_of(model, access_speed);
  if (tiers == 1) {
    shape.leaf = {model.ports * access_lanes, 0, access_lanes};
    return shape;
  }
  shape.leaf = split_ports(model, access_speed, shape.uplink_speed, tree.oversubscription);
  shape.top_ports = model.ports * lanes_of(model, shape.uplink_speed);
  shape.max_leaves = shape.leaf.down == 0 ? 0 : shape.top_ports / tree.parallel_links.value_or(1);
  if (tiers == 3) {
    shape.spine = split_ports(model, shape.uplink_speed, shape.uplink_speed, tree.core_oversubscription);
    shape.max_leaves *= shape.spine.down;
  }
  return shape;
}

int parallel_links(const description::Tree& tree, const TreeShape& shape, std::int64_t lower, int uplinks) {
  std::vector<std::string> possible;
  int most = 1;
  for (int count = 1; count <= uplinks && lower * count <= shape.top_ports; ++count) {
    if (uplinks % count != 0) continue;
    possible.push_back(std::to_string(count));
    most = count;
  }
  if (tree.parallel_links && uplinks % *tree.parallel_links != 0) {
    throw base::InputError(tree.where,
                           fmt::format("parallel_links: {} uplinks cannot be split into bundles of {}",
                                       uplinks, *tree.parallel_links),
                           fmt::format("Use {}.", base::join(possible, "or")));
  }
  return tree.parallel_links.value_or(most);
}

}  // namespace closwright::topology
