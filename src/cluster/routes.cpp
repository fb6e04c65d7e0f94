#include "cluster/routes.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cluster/twins.hpp"

namespace closwright::cluster {

class Routes::Builder {
 public:
  explicit Builder(Routes& routes)
      : routes_(routes), fabric_(*routes.fabric_), order_(fabric_.ports().size()) {
    for (NodeId node = fabric_.first_switch(); node < fabric_.node_count(); ++node) order_ports(node);
    intern({{}});
  }

  void add_set(std::uint32_t set, const std::vector<NodeId>& twins) {
    for (std::uint32_t member = 0; member < twins.size(); ++member) {
      LocalPort local = 0;
      for (const Port& port : fabric_.ports_of(twins[member])) {
        if (!fabric_.is_switch(port.peer))
          routes_.attachments_[port.peer] = {twins[member], set, member, numbered_++, local};
        ++local;
      }
    }
    const std::vector<int> hops = hops_to(fabric_, twins);
    for (std::size_t index = 0; index < hops.size(); ++index) {
      if (hops[index] == no_path) continue;
      const auto node = static_cast<NodeId>(fabric_.first_switch() + index);
      Entry& entry = routes_.entries_[(index * routes_.set_count_) + set];
      entry.per_member = hops[index] == 1 ? 1 : 0;
      entry.first_group = intern(hops[index] == 1 ? ports_to_each(node, twins) : ports_nearer(node, hops));
    }
  }

 private:
  using Groups = std::vector<std::vector<LocalPort>>;

  [[nodiscard]] std::span<LocalPort> ordered_ports(NodeId node) {
    const IdRange ids = fabric_.port_ids(node);
    return std::span(order_).subspan(ids.first, ids.size());
  }

  void order_ports(NodeId node) {
    const std::span<LocalPort> locals = ordered_ports(node);
    std::iota(locals.begin(), locals.end(), LocalPort{0});
    if (fabric_.neighbour_order.empty()) return;
    std::ranges::stable_sort(locals, std::greater{}, [&](LocalPort local) {
      return fabric_.neighbour_order[fabric_.ports_of(node)[local].peer];
    });
  }

  Groups ports_to_each(NodeId node, const std::vector<NodeId>& twins) {
    Groups groups(twins.size());
    for (const LocalPort local : ordered_ports(node)) {
      const NodeId peer = fabric_.ports_of(node)[local].peer;
      const auto twin = std::ranges::lower_bound(twins, peer);
      if (twin != twins.end() && *twin == peer)
        groups[static_cast<std::size_t>(twin - twins.begin())].push_back(local);
    }
    return groups;
  }

  Groups ports_nearer(NodeId node, const std::vector<int>& hops) {
    const NodeId first = fabric_.first_switch();
    const std::span<const Port> ports = fabric_.ports_of(node);
    Groups groups(1);
    groups.front().reserve(ports.size());
    for (const LocalPort local : ordered_ports(node)) {
      const NodeId peer = ports[local].peer;
      if (peer >= first && hops[peer - first] == hops[node - first] - 1) groups.front().push_back(local);
    }
    return groups;
  }

  std::uint32_t intern(Groups groups) {
    const auto [entry, is_new] = known_.try_emplace(std::move(groups), routes_.groups_.size());
    if (!is_new) return entry->second;
    for (const std::vector<LocalPort>& group : entry->first) {
      routes_.groups_.push_back(
          {static_cast<std::uint32_t>(routes_.ports_.size()), static_cast<std::uint32_t>(group.size())});
      routes_.ports_.insert(routes_.ports_.end(), group.begin(), group.end());
    }
    return entry->second;
  }

  Routes& routes_;
  const Fabric& fabric_;
  std::vector<LocalPort> order_;
  std::uint32_t numbered_ = 0;
  std::map<Groups, std::uint32_t> known_;
};

Routes::Routes(const Fabric& fabric)
    : fabric_(&fabric), first_switch_(fabric.first_switch()), attachments_(fabric.endpoints.size()) {
  const std::vector<std::vector<NodeId>> sets = twin_leaves(fabric);
  set_count_ = sets.size() + 1;
  entries_.resize(fabric.switches.size() * set_count_);
  Builder builder(*this);
  for (std::uint32_t set = 0; set < sets.size(); ++set) builder.add_set(set + 1, sets[set]);
}

bool Routes::reachable(NodeId from, NodeId to) const {
  const PortId access = fabric_->access_port(from);
  if (access == none) return false;
  const NodeId peer = fabric_->ports()[access].peer;
  return fabric_->is_switch(peer) ? !next_ports(peer, to).empty() : peer == to;
}

std::vector<PortId> Routes::path(NodeId from, NodeId to, const FlowKey& key) const {
  if (!reachable(from, to)) return {};
  std::vector<PortId> ports{fabric_->access_port(from)};
  for (NodeId at = fabric_->ports()[ports.back()].peer; at != to; at = fabric_->ports()[ports.back()].peer) {
    const std::span<const LocalPort> choices = next_ports(at, to);
    ports.push_back(fabric_->port_ids(at).first +
                    choices[key.hash(fabric_->switch_at(at).salt) % choices.size()]);
  }
  return ports;
}

std::vector<PortId> Routes::path_by_destination(NodeId from, NodeId to) const {
  if (!reachable(from, to)) return {};
  std::vector<PortId> ports{fabric_->access_port(from)};
  std::size_t rest = attachments_[to].number;
  std::vector<std::size_t> digits;  // The way down takes the parallel link that the way up would.
  for (NodeId at = fabric_->ports()[ports.back()].peer; at != to; at = fabric_->ports()[ports.back()].peer) {
    const std::span<const LocalPort> choices = next_ports(at, to);
    const NodeId next = fabric_->ports_of(at)[choices.front()].peer;
    const bool down =
        !digits.empty() && (next == to || fabric_->switch_at(next).tier < fabric_->switch_at(at).tier);
    if (!down) {
      digits.push_back(rest % choices.size());
      rest /= choices.size();
    }
    ports.push_back(fabric_->port_ids(at).first + choices[digits.back() % choices.size()]);
    if (down) digits.pop_back();
  }
  return ports;
}

}  // namespace closwright::cluster
