#include <fmt/core.h>

#include "formats/observed/links/neighbors.hpp"
#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"

/// The long form of every vendor, and of lldpd: a heading for each port, then "key: value" lines.
namespace closwright::formats::links {
namespace {

struct Heading {
  std::string_view port;
  std::optional<int> neighbors;
};

std::optional<Heading> heading_of(std::string_view text) {
  Scan scan(text);
  Heading heading;
  if (has(text, "LLDP neighbor-information of port")) {  // Comware and Ruijie.
    scan.until("[");
    heading.port = scan.until("]");
  } else if (scan.accept("Interface:")) {  // lldpd.
    heading.port = base::trim(scan.until(", via:"));
  } else if (scan.accept("Local Intf:")) {  // IOS.
    heading.port = scan.word();
  } else {  // EOS: "Interface Et1 detected 1 LLDP neighbors:". VRP: "GE1/0/1 has 1 neighbor(s):".
    const bool eos = scan.accept("Interface ");
    heading.port = scan.word();
    scan.expect(eos ? "detected" : "has");
    heading.neighbors = scan.small();
    scan.until("neighbor");
  }
  return scan.ok ? std::optional(heading) : std::nullopt;
}

std::string key_of(std::string_view text) {
  std::string key = base::lower(text);
  std::erase_if(key, [](char c) { return c == ' ' || c == '-' || c == '\t'; });
  return key;
}

std::string* field_of(Neighbor& neighbor, std::string_view key) {
  if (key == "chassisid") return &neighbor.chassis;
  if (key == "portid") return &neighbor.port;
  if (key == "localportid") return &neighbor.local;
  if (is_one_of(key, {"sysname", "systemname"})) return &neighbor.name;
  if (is_one_of(key, {"sysdescr", "systemdescription"})) return &neighbor.description;
  if (is_one_of(key, {"portdescr", "portdescription"})) return &neighbor.port_description;
  return is_one_of(key, {"mgmtip", "managementaddress", "managementaddressvalue"}) ? &neighbor.address
                                                                                   : nullptr;
}

class Detail {
 public:
  Neighbors neighbors;
  std::optional<int> announced;

  bool read(std::string_view text, int line) {
    if (const std::optional<Heading> heading = heading_of(text)) {
      port_ = heading->port;
      lldpd_ = text.starts_with("Interface:");
      in_neighbor_ = false;
      if (heading->neighbors) announced = announced.value_or(0) + *heading->neighbors;
      if (heading->neighbors == 0) neighbors.silent.emplace_back(port_);
      return true;
    }
    Scan scan(text);
    std::string key = key_of(scan.until(":"));
    std::string_view value = unquoted(scan.rest);
    if (key.ends_with("/subtype")) {
      key.resize(key.size() - 8);
      value = value.substr(0, value.rfind('/'));
    }
    if (key == "chassisid") {
      neighbors.heard.push_back({.local = std::string(port_), .line = line});
      neighbors.on_switch = !lldpd_;
      in_neighbor_ = true;
    }
    if (!in_neighbor_) return !port_.empty() || is_frame(text);
    std::string* field = field_of(neighbors.heard.back(), key);
    if (lldpd_ && (key == "chassisid" || key == "portid")) value = value.substr(value.find(' ') + 1);
    // EOS has a second "Port ID", of the link aggregation.
    if (field != nullptr && field->empty()) *field = value;
    return true;
  }

 private:
  static bool is_frame(std::string_view text) {
    return text.starts_with("---") || text.starts_with('(') ||
           has_any(text, {"LLDP neighbors:", "Capability codes", "Device ID"});
  }

  std::string_view port_;
  bool lldpd_ = false;
  bool in_neighbor_ = false;
};

void read_detail(const Capture& capture, Observation& seen) {
  Detail detail;
  each_line(capture, seen, [&](std::string_view text, int line) { return detail.read(text, line); });
  std::vector<Neighbor>& heard = detail.neighbors.heard;
  for (const Neighbor& neighbor : heard) {
    if (neighbor.local.empty()) seen.unread.push_back({neighbor.line, "a neighbour with no local port"});
  }
  std::erase_if(heard, [](const Neighbor& neighbor) { return neighbor.local.empty(); });
  if (detail.announced && *detail.announced != std::ssize(heard)) {
    seen.findings.push_back(
        {"partial-dump",
         base::Severity::warning,
         fmt::format("{}: the headings announce {}, and {} were found.", seen.where.text(),
                     base::counted(*detail.announced, "neighbour"), heard.size()),
         {seen.where.file},
         "Turn the pager off, and save the whole output."});
  }
  detail.neighbors.finish(capture, seen);
}

}  // namespace

Reader lldp_detail() {
  return {"lldp",
          [](const Capture& capture) {
            return early(capture, [](std::string_view text) {
              return text == "LLDP neighbors:" || text.starts_with("Local Port id:") ||
                     text.starts_with("Chassis id:") || heading_of(text);
            });
          },
          read_detail};
}

}  // namespace closwright::formats::links
