#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "audit/cabling/layout.hpp"
#include "audit/spelling.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;

/// The ports of one planned device that are spelled in one manner.
struct Group {
  std::vector<std::string> spellings;
  std::vector<std::vector<std::pair<Tip*, const Tip*>>>
      tips;  ///< By spelling, each with its far end or null.
};

class Placer {
 public:
  Placer(Survey& survey, const Layout& layout)
      : survey_(survey), layout_(layout), vague_(survey.boxes.size()) {}

  void place_by_name(Report& report) {
    for (Cable& cable : survey_.cables) {
      enter(cable.tips[0], &cable.tips[1]);
      enter(cable.tips[1], &cable.tips[0]);
    }
    for (Tip& tip : survey_.idle) enter(tip, nullptr);
    for (const auto& [key, group] : groups_) {
      if (device_of(key).is_switch()) place(key, group);
    }
    learn_nic_names();
    for (const auto& [key, group] : groups_) {
      if (device_of(key).is_server()) place(key, group);
    }
    if (unusual_.empty()) return;
    std::vector<std::string> pairs;
    pairs.reserve(unusual_.size());
    for (const auto& [spelling, label] : unusual_)
      pairs.push_back(fmt::format("{} for port {}", spelling, label));
    std::ranges::sort(pairs, naturally_before);
    report.add(
        {"nic-names-learned",
         base::Severity::note,
         fmt::format("NICs were told apart by where most servers have them plugged in: {}. A mistake that "
                     "most servers share would not show.",
                     base::join(pairs, "and", 8)),
         {},
         "State the NICs' names in the description's 'config' section."},
        {});
  }

  /// A port that nothing names is taken for a planned one that leads to the same device and is free.
  void place_by_peer(Report& report) {
    std::vector<bool> taken(layout_.sockets.size());
    for (const Cable& cable : survey_.cables) {
      for (const Tip& tip : cable.tips) {
        if (layout_.is_planned(tip.socket)) taken[tip.socket] = true;
      }
    }
    Check cards{
        .what = "NICs by their server's name or their GUID",
        .why = "Their descriptions name no server, so each was taken for the NIC that belongs there."};
    for (const int pass : {0, 1, 2}) {
      for (Cable& cable : survey_.cables) {
        for (const Id end : {0U, 1U}) {
          Tip& tip = cable.tips.at(end);
          const Box& box = survey_.box(tip);
          if (pass == 0 && box.planned.is_server()) ++cards.checked;
          const Id socket = free_socket(tip, cable.tips.at(1 - end), pass, taken);
          if (socket == none) continue;
          taken[tip.socket = socket] = true;
          if (box.kind != Box::Kind::card) continue;
          ++cards.not_checked;
          cards.where.push_back(layout_.devices[layout_.sockets[socket].device].name);
        }
      }
    }
    if (cards.not_checked > 0) report.checks.push_back(std::move(cards));
  }

 private:
  using Key = std::tuple<Id, Id, std::string>;  ///< A box, the fabric that its cables lead to, and a stem.
  using Nic = std::pair<Id, Id>;                ///< A fabric and a rail.

  [[nodiscard]] const Device& device_of(const Key& key) const {
    return survey_.boxes[std::get<0>(key)].planned;
  }
  [[nodiscard]] Id peer_of(const Tip* far) const {
    return far != nullptr && survey_.box(*far).planned.planned() ? layout_.id_of(survey_.box(*far).planned)
                                                                 : none;
  }
  [[nodiscard]] Id kind_of(const Device& server) const { return layout_.cluster.servers[server.server].kind; }
  [[nodiscard]] Nic nic_of(Id socket) const {
    return {layout_.sockets[socket].port.fabric, layout_.rail_of(socket)};
  }

  void enter(Tip& tip, const Tip* far) {
    const Device& device = survey_.box(tip).planned;
    if (device.is_server()) tip.socket = layout_.socket_of(layout_.names.port(tip.end->guid));
    if (!device.planned() || tip.port.empty() || tip.socket != none) return;
    const Id fabric = device.is_server() && far != nullptr ? survey_.box(*far).planned.fabric : none;
    Group& group = groups_[{tip.box, fabric, spell_port(tip.port).stem}];
    const auto index =
        static_cast<std::size_t>(std::ranges::find(group.spellings, tip.port) - group.spellings.begin());
    if (index == group.spellings.size()) {
      group.spellings.push_back(tip.port);
      group.tips.emplace_back();
    }
    group.tips[index].emplace_back(&tip, far);
  }

  /// The one NIC of a server that the plan joins to a far end, if there is just one.
  [[nodiscard]] Id nic_towards(const Device& server, const Tip& far) const {
    Id found = none;
    int count = 0;
    for (const Id socket : layout_.at_device[server.server]) {
      if (layout_.sockets[socket].peer == far.socket) return socket;
      if (layout_.peer_device(socket) != peer_of(&far)) continue;
      found = socket;
      ++count;
    }
    return count == 1 ? found : none;
  }

  /// What a NIC is called depends on the server's model and its other cards, but is the same across a group.
  void learn_nic_names() {
    constexpr int least_servers = 3;
    std::map<std::pair<Id, std::string>, std::map<Nic, int>> votes;
    for (const auto& [key, group] : groups_) {
      const Device& device = device_of(key);
      for (std::size_t i = 0; device.is_server() && std::get<1>(key) != none && i < group.tips.size(); ++i) {
        const Id socket = nic_towards(device, *group.tips[i].front().second);
        ++votes[{kind_of(device), group.spellings[i]}][socket == none ? Nic{none, none} : nic_of(socket)];
      }
    }
    for (const auto& [name, tally] : votes) {
      int all = 0;
      for (const auto& [nic, count] : tally) all += count;
      for (const auto& [nic, count] : tally) {
        if (nic.first != none && count >= least_servers && 2 * count > all) learned_[name] = nic;
      }
    }
  }

  [[nodiscard]] std::vector<Id> as_learned(const Device& device, const Group& group) const {
    std::vector<Id> sockets(group.spellings.size(), none);
    for (std::size_t i = 0; device.is_server() && i < sockets.size(); ++i) {
      const auto nic = learned_.find({kind_of(device), group.spellings[i]});
      for (const Id socket : layout_.at_device[device.server]) {
        if (nic != learned_.end() && nic_of(socket) == nic->second &&
            std::ranges::count(sockets, socket) == 0)
          sockets[i] = socket;
      }
    }
    return sockets;
  }

  /// Names that the user gave count first, then what most servers show, then the convention that fits best.
  void place(const Key& key, const Group& group) {
    const Device& device = device_of(key);
    const Id fabric = std::get<1>(key);
    const auto known = [](const std::vector<Id>& sockets) {
      return std::ssize(sockets) - std::ranges::count(sockets, none);
    };
    std::vector<Id> stated(group.spellings.size(), none);
    std::vector<Id> usual = stated;
    std::int64_t best = 0;
    std::int64_t most = 0;
    for (const Names::Reading& reading : layout_.names.readings(device, group.spellings)) {
      std::vector<Id> sockets(stated.size(), none);
      std::int64_t score = 0;
      for (std::size_t i = 0; i < sockets.size(); ++i) {
        // A server's port that leads outside the plan may be its management port, whatever it is called.
        if (!reading.ports[i].found() ||
            (device.is_server() && !reading.stated && reading.ports[i].fabric != fabric))
          continue;
        sockets[i] = layout_.socket_of(reading.ports[i]);
        score += layout_.peer_device(sockets[i]) == peer_of(group.tips[i].front().second) ? 2 : 1;
      }
      most = std::max(most, known(sockets));
      if (reading.stated && known(sockets) > known(stated)) stated = sockets;
      if (score > best) usual = std::move(sockets);
      best = std::max(best, score);
    }
    const std::vector<Id> learned = as_learned(device, group);
    const bool by_name =
        device.is_server() && !std::get<2>(key).empty() && 2 * known(stated) > std::ssize(stated);
    const std::vector<Id>* chosen = &usual;
    if (known(stated) > 0 && (known(stated) >= most || by_name)) {
      chosen = &stated;
    } else if (known(learned) > 0 && known(learned) >= most) {
      chosen = &learned;
    }
    if (chosen != &stated && (device.is_server() || most == 0)) vague_[std::get<0>(key)] = true;
    for (std::size_t i = 0; i < group.tips.size(); ++i) {
      for (const auto& [tip, far] : group.tips[i]) tip->socket = (*chosen)[i];
      if (chosen == &learned && learned[i] != none && learned[i] != usual[i] &&
          known(usual) == std::ssize(usual))
        unusual_.emplace(group.spellings[i], layout_.spot(learned[i]).port);
    }
  }

  /// First the port opposite the far end, then one that leads to its device, then any NIC of its fabric.
  [[nodiscard]] Id free_socket(const Tip& tip, const Tip& far, int pass,
                               const std::vector<bool>& taken) const {
    const Box& box = survey_.box(tip);
    const Id peer = peer_of(&far);
    const bool card = box.kind == Box::Kind::card;
    if (layout_.is_planned(tip.socket) || peer == none) return none;
    if (!card && (!box.planned.planned() || (!tip.port.empty() && !vague_[tip.box]))) return none;
    for (const Id at : layout_.at_device[card ? peer : layout_.id_of(box.planned)]) {
      const Id socket = card ? layout_.sockets[at].peer : at;
      const Layout::Socket& own = layout_.sockets[socket];
      const bool is_nic = layout_.devices[own.device].is_server();
      if (taken[socket] || (card && !is_nic)) continue;
      if (own.peer == far.socket || (pass == 1 && layout_.peer_device(socket) == peer)) return socket;
      if (pass == 2 && is_nic && own.port.fabric == layout_.devices[peer].fabric) return socket;
    }
    return none;
  }

  Survey& survey_;
  const Layout& layout_;
  std::map<Key, Group> groups_;
  std::map<std::pair<Id, std::string>, Nic> learned_;  ///< By server group and spelling.
  std::map<std::string, std::string> unusual_;
  std::vector<bool> vague_;  ///< By box: a spelling that was not understood may still be a planned port.
};

}  // namespace

void place_tips(Survey& survey, const Layout& layout, Report& report) {
  Placer placer(survey, layout);
  placer.place_by_name(report);
  survey.number_sockets(layout.sockets.size());
  survey.merge_repeats(layout.sockets.size(), report);
  placer.place_by_peer(report);
}

}  // namespace closwright::audit::cabling
