#include <map>

#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"
#include "formats/observed/links/subnet.hpp"

namespace closwright::formats::links {
namespace {

using Kind = Wiring::Kind;

bool is_assigned(int lid) { return lid > 0 && lid < UINT16_MAX; }

/// [GUID] ["description"] LID PORT[EXTERNAL]
struct Side {
  std::uint64_t guid = 0;
  std::string_view description;
  Wiring::End end;
};

Side read_side(Scan& scan) {
  Side side;
  if (scan.accept("0x")) side.guid = scan.number(16);
  if (scan.accept("\"")) side.description = base::trim(scan.until_last("\""));
  side.end.lid = scan.small();
  side.end.number = scan.small();
  scan.expect("[");
  side.end.label = base::trim(scan.until("]"));
  return side;
}

/// For a device that has no heading of its own.
Kind guess_kind(std::string_view description, int port) {
  const bool like_a_switch =
      description.starts_with("MF0;") || has_any(description, {"Switch", "Quantum", "Infiniscale"});
  return port > 2 || like_a_switch ? Kind::network_switch : Kind::adapter;
}

class LinkInfo {
 public:
  bool read(std::string_view text, int line) {
    if (has(text, "==(")) return row(text, line);
    Scan scan(text);
    const bool is_switch = scan.accept("Switch");
    if (!is_switch && !scan.accept("CA:")) return text.starts_with('#');
    if (is_switch) scan.accept(":");
    heading_ = {is_switch ? scan.number() : 0, base::trim(scan.until_last(":"))};
    kind_ = is_switch ? Kind::network_switch : Kind::adapter;
    if (!scan.ok) heading_ = {};
    return scan.ok;
  }

  /// Without -l a peer has no GUID, and is found by its LID. Rows whose peer is listed go first: they may be
  /// the other end of one whose peer has no LID.
  void finish(Observation& seen) {
    std::ranges::stable_partition(rows_, [&](const Row& row) { return listed(row.far) >= 0; });
    for (Row& row : rows_) {
      int peer = listed(row.far);
      if (peer < 0 && subnet_.has_link(row.link.a.device, row.link.a.number)) continue;
      if (peer < 0) peer = stranger(row);
      row.link.b = row.far.end;
      row.link.b.device = peer;
      for (Wiring::End* end : {&row.link.a, &row.link.b}) {
        if (subnet_[end->device].kind == Kind::adapter) end->guid = subnet_[end->device].guid;
      }
      if (!subnet_.add(row.link)) seen.unread.push_back({row.link.line, std::string(row.text)});
    }
    subnet_.finish(seen);
  }

 private:
  struct Row {
    Wiring::Link link;
    Side far;
    std::string_view text;
  };

  /// NEAR ==( 4X 106.25 Gbps Active/ LinkUp)==> FAR "description" ( )
  bool row(std::string_view text, int line) {
    Scan scan(text);
    Scan left(scan.until("==("));
    const std::string_view middle = scan.until("==>");
    const Side near = read_side(left);
    const std::uint64_t guid = near.guid != 0 ? near.guid : heading_.guid;
    if (!left.ok || !scan.ok || guid == 0) return false;
    Row row{{near.end}, read_side(scan), text};
    row.link.line = line;
    row.link.a.device = own_device(guid, near, line);
    if (!scan.ok) {
      subnet_.add_idle(row.link.a);
      return has(middle, "Down");
    }
    scan.expect("\"");
    row.far.description = base::trim(scan.until_last("\""));
    Scan rate(middle);
    const int width = Scan(rate.word()).small();
    set_rate(row.link, width, has(middle, "FDR10") ? "FDR10" : rate.word());
    const std::string_view state = middle.substr(0, middle.find('/'));
    set_state(row.link, state.substr(state.rfind(' ') + 1));
    rows_.push_back(std::move(row));
    return true;
  }

  int own_device(std::uint64_t guid, const Side& near, int line) {
    const int position = subnet_.device(guid, line);
    Wiring::Device& device = subnet_[position];
    const bool seen_before = device.kind != Kind::unknown;
    const bool headed = near.description.empty() && kind_ != Kind::unknown;
    device.description = headed ? heading_.description : near.description;
    if (headed) {
      device.kind = kind_;
    } else if (!seen_before || device.ports != near.end.number) {
      // Only the ports of a switch share a GUID.
      device.kind = seen_before ? Kind::network_switch : guess_kind(device.description, near.end.number);
    }
    subnet_.list_port(position, near.end.number);
    by_guid_[guid] = position;
    if (is_assigned(near.end.lid)) by_lid_[near.end.lid] = position;
    const auto [named, is_new] = by_description_.try_emplace(device.description, position);
    if (named->second != position) named->second = -1;
    return position;
  }

  [[nodiscard]] int listed(const Side& far) const {
    const auto in = [](const auto& map, const auto& key) {
      const auto found = map.find(key);
      return found == map.end() ? -1 : found->second;
    };
    if (far.guid != 0) return in(by_guid_, far.guid);
    return is_assigned(far.end.lid) ? in(by_lid_, far.end.lid) : in(by_description_, far.description);
  }

  int stranger(const Row& row) {
    const int line = row.link.line;
    const std::string key =
        is_assigned(row.far.end.lid) ? std::to_string(row.far.end.lid) : "line " + std::to_string(line);
    const int position = row.far.guid != 0 ? subnet_.device(row.far.guid, line) : subnet_.device(key, line);
    Wiring::Device& device = subnet_[position];
    const bool must_switch = device.kind != Kind::unknown || subnet_[row.link.a.device].kind == Kind::adapter;
    device.kind = must_switch ? Kind::network_switch : guess_kind(row.far.description, row.far.end.number);
    device.description = row.far.description;
    return position;
  }

  Subnet subnet_;
  Side heading_;
  Kind kind_ = Kind::unknown;
  std::vector<Row> rows_;
  std::unordered_map<std::uint64_t, int> by_guid_;
  std::unordered_map<int, int> by_lid_;
  std::map<std::string, int, std::less<>> by_description_;  ///< -1 where several share it.
};

}  // namespace

Reader iblinkinfo() {
  return {"iblinkinfo",
          [](const Capture& capture) {
            return early(capture,
                         [](std::string_view text) { return has(text, "==(") && has(text, ")==>"); });
          },
          [](const Capture& capture, Observation& seen) {
            LinkInfo info;
            each_line(capture, seen, [&](std::string_view text, int line) { return info.read(text, line); });
            info.finish(seen);
          }};
}

}  // namespace closwright::formats::links
