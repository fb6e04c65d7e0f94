#include "audit/cabling/repair.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;

std::pair<Id, Id> nodes_of(const Wire& wire) { return std::minmax(wire[0].node, wire[1].node); }

/// A wrong cable becomes a wanted link by one move if the two share a node. Otherwise it takes two steps, a
/// removal and a new cable. So the fewest steps are those of a largest matching of the two.
class Repairer {
 public:
  Repairer(std::span<const Wire> seen, std::span<const Wire> planned)
      : seen_(seen), planned_(planned), cable_of_(planned.size(), none), visited_(planned.size(), 0) {
    result_.link_of.assign(seen.size(), none);
    Id sockets = 0;
    for (const std::span<const Wire> wires : {seen, planned}) {
      for (const Wire& wire : wires) sockets = std::max({sockets, wire[0].socket + 1, wire[1].socket + 1});
    }
    link_at_.assign(sockets, none);
    cable_at_.assign(sockets, none);
    for (Id link = 0; link < planned.size(); ++link) {
      for (const Plug& plug : planned[link]) link_at_[plug.socket] = link;
    }
    for (Id cable = 0; cable < seen.size(); ++cable) {
      for (const Plug& plug : seen[cable]) cable_at_[plug.socket] = cable;
    }
  }

  Repair run(const std::function<bool(Id)>& is_absent) && {
    keep_right_cables();
    wanted_.resize(planned_.size());
    for (Id link = 0; link < planned_.size(); ++link) {
      wanted_[link] = cable_of_[link] == none;
      if (!wanted_[link] || !is_absent(link)) continue;
      for (const Plug& plug : planned_[link]) absent_at_[plug.node].push_back(link);
    }
    pair_swaps();
    for (const bool by_node : {false, true}) {
      ++search_;
      for (const Id cable : wrong_) {
        if (result_.link_of[cable] == none && augment(cable, by_node)) ++search_;
      }
    }
    for (Id link = 0; link < planned_.size(); ++link) {
      if (cable_of_[link] != none) continue;
      if (is_absent(link)) {
        result_.missing.emplace_back(link, planned_[link]);
      } else {
        result_.unseen.push_back(link);
      }
    }
    list_moves();
    choose_sockets();
    form_chains();
    return std::move(result_);
  }

 private:
  void pair(Id cable, Id link) {
    result_.link_of[cable] = link;
    cable_of_[link] = cable;
  }

  /// Of parallel cables, those on their planned sockets are the right ones.
  void keep_right_cables() {
    std::vector<Id> others;
    for (Id cable = 0; cable < seen_.size(); ++cable) {
      const Id link = link_at_[seen_[cable][0].socket];
      if (link != none && link == link_at_[seen_[cable][1].socket]) {
        pair(cable, link);
      } else {
        others.push_back(cable);
      }
    }
    for (const Id cable : others) {
      for (const Plug& plug : seen_[cable]) {
        const Id link = link_at_[plug.socket];
        if (link == none || cable_of_[link] != none || result_.link_of[cable] != none) continue;
        if (nodes_of(planned_[link]) == nodes_of(seen_[cable])) pair(cable, link);
      }
    }
    std::multimap<std::pair<Id, Id>, Id> open;
    for (Id link = 0; !others.empty() && link < planned_.size(); ++link) {
      if (cable_of_[link] == none) open.emplace(nodes_of(planned_[link]), link);
    }
    for (const Id cable : others) {
      const auto [first, end] = open.equal_range(nodes_of(seen_[cable]));
      if (result_.link_of[cable] == none && first != end) {
        pair(cable, first->second);
        open.erase(first);
      }
      (result_.link_of[cable] == none ? wrong_ : result_.elsewhere).push_back(cable);
    }
  }

  [[nodiscard]] Id wanted_at(const Plug& plug) const {
    const Id link = link_at_[plug.socket];
    return link != none && wanted_[link] ? link : none;
  }

  [[nodiscard]] const Plug& other_end(const Wire& wire, Id socket) const {
    return wire[wire[0].socket == socket ? 1 : 0];
  }

  /// Two crossed cables can be exchanged at either end. One switch is preferred, then the sockets with the
  /// nearest numbers, such as two NICs of one server.
  void pair_swaps() {
    for (const Id cable : wrong_) {
      const Wire& wire = seen_[cable];
      const std::array<Id, 2> links{wanted_at(wire[0]), wanted_at(wire[1])};
      if (result_.link_of[cable] != none || links[0] == none || links[1] == none) continue;
      if (cable_of_[links[0]] != none || cable_of_[links[1]] != none) continue;
      const Plug& for_second = other_end(planned_[links[0]], wire[0].socket);
      const Plug& for_first = other_end(planned_[links[1]], wire[1].socket);
      const Id partner = cable_at_[for_first.socket];
      if (partner == none || partner != cable_at_[for_second.socket] || result_.link_of[partner] != none)
        continue;
      const auto way = [](const Plug& a, const Plug& b) {
        return std::pair(a.node != b.node, std::max(a.socket, b.socket) - std::min(a.socket, b.socket));
      };
      const std::size_t kept = way(wire[1], for_second) <= way(wire[0], for_first) ? 0 : 1;
      pair(cable, links.at(kept));
      pair(partner, links.at(1 - kept));
    }
  }

  /// Breadth first along alternating paths. What a failed search has visited leads nowhere until the matching
  /// changes, so it stays marked.
  bool augment(Id start, bool by_node) {
    std::vector<Id> queue{start};
    std::unordered_map<Id, Id> reached_from;
    std::vector<Id> links;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const Wire& wire = seen_[queue[next]];
      links = {wanted_at(wire[0]), wanted_at(wire[1])};
      for (const Plug& plug : wire) {
        // A cable to a stranger is taken for a planned one only where it fills that one's socket.
        const auto found =
            by_node && nodes_of(wire).second != none ? absent_at_.find(plug.node) : absent_at_.end();
        if (found != absent_at_.end()) links.insert(links.end(), found->second.begin(), found->second.end());
      }
      for (Id link : links) {
        if (link == none || std::exchange(visited_[link], search_) == search_) continue;
        reached_from[link] = queue[next];
        if (cable_of_[link] != none) {
          queue.push_back(cable_of_[link]);
          continue;
        }
        while (link != none) {
          const Id cable = reached_from[link];
          const Id before = result_.link_of[cable];
          pair(cable, link);
          link = before;
        }
        return true;
      }
    }
    return false;
  }

  void list_moves() {
    for (const Id cable : wrong_) {
      const Id link = result_.link_of[cable];
      if (link == none) {
        result_.extra.push_back(cable);
        continue;
      }
      const Wire& wire = seen_[cable];
      const Wire& wanted = planned_[link];
      const auto fits = [&](const Plug& plug) {
        return plug.node == wanted[0].node || plug.node == wanted[1].node;
      };
      const Id kept = fits(wire[1]) && (!fits(wire[0]) || link_at_[wire[1].socket] == link) ? 1 : 0;
      moves_.push_back({cable, 1 - kept, wanted[wanted[0].node == wire[kept].node ? 1 : 0]});
    }
  }

  /// The planned socket, unless a cable that stays is in it; then another planned socket of that node.
  void choose_sockets() {
    std::vector<bool> held(cable_at_.size());
    for (Id socket = 0; socket < held.size(); ++socket)
      held[socket] = cable_at_[socket] != none && result_.link_of[cable_at_[socket]] != none;
    for (const Id link : result_.unseen)
      held[planned_[link][0].socket] = held[planned_[link][1].socket] = true;
    std::vector<Plug*> targets;
    for (Move& move : moves_) {
      held[seen_[move.cable][move.end].socket] = false;
      targets.push_back(&move.to);
    }
    for (auto& [link, wire] : result_.missing) targets.insert(targets.end(), {&wire[0], &wire[1]});
    std::erase_if(targets, [&](const Plug* plug) {
      if (held[plug->socket]) return false;
      held[plug->socket] = true;
      return true;
    });
    if (targets.empty()) return;
    std::multimap<Id, Id> spare;
    for (const bool vacated : {true, false}) {
      for (const Wire& wire : planned_) {
        for (const Plug& plug : wire) {
          if (!held[plug.socket] && (cable_at_[plug.socket] != none) == vacated)
            spare.emplace(plug.node, plug.socket);
        }
      }
    }
    for (Plug* plug : targets) {
      const auto [first, end] = spare.equal_range(plug->node);
      plug->socket = first == end ? none : first->second;
      if (first != end) spare.erase(first);
    }
  }

  void form_chains() {
    std::unordered_map<Id, Id> into;
    std::unordered_map<Id, Id> out_of;
    const auto source = [&](Id move) { return seen_[moves_[move].cable][moves_[move].end].socket; };
    for (Id move = 0; move < moves_.size(); ++move) {
      into[moves_[move].to.socket] = move;
      out_of[source(move)] = move;
    }
    std::vector<bool> done(moves_.size());
    for (const bool cycle : {false, true}) {
      for (Id first = 0; first < moves_.size(); ++first) {
        if (done[first] || (!cycle && out_of.contains(moves_[first].to.socket))) continue;
        Chain& chain = result_.chains.emplace_back(Chain{.cycle = cycle});
        for (Id move = first; move != none && !done[move];) {
          done[move] = true;
          chain.moves.push_back(moves_[move]);
          const auto next = into.find(source(move));
          move = next == into.end() ? none : next->second;
        }
      }
    }
  }

  std::span<const Wire> seen_;
  std::span<const Wire> planned_;
  std::vector<Id> link_at_;  ///< By socket, as the next.
  std::vector<Id> cable_at_;
  std::vector<Id> cable_of_;  ///< By link, as the next two.
  std::vector<Id> visited_;
  std::vector<bool> wanted_;
  std::unordered_map<Id, std::vector<Id>> absent_at_;  ///< By node.
  std::vector<Id> wrong_;
  std::vector<Move> moves_;
  Id search_ = 0;
  Repair result_;
};

}  // namespace

Repair repair(std::span<const Wire> seen, std::span<const Wire> planned,
              const std::function<bool(std::uint32_t)>& is_absent) {
  return Repairer(seen, planned).run(is_absent);
}

}  // namespace closwright::audit::cabling
