#include "importer/ns3/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/csv_writer.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "importer/writing.hpp"

namespace closwright::importer::ns3 {
namespace {

namespace limits = base::limits;
using formats::Ns3Link;

class NetworkMapper {
 public:
  NetworkMapper(const formats::Ns3Topology& topology, Gaps& gaps)
      : topology_(topology), gaps_(gaps), nodes_(topology.is_switch.size()) {}

  Network map(double usual_loss) && {
    if (topology_.links.empty()) fail(1, "there is no link", "Check the counts on the first line.");
    write_cables(usual_loss);
    write_servers();
    report_odd_nodes();
    gaps_.note_rest(topology_.file, topology_.rest, base::counted(std::ssize(topology_.links), "link"));
    if (topology_.counts_tors) {
      gaps_.warn(topology_.file +
                     ":1: four counts mark the PowerTCP fork. Its count of top-of-rack switches is "
                     "skipped, and buffers and hosts follow the original simulator's rules, not the fork's.",
                 {topology_.file}, "Compare 'pfc' and 'switch.buffer' with the fork's settings.");
    }
    return std::move(network_);
  }

 private:
  struct Node {
    int ports = 0;   ///< In ns-3.
    int cables = 0;  ///< In the description.
    base::Rate first_speed;
    base::Rate top_speed;
  };

  struct Group {
    int nics = 0;
    base::Rate speed;
    std::vector<std::string> names;
  };

  [[noreturn]] void fail(int line, const std::string& cause, const std::string& remedy) const {
    throw base::InputError({topology_.file, line}, cause, remedy);
  }

  [[nodiscard]] std::string name_of(std::size_t id) const {
    return fmt::format("{}-{}", topology_.is_switch[id] ? "switch" : "host", id);
  }

  /// Gives one end of a link its port, and returns the port's number.
  int plug(int end, const Ns3Link& link, bool routed) {
    const auto id = static_cast<std::size_t>(end);
    const bool is_switch = topology_.is_switch[id];
    Node& node = nodes_[id];
    if (++node.ports == 1) node.first_speed = link.rate;
    if (!routed) return node.ports;
    const std::int64_t most = is_switch ? limits::ports_per_switch : limits::gpus_per_server;
    if (++node.cables > most) {
      fail(link.line, fmt::format("{} has more links than the limit of {}", name_of(id), base::grouped(most)),
           is_switch ? "Split the switch." : "Check that the list of switches is complete.");
    }
    node.top_speed = std::max(node.top_speed, link.rate);
    (is_switch ? network_.switch_speeds : network_.host_speeds).insert(link.rate);
    if (is_switch) network_.switch_ports = std::max(network_.switch_ports, node.cables);
    return is_switch ? node.ports : node.cables;
  }

  void write_cables(double usual_loss) {
    std::map<std::pair<int, int>, const Ns3Link*> last_between;
    for (const Ns3Link& link : topology_.links) last_between[std::minmax(link.a, link.b)] = &link;
    std::vector<int> shadowed;
    base::CsvWriter csv;
    csv.row({"a_device", "a_port", "b_device", "b_port", "speed", "delay", "loss"});
    for (const Ns3Link& link : topology_.links) {
      const bool routed = last_between.at(std::minmax(link.a, link.b)) == &link;
      const int a_port = plug(link.a, link, routed);
      const int b_port = plug(link.b, link, routed);
      if (!routed) {
        shadowed.push_back(link.line);
        continue;
      }
      const double loss = link.loss > 0 ? link.loss : usual_loss;
      network_.lossy = network_.lossy || loss > 0;
      ++network_.cables;
      // An empty cell leaves the loss to `links.loss`, so that --set can change it.
      csv.row({name_of(static_cast<std::size_t>(link.a)), std::to_string(a_port),
               name_of(static_cast<std::size_t>(link.b)), std::to_string(b_port), base::exact(link.rate),
               base::exact(link.delay), link.loss > 0 ? fmt::format("{}", link.loss) : ""});
    }
    network_.cables_csv = std::move(csv).finish();
    if (shadowed.empty()) return;
    gaps_.warn(
        places(topology_.file, shadowed) +
            ": ns-3 routes over only the last of parallel links, so the earlier ones are left out. There "
            "they still take headroom from the buffer.",
        {topology_.file}, "To spread traffic over them, add them to the cable list.");
  }

  /// Neighbours in id order that are alike form a group, so that GPU numbers rise with node ids.
  void write_servers() {
    constexpr std::size_t most_groups = 4096;
    std::vector<Group> groups;
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      network_.gpu_of_node.push_back(topology_.is_switch[id] ? Network::not_a_host
                                                             : static_cast<int>(network_.hosts++));
      if (topology_.is_switch[id]) continue;
      const Node& node = nodes_[id];
      if (network_.first_host_speed == base::Rate{}) network_.first_host_speed = node.first_speed;
      if (network_.host_speeds.empty()) break;
      const int nics = std::max(1, node.cables);
      const base::Rate speed = node.cables > 0 ? node.top_speed : *network_.host_speeds.rbegin();
      if (groups.empty() || groups.back().nics != nics || groups.back().speed != speed) {
        groups.push_back({nics, speed});
      }
      groups.back().names.push_back(name_of(id));
    }
    if (groups.empty())
      fail(1, "no link reaches a host", "Check the list of switches: all other nodes are hosts.");
    if (groups.size() > most_groups) {
      fail(1,
           fmt::format("the hosts' speed or number of links changes more than {} times",
                       base::grouped(most_groups)),
           "Give hosts that are alike neighbouring ids.");
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      network_.servers_yaml += fmt::format("  hosts{}: {{names: {}, gpus: 1, nics: {}, nic_speed: {}}}\n",
                                           i == 0 ? "" : fmt::format("-{}", i + 1),
                                           yaml_string(base::fold_hostlist(groups[i].names)), groups[i].nics,
                                           base::exact(groups[i].speed));
    }
  }

  void report_odd_nodes() {
    constexpr std::size_t most_named = 16;
    std::vector<std::string> unlinked;
    std::vector<std::string> multihomed;
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      const bool is_switch = topology_.is_switch[id];
      network_.switches += is_switch && nodes_[id].cables > 0 ? 1 : 0;
      if (nodes_[id].cables == 0) unlinked.push_back(name_of(id));
      if (nodes_[id].cables > 1 && !is_switch) multihomed.push_back(name_of(id));
    }
    const auto first_of = [&](const std::vector<std::string>& names) {
      return std::vector(names.begin(),
                         names.begin() + static_cast<std::ptrdiff_t>(std::min(names.size(), most_named)));
    };
    if (!unlinked.empty()) {
      gaps_.note(
          fmt::format("{}: no link reaches {}. Such a host keeps its GPU number, and a switch is left out.",
                      topology_.file, base::join(unlinked, "and", 5)),
          first_of(unlinked), "Check the counts of nodes and links.");
    }
    if (!multihomed.empty()) {
      gaps_.warn(
          fmt::format("{}: each of the several links of {} becomes a NIC. ns-3 hashes a flow onto one that "
                      "lies on a shortest path; here it may take another.",
                      topology_.file, base::join(multihomed, "and", 5)),
          first_of(multihomed), "Compare totals with ns-3, not single flows.");
    }
  }

  const formats::Ns3Topology& topology_;
  Gaps& gaps_;
  std::vector<Node> nodes_;
  Network network_;
};

}  // namespace

Network map_network(const formats::Ns3Topology& topology, double usual_loss, Gaps& gaps) {
  return NetworkMapper(topology, gaps).map(usual_loss);
}

}  // namespace closwright::importer::ns3
