#include <map>

#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"
#include "formats/observed/links/subnet.hpp"

namespace closwright::formats::links {
namespace {

using Kind = Wiring::Kind;

/// { CA Ports:01 SystemGUID:.. NodeGUID:.. PortGUID:.. VenID:.. DevID:.. Rev:.. {gpu1 mlx5_0} LID:00b5 PN:01
/// }
Wiring::Device list_end(Scan& scan, Wiring::End& end) {
  const auto field = [&](std::string_view name) {
    scan.until(name);
    return scan.number(16);
  };
  Wiring::Device device{.complete = true};
  scan.expect("{");
  const std::string_view type = scan.word();
  if (type.starts_with("SW") || type.starts_with("CA"))
    device.kind = type[0] == 'S' ? Kind::network_switch : Kind::adapter;
  device.ports = static_cast<int>(field("Ports:") & UINT8_MAX);
  device.system_guid = field("SystemGUID:");
  device.guid = field("NodeGUID:");
  const std::uint64_t port_guid = field("PortGUID:");
  scan.until("DevID:");
  // OpenSM pads an adapter's id with zeros on the right.
  device.part = Scan(scan.word().substr(0, 4)).small(16);
  scan.until("{");
  device.description = scan.until("} LID:");
  end.guid = device.kind == Kind::network_switch ? 0 : port_guid;
  end.lid = scan.small(16);
  scan.expect("PN:");
  end.number = scan.small(16);
  scan.expect("}");
  return device;
}

void read_list(const Capture& capture, Observation& seen) {
  Subnet subnet;
  each_line(capture, seen, [&](std::string_view text, int line) {
    if (text.starts_with('#')) return true;
    const auto settle = [&](Wiring::Device device) {
      const int position = subnet.device(device.guid, line);
      device.line = subnet[position].line;
      subnet[position] = std::move(device);
      return position;
    };
    Scan scan(text);
    Wiring::Link link{.line = line};
    Wiring::Device a = list_end(scan, link.a);
    Wiring::Device b = list_end(scan, link.b);
    scan.expect("PHY=");
    const int width = scan.small();
    scan.until("LOG=");
    set_state(link, scan.word());
    scan.expect("SPD=");
    set_rate(link, width, scan.word());
    if (!scan.ok) return false;
    link.a.device = settle(std::move(a));
    link.b.device = settle(std::move(b));
    return subnet.add(std::move(link));
  });
  subnet.finish(seen);
}

bool is_dump_heading(std::string_view text) {
  return text.starts_with('#') && has(text, "PhysSta") && has(text, "Neighbor Guid");
}

/// A block for each switch, with a row for each of its ports.
class NetDump {
 public:
  Subnet subnet;

  /// "leaf1", Mellanox, 0xb0cf0e0300e5b940, LID 24
  bool begin(std::string_view text, int line) {
    Scan scan(text);
    scan.expect("\"");
    const std::string_view description = scan.until_last("\",");
    scan.until("0x");
    const std::uint64_t guid = scan.number(16);
    scan.until("LID");
    own_.lid = scan.small();
    own_.device = scan.ok ? subnet.device(guid, line) : -1;
    if (!scan.ok) return false;
    subnet[own_.device].kind = Kind::network_switch;
    subnet[own_.device].description = description;
    return true;
  }

  bool read(std::string_view text, int line) {
    if (text.starts_with('"')) return begin(text, line);
    if (is_dump_heading(text)) names_ = base::split(text, ':');
    return text.starts_with('#') || row(text, line);
  }

 private:
  bool row(std::string_view text, int line) {
    const std::size_t quote = std::min(text.find('"'), text.size());
    const std::vector<std::string_view> cells = base::split(text.substr(0, quote), ':');
    if (own_.device < 0 || names_.empty() || cells.size() + 1 < names_.size()) return false;
    const auto cell = [&](std::string_view name) {
      const std::size_t column = std::ranges::find(names_, name, base::trim) - names_.begin();
      return column < std::min(cells.size(), names_.size()) ? base::trim(cells[column]) : "";
    };
    Wiring::Link link{own_};
    link.line = line;
    Scan number(cell("IB#").empty() ? cell("#") : cell("IB#"));
    link.a.number = number.small();
    if (!number.ok) return false;
    if (cell("#") != std::to_string(link.a.number)) link.a.label = cell("#");
    subnet.list_port(own_.device, link.a.number);
    const std::optional<std::uint64_t> guid = whole_number(cell("Neighbor Guid"));
    if (!guid) {
      subnet.add_idle(link.a);
      return true;
    }
    link.b.device = subnet.device(*guid, line);
    link.b.lid = Scan(cell("NLID")).small();
    link.b.label = cell("N#");
    set_rate(link, Scan(cell("LWA")).small(), cell("LSA"));
    set_state(link, cell("Sta"));
    if (subnet[link.b.device].description.empty())
      subnet[link.b.device].description = unquoted(text.substr(quote));
    numbers_[{own_.device, std::string(cell("#"))}] = link.a.number;
    links_.push_back(std::move(link));
    return true;
  }

 public:
  /// A row names the far port by its label, whose number stands in that switch's own block.
  void connect(Observation& seen) {
    for (Wiring::Link& link : links_) {
      Wiring::Device& peer = subnet[link.b.device];
      const std::string label = link.b.label;
      const auto known = numbers_.find({link.b.device, label});
      if (peer.kind != Kind::network_switch) {
        peer.kind = Kind::adapter;
        link.b.guid = peer.guid;
      }
      link.b.number = known != numbers_.end()
                          ? known->second
                          : Scan(std::string_view(label).substr(label.rfind('/') + 1)).small();
      if (whole_number(label)) link.b.label.clear();
      const int line = link.line;
      if (!subnet.add(std::move(link))) seen.unread.push_back({line, "a port of this link has another link"});
    }
  }

 private:
  Wiring::End own_{-1};
  std::vector<std::string_view> names_;
  std::vector<Wiring::Link> links_;
  std::map<std::pair<int, std::string>, int> numbers_;
};

void read_dump(const Capture& capture, Observation& seen) {
  NetDump dump;
  each_line(capture, seen, [&](std::string_view text, int line) { return dump.read(text, line); });
  dump.connect(seen);
  dump.subnet.finish(seen);
}

}  // namespace

Reader ibdiagnet_list() {
  return {"ibdiagnet-lst",
          [](const Capture& capture) {
            return early(capture, [](std::string_view text) {
              return text.starts_with("{ ") && has(text, " NodeGUID:");
            });
          },
          read_list};
}

Reader ibdiagnet_dump() {
  return {"ibdiagnet-net-dump", [](const Capture& capture) { return early(capture, is_dump_heading); },
          read_dump};
}

}  // namespace closwright::formats::links
