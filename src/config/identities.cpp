#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <unordered_map>

#include "base/csv_writer.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "config/steps.hpp"

namespace closwright::config {
namespace {

constexpr std::size_t longest_host_name = 63;  // RFC 1035's label, and the least of the dialects' limits.
constexpr std::size_t longest_interface = 15;  // Linux's IFNAMSIZ.

bool is_plain(std::string_view word, std::size_t longest, std::string_view more = "") {
  const auto alphanumeric = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !word.empty() && word.size() <= longest && alphanumeric(word.front()) &&
         word.find("..") == std::string_view::npos && std::ranges::all_of(word, [&](char c) {
           return alphanumeric(c) || c == '.' || c == '-' || c == '_' ||
                  more.find(c) != std::string_view::npos;
         });
}

void require_plain(const base::Location& where, std::string_view what, const std::string& word,
                   std::size_t longest, std::string_view remedy = "", std::string_view more = "") {
  if (is_plain(word, longest, more)) return;
  throw base::InputError(where, fmt::format("{} {} cannot stand in a config", what, base::quote(word)),
                         fmt::format("Use at most {} ASCII letters, digits, dots, dashes and underscores, "
                                     "with a letter or digit first.{}",
                                     longest, remedy));
}

std::string hex_digits(std::string_view text) {
  std::string digits = base::lower(text);
  if (digits.starts_with("0x")) digits.erase(0, 2);
  std::erase_if(digits, [](char c) { return c == ':' || c == '-' || c == '.'; });
  return digits.find_first_not_of("0123456789abcdef") == std::string::npos ? digits : "";
}

std::uint64_t parse_guid(const std::string& text) {
  const std::string digits = hex_digits(text);
  // Without its 0x, a short one may be what a spreadsheet has made of it.
  const bool whole = digits.size() == 16 || (digits.size() < 16 && base::lower(text).starts_with("0x"));
  std::uint64_t guid = 0;
  if (whole) std::from_chars(digits.data(), digits.data() + digits.size(), guid, 16);
  if (guid == 0)
    throw base::ValueError(base::quote(text) + " is not a GUID",
                           "Write it as 0x0002c90300a1b2c3, in a column of text.");
  return guid;
}

std::string parse_mac(const std::string& text) {
  std::string digits = hex_digits(text);
  if (digits.size() != 12)
    throw base::ValueError(base::quote(text) + " is not a MAC address", "Write it as 0c:42:a1:00:00:01.");
  for (std::size_t at = 10; at > 0; at -= 2) digits.insert(at, ":");
  return digits;
}

Prefix parse_management(const std::string& text) {
  if (const std::optional<Prefix> address = base::parse_prefix(text)) return *address;
  throw base::ValueError(base::quote(text) + " is not an IPv4 address", "Write it as 192.168.0.11/24.");
}

/// Reads the inventory into the intent.
class Inventory {
 public:
  explicit Inventory(Intent& intent) : intent_(intent) {
    for (Host& host : intent.hosts) hosts_.emplace(host.planned, &host);
    for (Fabric& owner : intent.fabrics) {
      for (Switch& box : owner.switches) switches_[box.planned].emplace_back(&owner, &box);
    }
  }

  void read(const std::filesystem::path& path) {
    static constexpr std::array<base::Column, 10> columns{{{"device"},
                                                           {"port", false},
                                                           {"fabric", false},
                                                           {"name", false},
                                                           {"serial", false},
                                                           {"guid", false},
                                                           {"management", false},
                                                           {"mac", false},
                                                           {"interface", false},
                                                           {"rdma_device", false}}};
    base::read_table(path, columns, intent_.findings, [&](const base::Row& row) {
      once(row, fmt::format("{} {} {}", row.cells[device], row.cells[port], row.cells[fabric]),
           "this device and port");
      if (const auto host = hosts_.find(std::string(base::unguard_cell(row.cells[device])));
          host != hosts_.end()) {
        add_host(row, *host->second);
      } else {
        add_switch(row, find_switch(row));
      }
    });
  }

 private:
  enum Column : std::uint8_t {
    device,
    port,
    fabric,
    name,
    serial,
    guid,
    management,
    mac,
    interface,
    rdma_device
  };

  void once(const base::Row& row, const std::string& key, std::string_view what) {
    const auto [first, is_new] = lines_.try_emplace(fmt::format("{}\n{}", what, key), row.where.line);
    if (!is_new)
      throw base::InputError(row.where, fmt::format("line {} has {} too", first->second, what),
                             "Correct one of the two.");
  }

  static void refuse(const base::Row& row, std::initializer_list<Column> columns, std::string_view subject,
                     std::string_view remedy) {
    for (const Column column : columns) {
      if (!row.cells[column].empty())
        throw base::InputError(row.where, fmt::format("{} has no '{}'", subject, row.columns[column].name),
                               remedy);
    }
  }

  template <class Parser>
  static auto parsed(const base::Row& row, Column column, const Parser& parser) {
    return base::located(row.where, row.columns[column].name, [&] { return parser(row.cells[column]); });
  }

  void take_guid(const base::Row& row, std::optional<std::uint64_t>& target) {
    if (row.cells[guid].empty()) return;
    const std::uint64_t value = parsed(row, guid, parse_guid);
    once(row, std::to_string(value), "this GUID");
    target = value;
  }

  void take_mac(const base::Row& row, std::string& target) {
    if (row.cells[mac].empty()) return;
    target = parsed(row, mac, parse_mac);
    once(row, target, "this MAC address");
  }

  static void take_word(const base::Row& row, Column column, std::string& target, std::size_t longest,
                        std::string_view more = "") {
    if (row.cells[column].empty()) return;
    require_plain(row.where, row.columns[column].name, row.cells[column], longest, "", more);
    target = row.cells[column];
  }

  void add_identity(const base::Row& row, Identity& identity) {
    refuse(row, {interface, rdma_device}, "a whole device", "Name the port that it belongs to.");
    take_word(row, name, identity.name, longest_host_name);
    take_word(row, serial, identity.serial, longest_host_name);
    take_mac(row, identity.mac);
    if (row.cells[management].empty()) return;
    const Prefix address = parsed(row, management, parse_management);
    once(row, base::dotted(address.address), "this management address");
    identity.management = address;
  }

  template <class Port>
  static Port& find_port(const base::Row& row, const std::vector<Port*>& ports) {
    std::vector<std::string> labels(ports.size());
    std::ranges::transform(ports, labels.begin(), &Port::label);
    const auto count = std::ranges::count(labels, row.cells[port]);
    if (count == 1) return **std::ranges::find(ports, row.cells[port], &Port::label);
    throw base::InputError(
        row.where,
        fmt::format("{} has {} port {} with a cable", base::quote(row.cells[device]),
                    count == 0 ? "no" : "more than one", base::quote(row.cells[port])),
        count == 0 ? base::suggest(row.cells[port], labels) : "Name its fabric in a column 'fabric'.");
  }

  void add_host(const base::Row& row, Host& host) {
    if (row.cells[port].empty()) {
      refuse(row, {guid}, "a whole server", "Give each of its ports a row, with the port's GUID.");
      add_identity(row, host);
      return;
    }
    refuse(row, {name, serial, management}, "a port", "Put it in a row without a port.");
    std::vector<Nic*> nics;
    for (Nic& nic : host.nics) {
      if (row.cells[fabric].empty() || row.cells[fabric] == intent_.fabrics[nic.fabric].name)
        nics.push_back(&nic);
    }
    Nic& nic = find_port(row, nics);
    take_guid(row, nic.guid);
    take_mac(row, nic.mac);
    take_word(row, interface, nic.interface, longest_interface);
    take_word(row, rdma_device, nic.rdma_device, longest_host_name);
  }

  Switch& find_switch(const base::Row& row) {
    std::vector<Switch*> matches;
    if (const auto found = switches_.find(std::string(base::unguard_cell(row.cells[device])));
        found != switches_.end()) {
      for (const auto& [owner, box] : found->second) {
        if (row.cells[fabric].empty() || row.cells[fabric] == owner->name) matches.push_back(box);
      }
    }
    if (matches.size() == 1) return *matches.front();
    std::vector<std::string> names;
    names.reserve(switches_.size() + hosts_.size());
    for (const auto& entry : switches_) names.push_back(entry.first);
    for (const Host& host : intent_.hosts) names.push_back(host.planned);
    throw base::InputError(
        row.where,
        fmt::format("the plan has {} device {}{}", matches.empty() ? "no" : "more than one",
                    base::quote(row.cells[device]), row.cells[fabric].empty() ? "" : " on that fabric"),
        matches.empty() ? base::suggest(row.cells[device], names) : "Name its fabric in a column 'fabric'.");
  }

  void add_switch(const base::Row& row, Switch& box) {
    if (row.cells[port].empty()) {
      add_identity(row, box);
      take_guid(row, box.guid);
      return;
    }
    refuse(row, {name, serial, guid, management, mac, rdma_device}, "a switch's port",
           "Put it in a row without a port.");
    std::vector<SwitchPort*> ports(box.ports.size());
    std::ranges::transform(box.ports, ports.begin(), [](SwitchPort& own) { return &own; });
    take_word(row, interface, find_port(row, ports).given, longest_host_name, "/:");
  }

  Intent& intent_;
  std::unordered_map<std::string, Host*> hosts_;
  std::map<std::string, std::vector<std::pair<Fabric*, Switch*>>> switches_;
  std::unordered_map<std::string, int> lines_;
};

bool is_rdma_name(std::string_view label) {
  return std::ranges::any_of(std::array{"mlx", "bnxt_re", "irdma", "hfi1_", "ionic_", "roce", "hns_"},
                             [&](const char* start) { return label.starts_with(start); });
}

/// What the inventory has left open: from the description, from a cable list's labels, or else assumed.
void name_nics(const Intent& intent, Host& host) {
  for (std::size_t i = 0; i < host.nics.size(); ++i) {
    Nic& nic = host.nics[i];
    const Fabric& fabric = intent.fabrics[nic.fabric];
    const description::FabricConfiguration& settings = *fabric.settings;
    const std::uint32_t position = fabric.graph->endpoints[nic.node].nic;
    const auto listed = [&](const std::vector<std::string>& names, const char* key) {
      if (names.empty()) return std::string();
      if (position < names.size()) return names[position];
      throw base::InputError(
          settings.where,
          fmt::format("config.fabrics.{}.{}: {} has more ports on this fabric than these {}", fabric.name,
                      key, host.name, names.size()),
          "List one name for each port.");
    };
    if (nic.interface.empty()) nic.interface = listed(settings.interfaces, "interfaces");
    if (nic.rdma_device.empty()) nic.rdma_device = listed(settings.rdma_devices, "rdma_devices");
    const bool own_label = fabric.graph->design.kind == "file" &&
                           nic.label.find_first_not_of("0123456789p") != std::string::npos &&
                           is_plain(nic.label, longest_interface);
    std::string& labelled = is_rdma_name(nic.label) ? nic.rdma_device : nic.interface;
    if (own_label && labelled.empty()) labelled = nic.label;
    nic.names_assumed = (nic.interface.empty() && !fabric.infiniband) ||
                        (nic.rdma_device.empty() && fabric.spec->transport != description::Transport::tcp);
    const auto [interface, rdma_device] = guessed_names(intent, host, nic);
    if (nic.interface.empty()) nic.interface = interface;
    if (nic.rdma_device.empty()) nic.rdma_device = rdma_device;
    require_plain(settings.where, "the interface", nic.interface, longest_interface);
    require_plain(settings.where, "the RDMA device", nic.rdma_device, longest_host_name);
    if (std::ranges::count(std::span(host.nics).first(i), nic.interface, &Nic::interface) > 0) {
      throw base::InputError(
          settings.where, fmt::format("{} has two interfaces {}", host.name, base::quote(nic.interface)),
          fmt::format("Name them in config.fabrics.{}.interfaces, or in the inventory.", fabric.name));
    }
  }
}

void check_names(Intent& intent) {
  constexpr std::string_view rename = " Or give it such a name in the inventory.";
  std::unordered_map<std::string, const Identity*> seen;
  const auto check = [&](const base::Location& where, const Identity& device) {
    require_plain(where, "the name", device.name, longest_host_name, rename);
    // Host names and some file systems know no letter case.
    const auto [first, is_new] = seen.try_emplace(base::lower(device.name), &device);
    if (is_new) return;
    throw base::InputError(
        where,
        fmt::format("the devices {} and {} would both be called {}", base::quote(first->second->planned),
                    base::quote(device.planned), base::quote(device.name)),
        "Give one of them another name, there or in the inventory.");
  };
  for (const Fabric& fabric : intent.fabrics)
    require_plain(fabric.spec->where, "the fabric's name", fabric.name, longest_host_name);
  for (const Host& host : intent.hosts) check(host.group->where, host);
  for (Fabric& fabric : intent.fabrics) {
    for (Switch& box : fabric.switches) {
      check(fabric.spec->where, box);
      for (SwitchPort& port : box.ports) {
        require_plain(fabric.spec->where, box.name + "'s port", port.label, longest_host_name, "", "/:");
        port.peer =
            port.server == none ? fabric.switches[port.peer_switch].name : intent.hosts[port.server].name;
        require_plain(fabric.spec->where, base::printable(port.peer) + "'s port", port.peer_label,
                      longest_host_name, "", "/:");
      }
    }
  }
}

}  // namespace

std::pair<std::string, std::string> guessed_names(const Intent& intent, const Host& host, const Nic& nic) {
  const Fabric& fabric = intent.fabrics[nic.fabric];
  const auto position = &nic - host.nics.data();
  // The driver makes one RDMA device of a bond's two ports.
  const auto bonded =
      std::count_if(host.nics.data(), &nic, [](const Nic& other) { return !other.bond.empty(); });
  return {fmt::format("{:.10}{}", fabric.name, fabric.graph->endpoints[nic.node].nic),
          nic.bond.empty() ? fmt::format("mlx5_{}", position) : fmt::format("mlx5_bond_{}", bonded / 2)};
}

void add_identities(Intent& intent) {
  if (const auto& path = intent.description->configuration->inventory) Inventory(intent).read(*path);
  check_names(intent);
  for (Host& host : intent.hosts) name_nics(intent, host);
}

}  // namespace closwright::config
