#include <fmt/core.h>

#include <array>
#include <map>

#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"
#include "formats/observed/links/subnet.hpp"

namespace closwright::formats::links {
namespace {

using Kind = Wiring::Kind;

/// ibdiagnet quotes descriptions, and escapes nothing inside them.
void split_cells(std::string_view text, std::vector<std::string_view>& cells) {
  cells.clear();
  while (true) {
    const std::size_t close = text.starts_with('"') ? text.find("\",", 1) : 0;
    const std::size_t end = text.find(',', close);
    cells.push_back(unquoted(text.substr(0, end)));
    if (end == std::string_view::npos) return;
    text.remove_prefix(end + 1);
  }
}

struct Record {
  std::vector<std::string_view> names;
  std::vector<std::string_view> cells;
  int line = 0;

  /// Versions differ in the case of names, as in NodeGUID and NodeGuid.
  [[nodiscard]] std::string_view text(std::string_view name) const {
    const auto alike = [](char a, char b) { return (a | ' ') == (b | ' '); };
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (std::ranges::equal(names[i], name, alike)) return cells[i];
    }
    return {};
  }
  [[nodiscard]] std::uint64_t number(std::string_view name) const {
    return whole_number(text(name)).value_or(0);
  }
  [[nodiscard]] int small(std::string_view name) const { return static_cast<int>(number(name) & UINT16_MAX); }
};

/// PortInfo's LinkSpeedActive, with the extended speeds in the bytes above it. The highest bit counts.
std::string_view generation_of(std::uint64_t code) {
  constexpr std::array<std::pair<std::uint64_t, std::string_view>, 9> bits{{{0x1000000, "XDR"},
                                                                            {0x800, "NDR"},
                                                                            {0x400, "HDR"},
                                                                            {0x200, "EDR"},
                                                                            {0x100, "FDR"},
                                                                            {0x10000, "FDR10"},
                                                                            {4, "QDR"},
                                                                            {2, "DDR"},
                                                                            {1, "SDR"}}};
  constexpr std::uint64_t known = 0x1010f07;
  for (const auto& [bit, name] : bits) {
    if ((code & bit) != 0 && (code & ~known) == 0) return name;
  }
  return {};
}

int width_of(std::uint64_t code) {
  constexpr std::array<int, 5> lanes{1, 4, 8, 12, 2};
  for (std::size_t bit = 0; bit < lanes.size(); ++bit) {
    if (code == 1U << bit) return lanes[bit];
  }
  return 0;
}

class Database {
 public:
  Database(const Capture& capture, Observation& seen) : seen_(seen) {
    std::string_view open;
    for (const Line& line : capture.lines) {
      const std::string_view text = base::trim(line.text);
      if (text.starts_with("START_")) {
        open = text.substr(6);
      } else if (text.starts_with("END_") && text.substr(4) == open) {
        open = {};
      } else if (!text.empty() && !text.starts_with('#')) {
        open.empty() ? seen.skip(line) : sections_[open].push_back(line);
      }
    }
    if (!open.empty() || !sections_.contains("LINKS")) {
      throw base::InputError(capture.at(capture.lines.back()), "the database is cut short here",
                             "Copy the whole of ibdiagnet2.db_csv.");
    }
  }

  void read() {
    each("NODES", "NodeGUID", &Database::node);
    each("NODES_INFO", "NodeGUID", &Database::firmware);
    each("PORTS", "NodeGUID", &Database::port);
    each("PORT_HIERARCHY_INFO", "NodeGUID", &Database::label);
    each("LINKS", "NodeGuid1", &Database::link);
    each("PM_INFO", "NodeGUID", &Database::counters);
    for (const auto& [key, port] : ports_) {
      if (key.second > 0 && !subnet_.has_link(key.first, key.second))
        subnet_.add_idle(end_of(key.first, key.second));
    }
    subnet_.finish(seen_);
  }

 private:
  struct Port {
    Wiring::End end;
    int width = 0;
    std::string_view generation;
    std::uint64_t state = 0;
  };

  void each(std::string_view section, std::string_view key,
            bool (Database::*understand)(int, const Record&)) {
    Record record;
    for (const Line& line : sections_[section]) {
      const bool heading = record.names.empty();
      split_cells(line.text, heading ? record.names : record.cells);
      if (heading) continue;
      record.line = line.number;
      const std::uint64_t guid = record.cells.size() >= record.names.size() ? record.number(key) : 0;
      if (guid == 0 || !(this->*understand)(subnet_.device(guid, line.number), record)) seen_.skip(line);
    }
  }

  bool node(int position, const Record& record) {
    Wiring::Device& device = subnet_[position];
    const std::uint64_t type = record.number("NodeType");
    if (type == 1 || type == 2) device.kind = type == 1 ? Kind::adapter : Kind::network_switch;
    device.description = record.text("NodeDesc");
    device.system_guid = record.number("SystemImageGUID");
    device.part = record.small("DeviceID");
    device.ports = record.small("NumPorts");
    device.complete = true;
    return true;
  }

  bool firmware(int position, const Record& record) {
    const std::string prefix = record.number("FWInfo_Extended_Major") > 0 ? "FWInfo_Extended_" : "FWInfo_";
    if (const std::uint64_t major = record.number(prefix + "Major"); major > 0) {
      subnet_[position].firmware = fmt::format("{}.{}.{:04}", major, record.number(prefix + "Minor"),
                                               record.number(prefix + "SubMinor"));
      subnet_[position].psid = record.text("FWInfo_PSID");
    }
    return true;
  }

  bool port(int position, const Record& record) {
    Port& found = ports_[{position, record.small("PortNum")}];
    found.end.lid = record.small("LID");
    if (subnet_[position].kind != Kind::network_switch) found.end.guid = record.number("PortGuid");
    found.width = width_of(record.number("LinkWidthActv"));
    found.generation = generation_of(record.number("LinkSpeedActv"));
    found.state = record.number("PortState");
    return true;
  }

  bool label(int position, const Record& record) {
    const auto found = ports_.find({position, record.small("PortNum")});
    if (found != ports_.end() && record.text("Label") != "N/A")
      found->second.end.label = record.text("Label");
    return true;
  }

  /// A switch's LID stands at its port 0.
  Wiring::End end_of(int position, int number) {
    Wiring::End end = ports_[{position, number}].end;
    end.device = position;
    end.number = number;
    if (const auto own = ports_.find({position, 0}); own != ports_.end()) end.lid = own->second.end.lid;
    return end;
  }

  bool link(int position, const Record& record) {
    if (record.number("NodeGuid2") == 0) return false;
    Wiring::Link link{
        end_of(position, record.small("PortNum1")),
        end_of(subnet_.device(record.number("NodeGuid2"), record.line), record.small("PortNum2"))};
    const Port& port = ports_[{position, link.a.number}];
    set_rate(link, port.width, port.generation);
    if (port.state == 2 || port.state == 3) set_state(link, port.state == 2 ? "Init" : "Armed");
    link.line = record.line;
    return subnet_.add(std::move(link));
  }

  bool counters(int position, const Record& record) {
    const int number = record.small("PortNumber");
    Counters::Port port{subnet_[position].description, subnet_[position].guid, record.number("PortGUID"),
                        end_of(position, number).lid, number};
    port.line = record.line;
    port.counters.reserve(record.names.size());
    for (std::size_t i = 0; i < record.names.size(); ++i) {
      if (record.names[i] == "PortNumber" || record.names[i].ends_with("GUID")) continue;
      port.counters.push_back(port_counter(record.names[i], record.cells[i]));
    }
    subnet_.counters().ports.push_back(std::move(port));
    return true;
  }

  Observation& seen_;
  std::map<std::string_view, std::vector<Line>> sections_;
  std::map<std::pair<int, int>, Port> ports_;
  Subnet subnet_;
};

}  // namespace

Reader ibdiagnet_database() {
  return {"ibdiagnet-db",
          [](const Capture& capture) {
            return early(capture, [](std::string_view text) {
              return text == "START_NODES" || text == "START_RUN_INFO";
            });
          },
          [](const Capture& capture, Observation& seen) { Database(capture, seen).read(); }};
}

}  // namespace closwright::formats::links
