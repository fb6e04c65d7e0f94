#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "description/configuration.hpp"
#include "description/fabric.hpp"

namespace closwright::config {

/// How SONiC numbers a box's ports and lanes.
struct PortRule {
  std::string stands_in;  ///< The box that is assumed, where the model names only a chip.
  int ports = 0;
  int lanes = 0;
  int first_lane = 0;
  std::optional<int> lane_step;  ///< From one port to the next. Both are `lanes` if absent.
  std::optional<int> name_step;
  std::optional<int> order_period;                  ///< The ports after which `lane_order` starts again.
  std::vector<std::vector<int>> lane_order;         ///< For each group of ports; the last one repeats.
  std::vector<std::pair<int, std::string>> hwskus;  ///< By breakout.
};

/// An entry of catalogue/platforms.yaml.
struct Platform {
  enum class Chip : std::uint8_t { unknown, spectrum, tomahawk };

  std::string name;
  Chip chip = Chip::unknown;
  base::Bytes cell = 1;
  std::optional<base::Bytes> largest_pool;
  std::optional<PortRule> sonic;
  description::Tables tables;
};

/// One that knows nothing, for a model that is not there.
const Platform& platform_of(const description::Switch& model);

}  // namespace closwright::config
