#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "audit/cabling/layout.hpp"
#include "audit/spelling.hpp"
#include "base/text.hpp"

namespace closwright::audit::cabling {
namespace {

using Id = std::uint32_t;

class Identifier {
 public:
  Identifier(Survey& survey, const Layout& layout, const std::vector<bool>& infiniband)
      : survey_(survey),
        layout_(layout),
        infiniband_(infiniband),
        ends_(survey.boxes.size()),
        owner_(layout.devices.size(), none),
        expected_(2 * survey.cables.size(), none) {
    for (Id end = 0; end < expected_.size(); ++end) ends_[tip(end).box].push_back(end);
    std::int64_t strangers = 0;
    for (Id box = 0; box < survey.boxes.size(); ++box) {
      const Box& own = survey.boxes[box];
      if (own.kind == Box::Kind::server) strangers += own.planned.planned() ? -1 : 1;
      if (own.planned.planned()) claim(box, layout.id_of(own.planned));
    }
    other_names_ = strangers > 0;
  }

  /// The boxes that were found, with the names that they had.
  std::vector<std::pair<Id, std::string>> run() && {
    while (round(true) || round(false)) {
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] const Tip& tip(Id end) const { return survey_.cables[end / 2].tips.at(end % 2); }

  /// LLDP does not cross InfiniBand. And where a server's own table has few ports of a sort, they may be its
  /// management ports, while its NICs are silent.
  [[nodiscard]] bool may_lead_to(Id fabric, Id end, std::size_t ports) const {
    if (fabric == none || survey_.cables[end / 2].source != Source::lldp) return true;
    const Box& box = survey_.box(tip(end));
    if (infiniband_[fabric]) return false;
    return !box.planned.is_server() || !box.listed ||
           2 * ports > layout_.cluster.fabrics[fabric].server_nics[box.planned.server].size();
  }

  /// Notes which device the plan has at the far end of each of its cables.
  void claim(Id box, Id device) {
    if (owner_[device] == none) owner_[device] = box;
    const auto leads_away = [&](Id end) { return !survey_.box(tip(end ^ 1U)).planned.planned(); };
    if (std::ranges::none_of(ends_[box], leads_away)) return;
    std::map<std::string, std::vector<Id>> by_stem;
    for (const Id end : ends_[box]) by_stem[spell_port(tip(end).port).stem].push_back(end);
    for (const auto& [stem, ends] : by_stem) {
      std::vector<std::string> spellings;
      spellings.reserve(ends.size());
      for (const Id end : ends) spellings.push_back(tip(end).port);
      const std::vector<PlannedPort> ports = layout_.names.ports(layout_.devices[device], spellings);
      for (std::size_t i = 0; i < ends.size(); ++i) {
        const PlannedPort by_guid = layout_.names.port(tip(ends[i]).end->guid);
        const PlannedPort port = by_guid.found() ? by_guid : ports[i];
        if (port.found() && may_lead_to(port.fabric, ends[i], ends.size()))
          expected_[ends[i] ^ 1U] = layout_.peer_device(layout_.socket_of(port));
      }
    }
  }

  [[nodiscard]] bool may_be(const Box& box, Id device) const {
    const bool is_switch = layout_.devices[device].is_switch();
    if (box.kind != Box::Kind::unknown && is_switch != (box.kind == Box::Kind::network_switch)) return false;
    // An LLDP table may not name its own device, which its neighbours' tables then do.
    return owner_[device] == none || box.listed != survey_.boxes[owner_[device]].listed;
  }

  /// The device that most of a box's cables speak for, and how many do. By the ports at their far ends, or
  /// else only by the devices there.
  [[nodiscard]] std::pair<int, Id> likeliest(Id box, bool by_port) const {
    const Box& own = survey_.boxes[box];
    std::map<Id, int> votes;
    std::map<Id, int> neighbours;
    int cables = 0;
    for (const Id end : ends_[box]) {
      const Device& peer = survey_.box(tip(end ^ 1U)).planned;
      if (!peer.planned()) continue;
      ++cables;
      if (!by_port && (peer.is_switch() || survey_.cables[end / 2].source != Source::lldp))
        ++neighbours[layout_.id_of(peer)];
      if (by_port && expected_[end] != none) ++votes[expected_[end]];
    }
    for (const auto& [neighbour, count] : neighbours) {
      std::map<Id, int> used;
      for (const Id socket : layout_.at_device[neighbour]) {
        const Id device = layout_.peer_device(socket);
        if (may_be(own, device) && ++used[device] <= count) ++votes[device];
      }
    }
    // One cable is too little to overrule a name, unless hardly any server has the plan's.
    const int least = own.named && !other_names_ ? 2 : 1;
    std::pair<int, Id> best{0, none};
    for (const auto& [device, count] : votes) {
      // A stranger with a few cables to one leaf is not the spine that is absent.
      const bool too_few = !by_port && own.named && 2 * count <= std::ssize(layout_.at_device[device]) / 2;
      if (count > best.first && count >= least && 2 * count > cables && !too_few && may_be(own, device))
        best = {count, device};
    }
    return best;
  }

  bool round(bool by_port) {
    std::vector<std::pair<int, Id>> order;
    for (Id box = 0; box < survey_.boxes.size(); ++box) {
      const Box& own = survey_.boxes[box];
      if (own.planned.planned() || own.kind == Box::Kind::card) continue;
      if (const int votes = likeliest(box, by_port).first; votes > 0) order.emplace_back(-votes, box);
    }
    std::ranges::sort(order);
    const std::size_t before = found_.size();
    for (const auto& [votes, box] : order) {
      const Id device = likeliest(box, by_port).second;
      if (device != none) adopt(box, device);
    }
    return found_.size() > before;
  }

  void adopt(Id box, Id device) {
    Box& own = survey_.boxes[box];
    own.planned = layout_.devices[device];
    found_.emplace_back(box, std::exchange(own.name, own.planned.name));
    own.kind = own.planned.is_switch() ? Box::Kind::network_switch : Box::Kind::server;
    claim(box, device);
    const Id owner = owner_[device];
    if (owner == box) return;
    survey_.boxes[owner].listed = true;
    for (const Id end : ends_[box]) survey_.cables[end / 2].tips.at(end % 2).box = owner;
    for (Tip& idle : survey_.idle) idle.box = idle.box == box ? owner : idle.box;
  }

  Survey& survey_;
  const Layout& layout_;
  const std::vector<bool>& infiniband_;
  std::vector<std::vector<Id>> ends_;  ///< By box. An end is twice its cable's index, or one more.
  std::vector<Id> owner_;              ///< By device: its box.
  std::vector<Id> expected_;           ///< By end: the device that the plan has there.
  bool other_names_ = false;
  std::vector<std::pair<Id, std::string>> found_;
};

}  // namespace

void identify(Survey& survey, const Layout& layout, const std::vector<bool>& infiniband, Report& report) {
  if (std::ranges::all_of(survey.boxes, [](const Box& box) { return box.planned.planned(); })) return;
  Finding finding({"matched-by-neighbours",
                   base::Severity::note,
                   "",
                   {},
                   "Give their real names or GUIDs in 'config.inventory' to be sure."});
  std::vector<std::string> pairs;
  for (const auto& [box, name] : Identifier(survey, layout, infiniband).run()) {
    finding.where.push_back(survey.boxes[box].name);
    pairs.push_back(fmt::format("{} for {}", name, survey.boxes[box].name));
  }
  if (pairs.empty()) return;
  finding.message =
      fmt::format("By their cables, {} without a name from the plan {} taken for planned ones: {}.",
                  base::counted(std::ssize(pairs), "device"), pairs.size() == 1 ? "was" : "were",
                  base::join(pairs, "and", 4));
  report.add(std::move(finding));
}

}  // namespace closwright::audit::cabling
