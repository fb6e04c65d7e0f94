#include <algorithm>
#include <map>

#include "audit/names.hpp"
#include "audit/spelling.hpp"
#include "config/target.hpp"

namespace closwright::audit {
namespace {

using Reading = Names::Reading;
using Position = std::pair<int, int>;  ///< A port's number from 1, and its part from 0.

/// Collects the readings of some spellings.
class Readings {
 public:
  explicit Readings(std::span<const std::string> names) {
    spellings_.reserve(names.size());
    keys_.reserve(names.size());
    for (const std::string& name : names) keys_.push_back(spellings_.emplace_back(spell_port(name)).key());
  }

  void by_name(const std::vector<std::pair<std::string, PlannedPort>>& names, bool stated) {
    std::unordered_map<std::string, PlannedPort> known;
    for (const auto& [name, port] : names) {
      if (!name.empty()) known.emplace(port_key(name), port);
    }
    add(stated, [&](std::size_t i) {
      const auto found = known.find(keys_[i]);
      return found == known.end() ? PlannedPort{} : found->second;
    });
  }

  template <class Place>
  void by_position(const std::map<Position, PlannedPort>& known, const Place& place) {
    add(false, [&](std::size_t i) {
      const std::optional<Position> position =
          spellings_[i].numbers.empty() ? std::nullopt : place(spellings_[i]);
      const auto found = position ? known.find(*position) : known.end();
      return found == known.end() ? PlannedPort{} : found->second;
    });
  }

  /// As many names as ports, in the same order: mlx5_0, mlx5_3, mlx5_4 and so on.
  void by_rank(const std::map<Position, PlannedPort>& known) {
    if (known.size() != keys_.size() || known.size() < 2) return;
    add(false, [&](std::size_t i) {
      const auto before = [&](const std::string& key) { return naturally_before(key, keys_[i]); };
      return std::next(known.begin(), std::ranges::count_if(keys_, before))->second;
    });
  }

  [[nodiscard]] bool knows_all() const {
    return !all.empty() && std::ranges::all_of(all.front().ports, &PlannedPort::found);
  }

  std::vector<Reading> all;

 private:
  template <class Find>
  void add(bool stated, const Find& find) {
    Reading reading{.stated = stated};
    reading.ports.reserve(keys_.size());
    for (std::size_t i = 0; i < keys_.size(); ++i) reading.ports.push_back(find(i));
    if (std::ranges::any_of(reading.ports, &PlannedPort::found)) all.push_back(std::move(reading));
  }

  std::vector<PortSpelling> spellings_;
  std::vector<std::string> keys_;
};

using Named = std::vector<std::pair<std::string, PlannedPort>>;
using Maybe = std::optional<Position>;

void read_dialects(const config::Fabric& fabric, const Device& device, Readings& readings) {
  const config::Switch& own = fabric.switches[device.index];
  Named names;
  for (const config::SwitchPort& port : own.ports) names.push_back({port.given, {device.fabric, port.id}});
  readings.by_name(names, true);
  const std::string_view usual = description::dialect_names.at(static_cast<std::size_t>(fabric.dialect));
  for (const bool first : {true, false}) {
    for (const config::Target& target : config::targets()) {
      if (target.port_names == nullptr || (target.name == usual) != first || !target.suits(fabric)) continue;
      try {
        const std::vector<std::string> written = target.port_names(fabric, own);
        for (std::size_t i = 0; i < names.size(); ++i) names[i].first = written.at(i);
        readings.by_name(names, false);
      } catch (const base::InputError&) {
        continue;  // A dialect that cannot name this switch's ports is not the one that it runs.
      }
    }
  }
}

void read_switch(const cluster::Fabric& graph, const config::Intent* intent, const Device& device,
                 Readings& readings) {
  const cluster::IdRange ids = graph.port_ids(graph.first_switch() + device.index);
  Named labels;
  std::map<Position, PlannedPort> positions;
  int split = 1;
  for (cluster::PortId id = ids.first; id < ids.end; ++id) {
    labels.push_back({graph.label_of(id), {device.fabric, id}});
    const PortSpelling label = spell_port(graph.label_of(id));
    if (label.numbers.empty()) continue;
    positions.emplace(Position{label.numbers.back(), label.part.value_or(0)}, labels.back().second);
    split = std::max(split, label.part.value_or(0) + 1);
  }
  readings.by_name(labels, true);
  if (readings.knows_all()) return;
  if (intent != nullptr && device.index < intent->fabrics[device.fabric].switches.size())
    read_dialects(intent->fabrics[device.fabric], device, readings);

  // swp1s0, 400GE1/0/1:1
  readings.by_position(positions,
                       [](const PortSpelling& s) { return Maybe({s.numbers.back(), s.part.value_or(0)}); });
  // Ethernet1/5: the part is named by its first lane, or is counted.
  for (const int step : {8 / split, 4 / split, 1}) {
    readings.by_position(positions, [&](const PortSpelling& s) {
      if (s.numbers.size() < 2 || step == 0 || (s.numbers.back() - 1) % step != 0) return Maybe();
      return Maybe({s.numbers[s.numbers.size() - 2], (s.numbers.back() - 1) / step});
    });
  }
  // SONiC's Ethernet8 counts lanes from 0, and InfiniBand counts the parts of all ports from 1.
  for (const int lanes : {8, 4, 2, 1}) {
    readings.by_position(positions, [&](const PortSpelling& s) {
      const int lane = s.numbers[0] % lanes * split;
      if (s.stem.empty() || s.numbers.size() > 1 || s.part || lane % lanes != 0) return Maybe();
      return Maybe({(s.numbers[0] / lanes) + 1, lane / lanes});
    });
  }
  readings.by_position(positions, [&](const PortSpelling& s) {
    const int number = s.numbers.back() - 1;
    return split == 1 || s.part || number < 0 ? Maybe() : Maybe({(number / split) + 1, number % split});
  });
}

void read_server(const cluster::Cluster& cluster, const config::Intent* intent, const Device& device,
                 Readings& readings) {
  Named labels;
  std::vector<std::map<Position, PlannedPort>> positions(cluster.fabrics.size());
  for (std::uint32_t fabric = 0; fabric < cluster.fabrics.size(); ++fabric) {
    const cluster::Fabric& graph = cluster.fabrics[fabric];
    const cluster::IdRange nics = graph.server_nics[device.server];
    for (cluster::NodeId nic = nics.first; nic < nics.end; ++nic) {
      const PlannedPort port{fabric, graph.access_port(nic)};
      if (!port.found()) continue;
      labels.emplace_back(graph.label_of(port.id), port);
      positions[fabric].emplace(Position{nic - nics.first + 1, 0}, port);
    }
  }
  readings.by_name(labels, true);
  for (const bool stated : {true, false}) {
    if (intent == nullptr) break;
    Named names;
    for (const config::Nic& nic : intent->hosts[device.server].nics) {
      const PlannedPort port{nic.fabric, cluster.fabrics[nic.fabric].access_port(nic.node)};
      if (stated) names.emplace_back(nic.mac, port);
      if (nic.names_assumed == stated) continue;
      for (const std::string& name : {nic.interface, nic.rdma_device, nic.rdma_device + "/1"})
        names.emplace_back(name, port);
    }
    readings.by_name(names, stated);
  }
  // HCA-4 and "4" count from 1; mlx5_3, ib3 and eth3 count from 0.
  for (const bool usual : {true, false}) {
    for (const auto& known : positions) {
      readings.by_position(known, [&](const PortSpelling& s) {
        const bool from_one = (s.stem.empty() || s.stem == "hca") == usual;
        if (!s.rest.empty() || s.part || (s.numbers.size() > 1 && s.numbers.back() != 1)) return Maybe();
        return Maybe({s.numbers[0] + (from_one ? 0 : 1), 0});
      });
    }
  }
  for (const auto& known : positions) readings.by_rank(known);
}

}  // namespace

std::vector<Reading> Names::readings(const Device& device, std::span<const std::string> spellings) const {
  Readings readings(spellings);
  if (device.is_switch()) read_switch(cluster_->fabrics[device.fabric], intent_, device, readings);
  if (device.is_server()) read_server(*cluster_, intent_, device, readings);
  return std::move(readings.all);
}

std::vector<PlannedPort> Names::ports(const Device& device, std::span<const std::string> spellings) const {
  std::vector<Reading> all = readings(device, spellings);
  if (all.empty()) return std::vector<PlannedPort>(spellings.size());
  const auto rank = [](const Reading& reading) {
    const auto found = std::ranges::count_if(reading.ports, &PlannedPort::found);
    return std::pair(reading.stated && 2 * found > std::ssize(reading.ports), found);
  };
  return std::move(std::ranges::max_element(all, {}, rank)->ports);
}

PlannedPort Names::port(const Device& device, std::string_view spelling) const {
  const std::string name(spelling);
  return ports(device, {&name, 1}).front();
}

}  // namespace closwright::audit
