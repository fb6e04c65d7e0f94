#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "importer/fabric/found.hpp"
#include "importer/fabric/server_names.hpp"

namespace closwright::importer::fabric {
namespace {

using base::Severity;
using Kind = Node::Kind;
using Words = std::initializer_list<std::string_view>;

bool begins(std::string_view text, Words starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

constexpr std::size_t most_nics = 32;

/// Whether a run of letters in the name is one of `words`.
bool has_word(const std::string& name, Words words) {
  std::string text = base::lower(name.substr(0, name.find('.')));
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  return std::ranges::any_of(base::split(text, ' '),
                             [&](std::string_view word) { return std::ranges::count(words, word) > 0; });
}

Kind kind_by_port(const std::string& port) {
  const std::string lower = base::lower(port);
  if (begins(lower, {"mlx", "hca", "ib", "eno", "ens", "enp", "bond", "nic", "lom", "bnxt"}))
    return Kind::server;
  if (begins(lower, {"swp", "ethernet", "etp", "port-"}) || port.starts_with("Et") ||
      port.find('/') != std::string::npos)
    return Kind::network_switch;
  // A switch's own management port is eth0.
  return port.starts_with("eth") && port != "eth0" ? Kind::server : Kind::unknown;
}

Kind kind_by_name(const std::string& name) {
  const auto has = [&](Words parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return base::lower(name).find(part) != std::string::npos; });
  };
  if (has({"leaf", "spine", "switch", "交换机"}) ||
      has_word(name, {"sw", "tor", "core", "agg", "aggregation", "access", "router", "gateway"})) {
    return Kind::network_switch;
  }
  return has({"gpu", "server", "host", "node", "dgx", "服务器"}) ? Kind::server : Kind::unknown;
}

/// By ports, then by names. Of the rest, those with the fewest cables are servers, and their peers switches.
void tell_kinds(Found& found) {
  const std::vector<std::vector<int>> cables = found.cables_by_node();
  std::vector<int> open;
  for (int i = 0; i < std::ssize(found.nodes); ++i) {
    Node& node = found.nodes[i];
    if (node.kind != Kind::unknown || cables[i].empty()) continue;
    for (const int position : cables[i]) {
      const Cable& cable = found.cables[position];
      const Kind kind = kind_by_port(cable.a.node == i ? cable.a.port : cable.b.port);
      if (kind != Kind::unknown && !node.is_switch()) node.kind = kind;
    }
    if (node.kind == Kind::unknown) node.kind = kind_by_name(node.name);
    if (cables[i].size() > most_nics * 4 || found.cables[cables[i].front()].source == Source::infiniband)
      node.kind = Kind::network_switch;
    if (node.kind == Kind::unknown) open.push_back(i);
  }
  std::ranges::stable_sort(open, {}, [&](int node) { return cables[node].size(); });
  std::vector<std::string> guessed;
  for (const int node : open) {
    const bool serves = std::ranges::any_of(cables[node], [&](int position) {
      return found.nodes[found.cables[position].a.node].is_server() ||
             found.nodes[found.cables[position].b.node].is_server();
    });
    found.nodes[node].kind = serves || cables[node].size() > most_nics ? Kind::network_switch : Kind::server;
    if (found.nodes[node].is_server()) guessed.push_back(found.nodes[node].name);
  }
  found.report("assumed-servers", Severity::warning, "device",
               "Having few cables is all that marks these as servers", guessed,
               "Remove any switch from 'servers' in the description.");
}

bool is_management(const Found& found, const End& end) {
  const Node& node = found.nodes[end.node];
  const std::string port = base::lower(end.port);
  return node.role.starts_with("oob") ||
         (node.is_switch() && (port == "eth0" || has_word(node.name, {"oob", "mgmt", "bmc", "ipmi"}))) ||
         begins(port,
                {"mgmt", "management", "ma1", "meth", "mge", "m-gig", "fxp", "bmc", "ipmi", "ilo", "idrac"});
}

/// Takes cables out, unless none would be left.
template <class Fits>
void leave_out(Found& found, std::string_view message, const Fits& fits) {
  if (std::ranges::all_of(found.cables, fits)) return;
  std::vector<std::string> gone;
  std::erase_if(found.cables, [&](const Cable& cable) {
    if (fits(cable)) gone.push_back(found.show(cable));
    return fits(cable);
  });
  found.report("left-out", Severity::note, "cable", message, gone);
}

/// A description needs servers, and switches do not see those that send no LLDP.
void assume_servers(Found& found) {
  const std::vector<std::vector<int>> cables = found.cables_by_node();
  std::vector<int> leaves;
  for (int i = 0; i < std::ssize(cables); ++i) {
    if (!cables[i].empty() && found.nodes[i].is_server()) return;
    if (!cables[i].empty()) leaves.push_back(i);
  }
  const auto is_other = [&](int node) {
    return base::lower(found.nodes[node].name).find("leaf") == std::string::npos;
  };
  if (!std::ranges::all_of(leaves, is_other)) std::erase_if(leaves, is_other);
  std::vector<std::string> names;
  for (const int leaf : leaves) {
    Cable cable = found.cables[cables[leaf].front()];
    cable.a = {static_cast<int>(found.nodes.size())};
    cable.b = {leaf};
    cable.length.reset();
    found.cables.push_back(cable);
    found.nodes.push_back(
        {Kind::server, names.emplace_back("placeholder-" + std::to_string(names.size() + 1))});
  }
  found.report("assumed-servers", Severity::warning, "placeholder",
               "No server was found, so each leaf gets a made-up one", names,
               "Run lldpd on the servers and collect again, or add a cable sheet.");
}

}  // namespace

void sort_out(Found& found) {
  leave_out(found, "Cables to a simulator's fake devices are left out", [&](const Cable& cable) {
    return found.nodes[cable.a.node].role == "fake" || found.nodes[cable.b.node].role == "fake";
  });
  leave_out(found, "Loops back to the same device are left out",
            [](const Cable& cable) { return cable.a.node == cable.b.node; });
  std::erase_if(found.cables, [](const Cable& cable) { return cable.a.node == cable.b.node; });
  tell_kinds(found);
  leave_out(found, "Management links are left out", [&](const Cable& cable) {
    return cable.source != Source::infiniband && cable.source != Source::scheduler &&
           (is_management(found, cable.a) || is_management(found, cable.b));
  });
  assume_servers(found);
  const std::vector<std::vector<int>> cables = found.cables_by_node();
  std::vector<std::string> alone;
  for (std::size_t i = 0; i < cables.size(); ++i) {
    if (cables[i].empty())
      alone.push_back(found.nodes[i].name.empty() ? "one with no name" : found.nodes[i].name);
  }
  found.report("left-out", Severity::note, "device", "Devices with no cable in a fabric are left out", alone);
}

bool is_named_like_a_server(const std::string& name, const std::vector<std::string>& ports) {
  const auto is_of_a_switch = [](const std::string& port) {
    return kind_by_port(port) == Kind::network_switch;
  };
  return kind_by_name(name) == Kind::server && ports.size() <= most_nics &&
         std::ranges::none_of(ports, is_of_a_switch);
}

}  // namespace closwright::importer::fabric
