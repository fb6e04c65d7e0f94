#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "formats/observed/data_rate.hpp"
#include "importer/fabric/found.hpp"
#include "importer/fabric/lldp_claims.hpp"

namespace closwright::importer::fabric {
namespace {

using base::Severity;
using formats::Observation;
using formats::Wiring;

/// Where only ports have GUIDs, the two ports of one card look like two cards of one name. So adapters count
/// by port.
std::set<std::string> repeated_names(const Wiring& wiring) {
  std::set<std::string> repeated;
  std::map<std::pair<std::string_view, int>, int> users;
  for (const Wiring::Link& link : wiring.links) {
    for (const Wiring::End* end : {&link.a, &link.b}) {
      const Wiring::Device& device = wiring.devices[end->device];
      const int port = device.kind == Wiring::Kind::adapter ? end->number : 0;
      if (users.try_emplace({device.name, port}, end->device).first->second != end->device)
        repeated.insert(device.name);
    }
  }
  return repeated;
}

class Merger {
 public:
  explicit Merger(std::span<const Observation> observations) : observations_(observations) {
    for (const Observation& seen : observations) {
      if (const auto* wiring = seen.as<Wiring>()) {
        for (const Wiring::Device& device : wiring->devices)
          learn(device.host.empty() ? device.name : device.host);
      }
    }
  }

  Found merge() && {
    each(Source::infiniband, &Merger::add_subnet);
    each(Source::lldp, &Merger::add_neighbors);
    for (Cable& cable : pair_claims(std::move(claims_))) add(std::move(cable));
    for (int i = 0; i < std::ssize(found_.cables); ++i)
      seen_[std::minmax(found_.cables[i].a.node, found_.cables[i].b.node)].push_back(i);
    each(Source::intended, &Merger::add_intended);
    has_cables_ = !found_.cables.empty();
    each(Source::scheduler, &Merger::add_tree);
    found_.report("left-out", Severity::note, "node",
                  "Aggregation nodes are parts of switches, and are left out",
                  {aggregation_.begin(), aggregation_.end()});
    found_.report(
        "port-used-twice", Severity::warning, "cable", "A second cable in one port is left out", clashes_,
        "Give files of one moment. A port hears several neighbours behind a device that passes LLDP on.");
    found_.report("not-seen", Severity::warning, "cable", "What is written down but was not seen is left out",
                  unseen_, "To find what differs, import the sheet alone and audit the outputs against it.");
    found_.report("left-out", Severity::note, "file", "Cables are known, so Slurm's topology is not used",
                  unused_);
    found_.report("assumed-name", Severity::note, "device",
                  "With no prompt in a file, its path gives the device's name", by_path_,
                  "If that is wrong, name each file after its device.");
    return std::move(found_);
  }

 private:
  void learn(const std::string& name) {
    const std::string lower = base::lower(name);
    if (name.empty() || !names_.insert(lower).second) return;
    const std::size_t dot = lower.find('.');
    if (dot == std::string::npos) return;
    ++dotted_[lower.substr(0, dot)];
    hints_.insert(lower.substr(0, dot));
  }

  void each(Source source, void (Merger::*add_view)(const Observation&, const Wiring&, int)) {
    for (int i = 0; i < std::ssize(observations_); ++i) {
      const auto* wiring = observations_[i].as<Wiring>();
      if (wiring != nullptr && wiring->source == source) (this->*add_view)(observations_[i], *wiring, i);
    }
  }

  int node(const std::string& key, const std::string& name) {
    const auto [entry, is_new] = positions_.try_emplace(key, static_cast<int>(found_.nodes.size()));
    if (is_new) found_.nodes.push_back({.name = name});
    return entry->second;
  }

  /// Case does not count, nor does a domain unless it alone tells two names apart.
  int named(const std::string& name) {
    const std::string lower = base::lower(name);
    const std::string host = lower.substr(0, lower.find('.'));
    return node(dotted_[host] == 1 ? host : lower, name);
  }

  int described(int position, const Wiring::Device& device) {
    Node& known = found_.nodes[position];
    if (device.kind != Wiring::Kind::unknown && known.kind == Node::Kind::unknown) {
      known.kind =
          device.kind == Wiring::Kind::network_switch ? Node::Kind::network_switch : Node::Kind::server;
    }
    if (known.role.empty()) known.role = device.role;

    if (known.guid == 0) known.guid = device.guid;
    known.part = std::max(known.part, device.part);
    known.ports = std::max(known.ports, device.ports);
    return position;
  }

  static Cable cable_of(const Wiring& wiring, const Wiring::Link& link, const std::vector<int>& nodes,
                        int origin) {
    return {{nodes[link.a.device], link.a.port, link.a.guid},
            {nodes[link.b.device], link.b.port, link.b.guid},
            wiring.source,
            origin,
            wiring.source == Source::infiniband || !link.generation.empty(),
            data_rate(link),
            link.length,
            link.fabric};
  }

  /// A cable that another file has told of already counts once.
  void add(Cable cable) {
    const auto key_of = [&](const End& end) {
      return end.guid != 0 ? std::to_string(end.guid)
                           : fmt::format("{} {} {}", end.node, cable.fabric, end.port);
    };
    const int position = static_cast<int>(found_.cables.size());
    std::vector<int> users;
    for (const End* end : {&cable.a, &cable.b}) {
      const auto user = ports_.find(key_of(*end));
      if (user != ports_.end()) users.push_back(user->second);
    }
    if (users.empty()) {
      for (const End* end : {&cable.a, &cable.b}) {
        if (!end->port.empty()) ports_[key_of(*end)] = position;
      }
      found_.cables.push_back(std::move(cable));
    } else if (users.size() == 1 || users[0] != users[1]) {
      clashes_.push_back(found_.show(cable));
    }
  }

  int subnet_node(const Wiring::Device& device, const std::string& key, bool unique) {
    if (device.kind == Wiring::Kind::adapter) return unique ? named(device.host) : node(key, "");
    if (positions_.contains(key) || !unique) return node(key, device.name);
    // Two subnets may each have a switch of this name.
    const int position = named(device.name);
    const std::uint64_t guid = found_.nodes[position].guid;
    return guid != 0 && device.guid != 0 && guid != device.guid ? node(key, device.name)
                                                                : positions_[key] = position;
  }

  void add_subnet(const Observation& /*seen*/, const Wiring& wiring, int origin) {
    const std::set<std::string> repeated = repeated_names(wiring);
    std::vector<int> nodes(wiring.devices.size(), -1);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Wiring::Device& device = wiring.devices[i];
      const std::string key =
          device.guid != 0 ? fmt::format("{:#018x}", device.guid) : fmt::format("\n{} {}", origin, i);
      if (device.kind == Wiring::Kind::aggregation_node) {
        aggregation_.insert(std::string(base::trim(key)));
        continue;
      }
      const bool unique = !device.name.empty() && !repeated.contains(device.name);
      nodes[i] = described(subnet_node(device, key, unique), device);
      found_.nodes[nodes[i]].seen_whole |= device.complete && device.kind != Wiring::Kind::adapter;
    }
    for (const Wiring::Link& link : wiring.links) {
      if (nodes[link.a.device] < 0 || nodes[link.b.device] < 0) continue;
      Cable cable = cable_of(wiring, link, nodes, origin);
      for (const auto& [end, given] : {std::pair{&cable.a, &link.a}, std::pair{&cable.b, &link.b}}) {
        const std::string& adapter = wiring.devices[given->device].adapter;
        if (!adapter.empty()) end->port = given->number > 1 ? adapter + "/" + given->port : adapter;
      }
      add(std::move(cable));
    }
  }

  void add_neighbors(const Observation& seen, const Wiring& wiring, int origin) {
    std::vector<int> nodes(wiring.devices.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Wiring::Device& device = wiring.devices[i];
      std::string name = device.name;
      if (i == 0 && name.empty()) {
        if (by_path_.empty()) hints_.insert(names_.begin(), names_.end());
        name = by_path_.emplace_back(device_of_file(seen.where.file, hints_));
      }
      if (name.empty() || name.starts_with("localhost")) {
        name = device.chassis.empty() ? fmt::format("device-{}", found_.nodes.size())
                                      : "device-" + device.chassis;
      }
      nodes[i] = described(named(name), device);
    }
    found_.nodes[nodes[0]].seen_whole |=
        wiring.devices[0].complete && wiring.devices[0].kind == Wiring::Kind::network_switch;
    for (const Wiring::Link& link : wiring.links) claims_.push_back(cable_of(wiring, link, nodes, origin));
  }

  std::vector<int> by_name(const Wiring& wiring) {
    std::vector<int> nodes(wiring.devices.size());
    std::ranges::transform(wiring.devices, nodes.begin(),
                           [&](const Wiring::Device& d) { return described(named(d.name), d); });
    return nodes;
  }

  /// A sheet gives lengths and speeds to the cables that were seen, and fills in where nobody looked.
  void add_intended(const Observation& /*seen*/, const Wiring& wiring, int origin) {
    const std::vector<int> nodes = by_name(wiring);
    auto waiting = seen_;
    for (const Wiring::Link& link : wiring.links) {
      Cable cable = cable_of(wiring, link, nodes, origin);
      std::vector<int>& alike = waiting[std::minmax(cable.a.node, cable.b.node)];
      if (!alike.empty()) {
        Cable& known = found_.cables[alike.front()];
        if (!known.speed) known.speed = cable.speed;
        if (!known.length) known.length = cable.length;
        alike.erase(alike.begin());
      } else if (found_.nodes[cable.a.node].seen_whole || found_.nodes[cable.b.node].seen_whole) {
        unseen_.push_back(found_.show(cable));
      } else {
        add(std::move(cable));
      }
    }
  }

  void add_tree(const Observation& seen, const Wiring& wiring, int origin) {
    if (has_cables_) return unused_.push_back(seen.where.file);
    const std::vector<int> nodes = by_name(wiring);
    for (const Wiring::Link& link : wiring.links) {
      std::vector<int>& alike = seen_[std::minmax(nodes[link.a.device], nodes[link.b.device])];
      if (alike.empty()) add(cable_of(wiring, link, nodes, origin));
      alike.push_back(origin);
    }
  }

  std::span<const Observation> observations_;
  Found found_;
  std::set<std::string> names_;
  std::set<std::string> hints_;
  std::unordered_map<std::string, int> dotted_;  ///< How many names with a domain begin with this one.
  std::unordered_map<std::string, int> positions_;
  std::unordered_map<std::string, int> ports_;
  std::map<std::pair<int, int>, std::vector<int>> seen_;
  std::vector<Cable> claims_;
  bool has_cables_ = false;
  std::set<std::string> aggregation_;
  std::vector<std::string> clashes_;
  std::vector<std::string> unseen_;
  std::vector<std::string> unused_;
  std::vector<std::string> by_path_;
};

}  // namespace

Found merge(std::span<const Observation> observations) { return Merger(observations).merge(); }

}  // namespace closwright::importer::fabric
