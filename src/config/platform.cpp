#include "config/platform.hpp"

#include <algorithm>

#include "description/catalogue.hpp"

namespace closwright::config {
namespace {

namespace types = description::types;
using description::derived;
using description::Record;
using description::required;

std::vector<Platform> read_platforms() {
  using description::Tables;
  const auto count = types::integer(0, 1 << 24);
  const auto rule =
      Record<PortRule>()
          .key("stands_in", &PortRule::stands_in, types::text(), derived(), "")
          .key("ports", &PortRule::ports, count, required(), "")
          .key("lanes", &PortRule::lanes, count, required(), "")
          .key("first_lane", &PortRule::first_lane, count, derived(), "")
          .key("lane_step", &PortRule::lane_step, count, derived(), "")
          .key("name_step", &PortRule::name_step, count, derived(), "")
          .key("order_period", &PortRule::order_period, count, derived(), "")
          .key("lane_order", &PortRule::lane_order, types::list(types::list(count)), derived(), "")
          .key("hwskus", &PortRule::hwskus, types::map("BREAKOUT", count, types::text()), required(), "")
          .type();
  const auto tables = Record<Tables>()
                          .key("acl_rules", &Tables::acl_rules, count, derived(), "")
                          .key("routes", &Tables::routes, count, derived(), "")
                          .type();
  const auto chip = types::choice<Platform::Chip>(
      {{"spectrum", Platform::Chip::spectrum}, {"tomahawk", Platform::Chip::tomahawk}});
  const auto platform = Record<Platform>()
                            .remark("source", types::text(), required(), "")
                            .key("chip", &Platform::chip, chip, required(), "")
                            .key("cell", &Platform::cell, count, required(), "")
                            .key("largest_pool", &Platform::largest_pool, types::size(), derived(), "")
                            .key("sonic", &Platform::sonic, rule, derived(), "")
                            .key("tables", &Platform::tables, tables, derived(), "")
                            .type();
  const description::Node entries = description::catalogue_entries("platforms.yaml");
  description::Reading reading;
  return types::named(platform).read({entries, reading});
}

}  // namespace

const Platform& platform_of(const description::Switch& model) {
  static const std::vector<Platform> all = read_platforms();
  static const Platform unknown;
  const auto found = std::ranges::find(all, model.model, &Platform::name);
  return found == all.end() ? unknown : *found;
}

}  // namespace closwright::config
