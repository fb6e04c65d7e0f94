#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"
#include "formats/observed/links/subnet.hpp"

namespace closwright::formats::links {
namespace {

using Kind = Wiring::Kind;

struct NodeLine {
  Kind kind = Kind::unknown;
  int ports = 0;
  std::string_view id;
  std::string_view comment;
};

/// Switch 65 "S-2c5eab0300b87b40" # "leaf1" enhanced port 0 lid 73 lmc 0
std::optional<NodeLine> node_line(std::string_view text) {
  Scan scan(text);
  const std::string_view type = scan.word();
  if (!is_one_of(type, {"Switch", "Ca", "Hca", "Rt"})) return {};
  NodeLine node{type == "Switch" ? Kind::network_switch : Kind::adapter, scan.small()};
  if (type == "Rt") node.kind = Kind::unknown;
  scan.expect("\"");
  node.id = scan.until("\"");
  node.comment = scan.rest;
  return scan.ok ? std::optional(node) : std::nullopt;
}

/// A comment's description in quotes, and the text on either side of it.
struct Comment {
  explicit Comment(std::string_view text) : after(text) {
    const std::size_t open = text.find('"');
    const std::size_t close = text.rfind('"');
    if (open == close) return;
    before = text.substr(0, open);
    description = text.substr(open + 1, close - open - 1);
    after = text.substr(close + 1);
  }

  std::string_view before;
  std::string_view description;
  std::string_view after;
};

int lid_in(std::string_view text) {
  Scan scan(text);
  scan.until("lid ");
  const int lid = scan.small();
  return scan.ok ? lid : 0;
}

/// [1], then any of [ext 3], a label such as (1/17/1), and a port GUID in parentheses.
void read_port(Scan& scan, Wiring::End& end) {
  scan.expect("[");
  end.number = scan.small();
  scan.expect("]");
  while (scan.ok) {
    if (scan.accept("[ext")) {
      end.label = base::trim(scan.until("]"));
    } else if (scan.accept("(")) {
      const std::string_view inside = scan.until(")");
      const std::optional<std::uint64_t> guid = inside.size() > 3 ? whole_number(inside, 16) : std::nullopt;
      end.guid = guid.value_or(end.guid);
      if (!guid) end.label = inside;
    } else {
      break;
    }
  }
}

/// The topology file, which is also ibsim's input. There, ids are names, and the rest may be left out.
class TopologyFile {
 public:
  Subnet subnet;

  bool read(std::string_view text, int line) {
    if (text.starts_with('[')) return port(text, line);
    if (text.starts_with('#') || is_progress(text) || text.starts_with("Chassis ") ||
        text.starts_with("Hostname:") || text == "Non-Chassis Nodes") {
      return true;
    }
    if (const std::optional<NodeLine> node = node_line(text)) {
      begin(*node, line);
      return true;
    }
    // The ports below a damaged heading must not go to the node above it.
    if (has(text, " \"") && !has_any(text, {"ibwarn", "src/"})) current_ = -1;
    return attribute(text);
  }

 private:
  bool attribute(std::string_view text) {
    Scan scan(text);
    const std::string_view key = scan.until("=");
    const std::uint64_t value = scan.number();
    if (!scan.ok ||
        !is_one_of(key, {"vendid", "devid", "sysimgguid", "switchguid", "caguid", "hcaguid", "rtguid"}))
      return false;
    current_ = -1;
    if (key == "devid") {
      next_.part = static_cast<int>(value & UINT16_MAX);
    } else if (key != "vendid") {
      (key == "sysimgguid" ? next_.system_guid : next_.guid) = value;
    }
    return true;
  }

  int device(std::string_view id, std::string_view description, int line) {
    const bool coded = id.size() == 18 && id[1] == '-';
    const std::optional<std::uint64_t> guid = coded ? whole_number(id.substr(2), 16) : std::nullopt;
    const int position = guid ? subnet.device(*guid, line) : subnet.device(id, line);
    Wiring::Device& found = subnet[position];
    if (found.description.empty()) found.description = guid ? description : id;
    if (guid && found.kind == Kind::unknown && id[0] != 'R')
      found.kind = id[0] == 'S' ? Kind::network_switch : Kind::adapter;
    return position;
  }

  void begin(const NodeLine& node, int line) {
    const Comment comment(node.comment);
    current_ = device(node.id, comment.description, line);
    lid_ = lid_in(comment.after);
    Wiring::Device& found = subnet[current_];
    if (!comment.description.empty()) found.description = comment.description;
    if (found.guid == 0) found.guid = next_.guid;
    found.kind = node.kind;
    found.system_guid = next_.system_guid;
    found.part = next_.part;
    found.ports = node.ports;
    found.complete = true;
    found.line = line;
    next_ = {};
  }

  bool port(std::string_view text, int line) {
    Scan scan(text);
    Wiring::Link link{.line = line};
    read_port(scan, link.a);
    scan.expect("\"");
    const std::string_view peer = scan.until("\"");
    read_port(scan, link.b);
    if (!scan.ok || current_ < 0) return false;
    const Comment comment(scan.rest);
    link.a.device = current_;
    link.a.lid = subnet[current_].kind == Kind::network_switch ? lid_ : lid_in(comment.before);
    link.b.device = device(peer, comment.description, line);
    link.b.lid = lid_in(comment.after);
    Scan words(comment.after);
    for (std::string_view word = words.word(); !word.empty() && !set_rate(link, word);) word = words.word();
    return subnet.add(std::move(link));
  }

  Wiring::Device next_;
  int current_ = -1;
  int lid_ = 0;
};

void read_topology(const Capture& capture, Observation& seen) {
  TopologyFile file;
  each_line(capture, seen, [&](std::string_view text, int line) { return file.read(text, line); });
  file.subnet.finish(seen);
  const std::vector<Wiring::Device>& devices = seen.as<Wiring>()->devices;
  if (std::ranges::all_of(devices,
                          [](const Wiring::Device& d) { return d.ports == 0 || d.system_guid == 0; }))
    seen.kind = "ibsim-net";
  const auto unlisted = std::ranges::count(devices, false, &Wiring::Device::complete);
  if (unlisted == 0) return;
  seen.findings.push_back({"partial-dump",
                           base::Severity::warning,
                           seen.where.file + " names " + base::counted(unlisted, "peer") +
                               " without a record of its own. The file may be cut short.",
                           {seen.where.file},
                           "Save the whole output of ibnetdiscover."});
}

struct PortsEnd {
  Kind kind = Kind::unknown;
  Wiring::End end;
};

/// CA 134 1 0x7cfe9003003b4bde
PortsEnd ports_end(Scan& scan) {
  const std::string_view type = scan.word();
  scan.ok = scan.ok && is_one_of(type, {"CA", "SW", "RT"});
  PortsEnd found;
  if (type != "RT") found.kind = type == "SW" ? Kind::network_switch : Kind::adapter;
  found.end.lid = scan.small();
  found.end.number = scan.small();
  scan.expect("0x");
  found.end.guid = scan.number(16);
  return found;
}

/// A line of `ibnetdiscover -p`: one end, the rate, and either "- OTHER END ( 'a' - 'b' )" or "'a'".
bool read_ports_line(Subnet& subnet, std::string_view text, int line) {
  const auto settle = [&](PortsEnd found, std::string_view description) {
    found.end.device = subnet.device(found.end.guid, line);
    subnet[found.end.device].kind = found.kind;
    subnet[found.end.device].description = description;
    if (found.kind == Kind::network_switch) found.end.guid = 0;
    return found.end;
  };
  Scan scan(text);
  const PortsEnd near = ports_end(scan);
  const int width = Scan(scan.word()).small();
  Wiring::Link link{.line = line};
  set_rate(link, width, scan.word());
  const bool cabled = scan.accept("-");
  const PortsEnd far = cabled ? ports_end(scan) : PortsEnd{};
  scan.until("'");
  const std::string_view description = cabled ? scan.until("' - '") : scan.until_last("'");
  const std::string_view peer = cabled ? scan.until_last("'") : "";
  if (!scan.ok) return false;
  link.a = settle(near, description);
  subnet.list_port(link.a.device, link.a.number);
  if (!cabled) {
    subnet.add_idle(link.a);
    return true;
  }
  link.b = settle(far, peer);
  return subnet.add(std::move(link));
}

void read_ports(const Capture& capture, Observation& seen) {
  Subnet subnet;
  each_line(capture, seen, [&](std::string_view text, int line) {
    return is_progress(text) || text.starts_with('#') || read_ports_line(subnet, text, line);
  });
  subnet.finish(seen);
}

}  // namespace

Reader ibnetdiscover() {
  return {"ibnetdiscover",
          [](const Capture& capture) {
            return early(capture, [](std::string_view text) { return node_line(text).has_value(); });
          },
          read_topology};
}

Reader ibnetdiscover_ports() {
  return {"ibnetdiscover",
          [](const Capture& capture) {
            return early(capture, [](std::string_view text) {
              Scan scan(text);
              ports_end(scan);
              return scan.ok;
            });
          },
          read_ports};
}

}  // namespace closwright::formats::links
