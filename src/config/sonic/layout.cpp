#include "config/sonic/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "config/fitting.hpp"
#include "formats/observed/switch/sonic_tables.hpp"

namespace closwright::config::sonic {
namespace {

using base::Severity;

constexpr std::string_view stem = "Ethernet";

std::optional<int> number_in(std::string_view name) {
  return name.starts_with(stem) ? small_number(name.substr(stem.size())) : std::nullopt;
}

int parts_of(const SwitchPort& port) { return static_cast<int>(std::bit_ceil(unsigned(port.split))); }
int width(const Cage& cage) { return static_cast<int>(cage.lanes.size()); }

std::vector<Cage> cages_by(const PortRule& rule) {
  std::vector<Cage> cages(rule.ports);
  for (int i = 0; i < rule.ports; ++i) {
    int place = i;
    if (!rule.lane_order.empty()) {
      const auto group = static_cast<int>(rule.lane_order.front().size());
      const int nth = (i % rule.order_period.value_or(rule.ports)) / group;
      const auto& order = rule.lane_order[std::min<std::size_t>(nth, rule.lane_order.size() - 1)];
      place = i - (i % group) + order[i % group];
    }
    cages[i] = {i * rule.name_step.value_or(rule.lanes), i + 1, std::vector<int>(rule.lanes), {}};
    std::iota(cages[i].lanes.begin(), cages[i].lanes.end(),
              rule.first_lane + (place * rule.lane_step.value_or(rule.lanes)));
  }
  return cages;
}

/// Lanes as the usual cage of that speed has them: SFP, QSFP, or OSFP and QSFP-DD.
PortRule generic_rule(const Switch& device) {
  const base::Rate speed = device.model->speed;
  PortRule rule{.ports = device.model->ports, .lanes = speed < base::gbps(40) ? 1 : 4};
  if (speed >= base::gbps(400)) rule.lanes = 8;
  for (const SwitchPort& port : device.ports) {
    rule.ports = std::max(rule.ports, port.number);
    rule.lanes = std::max(rule.lanes, parts_of(port));
  }
  return rule;
}

/// Where a cable is: its cage, its first lane there, and the breakout that this calls for.
struct Place {
  std::size_t cage = 0;
  int lane = 0;
  int split = 1;
};

std::optional<Place> place_by_name(const std::vector<Cage>& cages, const std::string& name) {
  for (std::size_t i = 0; i < cages.size(); ++i) {
    int lane = 0;
    for (const Slot& slot : cages[i].listed) {
      if (slot.name == name || slot.alias == name) return Place{i, lane, slot.split};
      lane += static_cast<int>(slot.lanes.size());
    }
  }
  const std::optional<int> number = number_in(name);
  if (!number) return {};
  for (std::size_t i = cages.size(); i-- > 0;) {
    const int lane = *number - cages[i].number;
    if (lane >= 0 && lane < width(cages[i]))
      return Place{i, lane, width(cages[i]) / std::gcd(lane, width(cages[i]))};
  }
  return {};
}

class Placement {
 public:
  explicit Placement(const std::vector<Cage>& cages) : cages_(cages), splits_(cages.size(), 0) {}

  /// False if some cable has no place of its own.
  bool place(const Switch& device, bool by_name) {
    for (const SwitchPort& port : device.ports) {
      std::optional<Place> place = by_name ? place_by_name(cages_, port.given) : by_number(port);
      if (!place) return false;
      place->split = std::max(place->split, parts_of(port));
      if (width(cages_[place->cage]) % place->split != 0) return false;
      splits_[place->cage] = std::max(splits_[place->cage], place->split);
      if (!ports_.emplace(std::pair(place->cage, place->lane), &port).second) return false;
    }
    return true;
  }

  /// Empty ports are broken out as most others are, so that a SKU made for one breakout fits.
  [[nodiscard]] int usual_split() const {
    std::map<int, int> counts{{1, 0}};
    for (const int split : splits_) counts[std::max(split, 1)] += split > 0 ? 1 : 0;
    return std::ranges::max_element(counts, {}, &std::pair<const int, int>::second)->first;
  }

  /// False if two ports would have one name.
  bool fill(const Switch& device, Layout& layout) const {
    const int usual = usual_split();
    layout.slots.clear();
    layout.slot_of.assign(device.ports.size(), 0);
    std::set<std::string> names;
    std::size_t placed = 0;
    for (std::size_t i = 0; i < cages_.size(); ++i) {
      const auto first = ports_.lower_bound({i, 0});
      int lane = 0;
      for (Slot& slot : parts(cages_[i], splits_[i], usual, device.model->speed)) {
        if (splits_[i] > 0) slot.speed = first->second->speed;
        if (const auto found = ports_.find({i, lane}); found != ports_.end()) {
          slot.port = found->second;
          slot.speed = slot.port->speed;
          layout.slot_of[slot.port - device.ports.data()] = layout.slots.size();
          ++placed;
        }
        lane += static_cast<int>(slot.lanes.size());
        if (!names.insert(slot.name).second) return false;
        layout.slots.push_back(std::move(slot));
      }
    }
    return placed == device.ports.size();
  }

 private:
  [[nodiscard]] std::optional<Place> by_number(const SwitchPort& port) const {
    if (port.number < 1 || port.number > std::ssize(cages_)) return {};
    const std::size_t cage = port.number - 1;
    return Place{cage, port.part * width(cages_[cage]) / parts_of(port), 1};
  }

  static std::vector<Slot> parts(const Cage& cage, int split, int usual, base::Rate speed) {
    std::vector<Slot> slots = cage.listed;
    if (slots.empty() || (split > 0 && split != std::ssize(slots))) {
      if (split == 0) split = width(cage) % usual == 0 ? usual : 1;
      const int lanes = width(cage) / split;
      const bool by_lane = !slots.empty() && slots.front().alias.ends_with("/1");
      const std::string listed = by_lane ? slots.front().alias : "";
      slots.assign(split, {.index = cage.index, .split = split});
      for (int part = 0; part < split; ++part) {
        Slot& slot = slots[part];
        const int lane = part * lanes;
        slot.name = fmt::format("{}{}", stem, cage.number + lane);
        slot.alias = by_lane ? listed.substr(0, listed.size() - 1) + std::to_string(lane + 1)
                             : fmt::format("etp{}", cage.index);
        if (!by_lane && split > 1) slot.alias += static_cast<char>('a' + (part % 26));
        slot.lanes.assign(cage.lanes.begin() + lane, cage.lanes.begin() + lane + lanes);
        slot.subport = split > 1 ? part + 1 : 0;
      }
    }
    for (Slot& slot : slots) {
      if (slot.speed == base::Rate{}) slot.speed = {speed.bits_per_second / slot.split};
    }
    return slots;
  }

  const std::vector<Cage>& cages_;
  std::vector<int> splits_;  ///< 0 without a cable.
  std::map<std::pair<std::size_t, int>, const SwitchPort*> ports_;
};

/// Returns the usual breakout, or none if the cages do not hold the cables.
std::optional<int> fit(const Switch& device, const std::vector<Cage>& cages, Layout& layout) {
  const bool named = std::ranges::any_of(device.ports, [](const SwitchPort& p) { return !p.given.empty(); });
  for (const bool by_name : {true, false}) {
    Placement placement(cages);
    if ((by_name && !named) || !placement.place(device, by_name) || !placement.fill(device, layout)) continue;
    if (named && !by_name) {
      layout.findings.push_back(
          {"port-names",
           Severity::note,
           "The ports' given names are not all SONiC's, so sonic goes by their numbers.",
           {device.name},
           "Check each port's description against its cable, or name them as Ethernet0."});
    }
    return placement.usual_split();
  }
  return {};
}

bool fit_catalogue(const Switch& device, Layout& layout) {
  const std::optional<PortRule>& rule = platform_of(*device.model).sonic;
  if (!rule || rule->ports != device.model->ports) return false;
  const std::optional<int> split = fit(device, cages_by(*rule), layout);
  if (!split) return false;
  layout.hwsku = rule->hwskus.front().second;
  for (const auto& [parts, hwsku] : rule->hwskus) {
    if (parts == *split) layout.hwsku = hwsku;
  }
  if (!rule->stands_in.empty()) {
    layout.findings.push_back(
        {"platform-assumed",
         Severity::note,
         fmt::format("{} names a chip. sonic takes the ports and lanes of the {}.",
                     base::quote(device.model->model), rule->stands_in),
         {device.name},
         "For another box, name its port_config.ini in config.fabrics.NAME.port_config."});
  }
  return true;
}

}  // namespace

std::vector<Cage> listed_cages(const Fabric& fabric) {
  const auto& path = fabric.settings->port_config;
  if (!path) return {};
  std::map<int, std::vector<formats::PortConfig::Port>> by_index;
  int row = 0;
  for (auto& port : formats::read_port_config(*path).ports) {
    const auto is_odd = [](char c) { return c < '-' || c > 'z' || c == '\\'; };
    if (!number_in(port.name) || std::ranges::any_of(port.alias, is_odd)) {
      throw base::InputError({path->string(), port.line}, "this is no name and alias of a SONiC port",
                             "Write them as Ethernet0 and etp1.");
    }
    by_index[port.index.value_or(++row)].push_back(std::move(port));
  }
  std::vector<Cage> cages;
  cages.reserve(by_index.size());
  for (auto& [index, ports] : by_index) {
    std::ranges::sort(ports, {}, [](const auto& port) { return number_in(port.name); });
    Cage& cage = cages.emplace_back(Cage{number_in(ports.front().name).value_or(0), index, {}, {}});
    const auto split = static_cast<int>(ports.size());
    for (const auto& port : ports) {
      const int subport = split > 1 ? static_cast<int>(cage.listed.size()) + 1 : 0;
      cage.lanes.insert(cage.lanes.end(), port.lanes.begin(), port.lanes.end());
      cage.listed.push_back({port.name, port.alias.empty() ? port.name : port.alias, port.lanes, index,
                             subport, split, port.speed.value_or(base::Rate{})});
    }
  }
  return cages;
}

Layout lay_out(const Fabric& fabric, const Switch& device, const std::vector<Cage>& listed) {
  Layout layout;
  const description::Switch& leaf = fabric.spec->switch_model;
  const description::Switch& own = *device.model;
  if (!listed.empty() && own.model == leaf.model && own.ports == leaf.ports && own.speed == leaf.speed) {
    if (fit(device, listed, layout)) return layout;
    throw base::InputError(
        {fabric.settings->port_config.value_or("").string()},
        fmt::format("its {} and their lanes cannot hold the cables of {}",
                    base::counted(std::ssize(listed), "physical port"), device.name),
        "Name the file of this switch, or give the fabric's switch the ports that it lists.");
  }
  if (fit_catalogue(device, layout)) return layout;
  base::ensure(fit(device, cages_by(generic_rule(device)), layout).has_value(), "two cables share a port");
  layout.findings.push_back({"platform-unknown",
                             Severity::note,
                             "sonic does not know the ports of this switch, so their names and lanes are "
                             "generic, and it has no hwsku.",
                             {device.name},
                             "Name its port_config.ini in config.fabrics.NAME.port_config, and its "
                             "config_db.json in config.base."});
  return layout;
}

}  // namespace closwright::config::sonic
