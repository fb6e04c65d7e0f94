#include "config/change/order.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "config/addresses/ledger.hpp"

namespace closwright::config {
namespace {

/// In their order.
enum class Phase : std::uint8_t {
  new_switches,
  early_hosts,
  undrained,
  canary,
  switches,
  drained,
  subnet_manager,
  hosts,
  others
};

struct Devices {
  explicit Devices(const Intent& intent) {
    for (const Host& host : intent.hosts) hosts.emplace(host.name, &host);
    for (const Fabric& fabric : intent.fabrics) {
      for (const Switch& box : fabric.switches) switches.emplace(box.name, &box);
    }
  }

  std::unordered_map<std::string, const Host*> hosts;
  std::unordered_map<std::string, const Switch*> switches;
};

bool is_drained(const Switch& box) { return std::ranges::all_of(box.ports, &SwitchPort::drained); }

/// Servers must stop sending what switches are about to stop carrying, and start only once switches carry it.
bool hosts_go_first(const Intent& from, const Intent& to) {
  return std::ranges::any_of(to.fabrics, [&](const Fabric& now) {
    const auto before = std::ranges::find(from.fabrics, now.name, &Fabric::name);
    if (before == from.fabrics.end()) return false;
    return now.host_mtu < before->host_mtu || (before->spec->pfc.enabled && !now.spec->pfc.enabled);
  });
}

bool is_drained(const Intent& intent, const Nic& nic) {
  return nic.leaf != none && intent.fabrics[nic.fabric].switches[nic.leaf].ports[nic.leaf_port].drained;
}

std::string owner_of(const Intent& intent, const Host& host) {
  return host.member == none ? "" : intent.policy.members[host.member].spec->name;
}

/// Whether connections that a server has open would break.
bool is_disturbed(const Intent& from, const Host& before, const Intent& to, const Host& now) {
  if (!owner_of(from, before).empty() && owner_of(from, before) != owner_of(to, now)) return true;
  return !std::ranges::all_of(before.nics, [&](const Nic& old) {
    return std::ranges::any_of(now.nics, [&](const Nic& nic) {
      const Fabric& was = from.fabrics[old.fabric];
      const Fabric& is = to.fabrics[nic.fabric];
      // A queue pair keeps the MTU and the class that it was opened with.
      const bool has_class = std::ranges::any_of(is.classes, [&](const TrafficClass& own) {
        const auto used = std::ranges::find(was.classes, old.priority, &TrafficClass::priority);
        return used != was.classes.end() && own.priority == used->priority && own.dscp == used->dscp;
      });
      // Partitions take the place of the key that the queue pair was opened with.
      const bool has_key = !is.infiniband || is.isolated == was.isolated;
      return has_key && nic.interface == old.interface && nic.address == old.address &&
             is.host_mtu >= was.host_mtu && has_class && is.overlay == was.overlay &&
             (!is_drained(to, nic) || is_drained(from, old));
    });
  });
}

class Sorter {
 public:
  Sorter(const Intent& from, const Intent& to)
      : from_(from), to_(to), before_(from), now_(to), hosts_first_(hosts_go_first(from, to)) {}

  std::vector<Step> sort(std::vector<Edit> edits) {
    std::map<Key, Step> sorted;
    for (Edit& edit : edits) {
      const Key key = key_of(edit);
      Step& step = sorted[key];
      if (step.edits.empty()) step.title = title_of(key);
      if (!edit.file.device.empty() && listed_.insert(edit.file.device).second)
        step.devices.push_back(edit.file.device);
      step.edits.push_back(std::move(edit));
    }
    std::vector<Step> steps;
    add_by_hand(steps, "Let the jobs on these servers end, since their connections will break", disturbed());
    for (auto& entry : sorted) steps.push_back(std::move(entry.second));
    add_by_hand(steps, "Unplug the devices that the plan no longer has", removed());
    return steps;
  }

 private:
  struct Key {
    Phase phase = Phase::others;
    int depth = 0;  ///< The tier, negated: the top goes first.
    int batch = 0;
    auto operator<=>(const Key&) const = default;
  };

  Key key_of(const Edit& edit) {
    const std::string& device = edit.file.device;
    if (edit.target->name == "opensm") return {Phase::subnet_manager};
    if (now_.hosts.contains(device))
      return {hosts_first_ && before_.hosts.contains(device) ? Phase::early_hosts : Phase::hosts};
    const auto box = now_.switches.find(device);
    if (box == now_.switches.end()) return {};
    const auto [entry, is_new] = keys_.try_emplace(device);
    if (is_new) entry->second = key_of(*box->second);
    return entry->second;
  }

  /// A quarter of a tier at a time, so that a step that goes wrong leaves most of the paths.
  Key key_of(const Switch& box) {
    constexpr int batches = 4;
    const auto old = before_.switches.find(box.name);
    if (old == before_.switches.end()) return {Phase::new_switches};
    if (is_drained(*old->second) != is_drained(box))
      return {is_drained(box) ? Phase::drained : Phase::undrained};
    if (!std::exchange(has_canary_, true)) return {Phase::canary};
    return {Phase::switches, -box.tier, counts_[box.tier]++ % batches};
  }

  static std::string title_of(Key key) {
    switch (key.phase) {
      case Phase::new_switches:
        return "Set up the new switches, before their cables go in";
      case Phase::early_hosts:
        return "Change the servers, so that they stop sending what the switches will no longer carry";
      case Phase::undrained:
        return "Bring back the switches that were drained";
      case Phase::canary:
        return "Change one switch, and see that its sessions and links are as they should be";
      case Phase::switches:
        return fmt::format("Change batch {} of the {}", key.batch + 1,
                           key.depth == 0 ? "leaves" : fmt::format("switches of tier {}", 1 - key.depth));
      case Phase::drained:
        return "Change the drained switches, which by now carry nothing";
      case Phase::subnet_manager:
        return "Give the subnet manager its files";
      case Phase::hosts:
        return "Change the servers";
      case Phase::others:
        break;
    }
    return "Update the schedulers, and other files that are for no one device";
  }

  static void add_by_hand(std::vector<Step>& steps, const char* title, std::vector<std::string> devices) {
    if (!devices.empty()) steps.push_back({title, std::move(devices)});
  }

  [[nodiscard]] std::vector<std::string> disturbed() const {
    std::vector<std::string> names;
    for (const Host& host : from_.hosts) {
      // In a cluster with tenants, a free server has no connections.
      if (host.member == none && !from_.policy.members.empty()) continue;
      const auto now = now_.hosts.find(host.name);
      const bool is_cut_off =
          now == now_.hosts.end() || (now->second->member == none && !to_.policy.members.empty());
      if (is_cut_off || is_disturbed(from_, host, to_, *now->second)) names.push_back(host.name);
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string> removed() const {
    std::vector<std::string> names;
    for (const Host& host : from_.hosts) {
      if (!now_.hosts.contains(host.name)) names.push_back(host.name);
    }
    for (const Fabric& fabric : from_.fabrics) {
      for (const Switch& box : fabric.switches) {
        if (!now_.switches.contains(box.name)) names.push_back(box.name);
      }
    }
    return names;
  }

  const Intent& from_;
  const Intent& to_;
  Devices before_;
  Devices now_;
  bool hosts_first_;
  bool has_canary_ = false;
  std::map<int, int> counts_;
  std::unordered_map<std::string, Key> keys_;
  std::set<std::string> listed_;
};

/// By "switch port", what is at the cable's other end.
std::unordered_map<std::string, std::string> peers_of(const Intent& intent) {
  std::unordered_map<std::string, std::string> peers;
  for (const Fabric& fabric : intent.fabrics) {
    for (const Switch& box : fabric.switches) {
      for (const SwitchPort& port : box.ports)
        peers.emplace(box.planned + " port " + port.label, port.peer + ' ' + port.peer_label);
    }
  }
  return peers;
}

}  // namespace

std::vector<Step> order_edits(const Intent& from, const Intent& to, std::vector<Edit> edits) {
  return Sorter(from, to).sort(std::move(edits));
}

base::Findings find_moves(const Intent& from, const Intent& to) {
  constexpr std::size_t shown = 3;
  const auto old_peers = peers_of(from);
  std::set<std::string> recabled;
  for (const auto& [place, peer] : peers_of(to)) {
    if (const auto old = old_peers.find(place); old != old_peers.end() && old->second != peer)
      recabled.insert(place);
  }
  std::unordered_map<std::string, std::string> values;
  for (const Fabric& fabric : from.fabrics)
    visit_addresses(from, fabric, [&](const Holder& holder, const std::string&, const std::string& value) {
      values.emplace(holder.key(), value);
    });
  std::vector<std::string> moved;
  for (const Fabric& fabric : to.fabrics) {
    visit_addresses(to, fabric, [&](const Holder& holder, const std::string&, const std::string& value) {
      const auto old = values.find(holder.key());
      const bool by_tenant = holder.kind == "nic" && fabric.overlay;
      if (old != values.end() && old->second != value && !by_tenant && !recabled.contains(holder.text()))
        moved.push_back(holder.text());
    });
  }
  base::Findings findings;
  if (!recabled.empty()) {
    const std::vector<std::string> places(recabled.begin(), recabled.end());
    findings.push_back(
        {"cables-move", base::Severity::warning,
         fmt::format("{} will lead somewhere else: {}. Such a link is down from its first end's step until "
                     "its cable and its other end have followed.",
                     base::counted(std::ssize(places), "port"), base::join(places, "and", shown)),
         places,
         "Move the cables of each step's switches in that step. A topology's 'reserve' lets a cluster grow "
         "without moves."});
  }
  if (!moved.empty()) {
    findings.push_back(
        {"address-moved", base::Severity::warning,
         fmt::format("{} would change: {}. Traffic there stops until both ends have followed.",
                     base::counted(std::ssize(moved), "address"), base::join(moved, "and", shown)),
         moved, "To keep them, name the earlier addresses.csv in config.addresses."});
  }
  return findings;
}

}  // namespace closwright::config
