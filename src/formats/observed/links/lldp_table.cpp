#include <array>
#include <utility>

#include "formats/observed/links/neighbors.hpp"
#include "formats/observed/links/readers.hpp"
#include "formats/observed/links/scan.hpp"

/// The short form of every vendor: a row for each neighbour, under headings in the vendor's own order.
namespace closwright::formats::links {
namespace {

enum Role : std::uint8_t { local, name, port, chassis, label, speed, other };
using Cells = std::array<std::string, other + 1>;

/// A heading stands before any that it begins with.
constexpr std::array<std::pair<std::string_view, Role>, 31> headings{{
    {"local interface", local},   {"local intf", local},       {"local port", local},
    {"localport", local},         {"loc portid", local},       {"neighbor device id", name},
    {"neighbor device", name},    {"neighbor dev", name},      {"device id", name},
    {"system name", name},        {"remotedevice", name},      {"remotehost", name},
    {"remote host", name},        {"rem host name", name},     {"neighbor port id", port},
    {"neighbor interface", port}, {"neighbor intf", port},     {"remoteportid", port},
    {"remoteportdescr", label},   {"remoteport", port},        {"remote port", port},
    {"rem port id", port},        {"port id", port},           {"port info", port},
    {"chassis id", chassis},      {"rem chassis id", chassis}, {"speed", speed},
    {"parent interface", other},  {"admin status", other},     {"port", local},
    {"interface", local},
}};

struct Column {
  Role role = other;
  std::size_t start = 0;
};

/// None if the line does not head a table of neighbours.
std::vector<Column> columns_of(std::string_view line) {
  if (line.size() > 400) return {};
  const std::string text = base::lower(line);
  std::vector<Column> columns;
  for (std::size_t at = text.find_first_not_of(" \t"); at != std::string::npos;
       at = text.find_first_not_of(" \t", at)) {
    const std::string_view rest = std::string_view(text).substr(at);
    const auto* known = std::ranges::find_if(headings, [&](const auto& heading) {
      return rest.starts_with(heading.first) &&
             (rest.size() == heading.first.size() || rest[heading.first.size()] <= ' ');
    });
    columns.push_back({known == headings.end() ? other : known->second, at});
    at += known == headings.end() ? Scan(rest).word().size() : known->first.size();
  }
  for (const Role needed : {local, name, port}) {
    if (std::ranges::count(columns, needed, &Column::role) != 1) return {};
  }
  return columns;
}

/// The pieces between runs of at least `gap` spaces.
std::vector<std::string_view> pieces_of(std::string_view text, std::size_t gap) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find_first_not_of(" \t"); at != std::string_view::npos;) {
    const std::size_t end =
        std::min({text.find(std::string(gap, ' '), at), text.find('\t', at), text.size()});
    pieces.push_back(base::trim(text.substr(at, end - at)));
    at = text.find_first_not_of(" \t", end);
  }
  return pieces;
}

/// Cumulus's "400G", or "100M".
std::optional<base::Rate> speed_of(std::string_view text) {
  Scan scan(text);
  const int count = scan.small();
  if (!scan.ok || count == 0 || !is_one_of(scan.rest, {"G", "M"})) return {};
  return scan.rest == "G" ? base::gbps(count) : base::mbps(count);
}

class Table {
 public:
  explicit Table(Observation& seen) : seen_(seen) {}

  void read(const Line& line) {
    const std::string_view text = base::trim(line.text);
    if (std::vector<Column> columns = columns_of(line.text); !columns.empty()) {
      columns_ = std::move(columns);
      lists_every_port_ = text.starts_with("Interface");
    } else if (!is_frame(text) && (columns_.empty() || !row(line))) {
      seen_.skip(line);
    }
  }

  void finish(const Capture& capture) {
    settle_lone_word();
    neighbors_.finish(capture, seen_);
  }

 private:
  static bool is_frame(std::string_view text) {
    return text.find_first_not_of("-= ") == std::string_view::npos || text.starts_with('(') ||
           has_any(text, {"Capability codes", "Total entries", "Last table change", "Number of table",
                          "-- -- Nearest"});
  }

  /// Each word goes to the column that it starts in.
  [[nodiscard]] Cells by_position(std::string_view text) const {
    Cells cells;
    for (std::string_view word : pieces_of(text, 1)) {
      const auto start = static_cast<std::size_t>(word.data() - text.data());
      auto column = std::ranges::upper_bound(columns_, start + 1, {}, &Column::start);
      if (column != columns_.begin()) --column;
      // IOS cuts a long name to its column, and leaves no space after it.
      const auto next = column + 1;
      if (column->role == name && next != columns_.end() && next->role == local &&
          start + word.size() > next->start + 2 && has(word.substr(next->start - start), "/")) {
        cells[local] = word.substr(next->start - start);
        word = word.substr(0, next->start - start);
      }
      std::string& cell = cells[column->role];
      if (word != "+") cell.append(cell.empty() ? "" : " ").append(word);
    }
    return cells;
  }

  /// Cells may be empty or hold a space, and a row may have slipped off the grid.
  [[nodiscard]] Cells cells_of(std::string_view text) const {
    Cells cells = by_position(text);
    const bool on_grid =
        lists_every_port_ || (!cells[local].empty() && !has(cells[local], " ") && !cells[port].empty());
    const std::vector<std::string_view> pieces = pieces_of(text, on_grid ? 2 : 1);
    if (pieces.size() == columns_.size() && !lists_every_port_) {
      cells = {};
      for (std::size_t i = 0; i < pieces.size(); ++i) cells[columns_[i].role] = pieces[i];
    }
    return cells;
  }

  /// NX-OS puts a long name on a line above its row; Comware puts the rest of one below.
  void settle_lone_word() {
    if (lone_.text.empty()) return;
    const bool cut = !neighbors_.heard.empty() && neighbors_.heard.back().line + 1 == lone_.number &&
                     neighbors_.heard.back().name.size() + 1 >= columns_[1].start - columns_[0].start;
    if (cut) {
      neighbors_.heard.back().name += base::trim(lone_.text);
    } else {
      seen_.skip(lone_);
    }
    lone_ = {};
  }

  bool row(const Line& line) {
    if (columns_.front().role == name && pieces_of(line.text, 1).size() == 1) {
      settle_lone_word();
      lone_ = line;
      return true;
    }
    Cells cells = cells_of(line.text);
    if (cells[name].empty() && !lone_.text.empty()) cells[name] = base::trim(std::exchange(lone_, {}).text);
    settle_lone_word();
    if (lists_every_port_ && cells[name].empty()) {
      if (!cells[local].empty()) neighbors_.silent.push_back(cells[local]);
      return true;
    }
    // Cumulus leaves the port out of the rows for its further neighbours.
    if (cells[local].empty() && !cells[name].empty() && !neighbors_.heard.empty() &&
        columns_.front().role == local) {
      cells[local] = neighbors_.heard.back().local;
    }
    if (cells[local].find_first_of("0123456789") == std::string::npos || cells[port].empty() ||
        pieces_of(cells[local], 1).size() > 2)
      return false;
    neighbors_.heard.push_back({cells[local],
                                cells[name],
                                cells[chassis],
                                cells[port],
                                cells[label],
                                {},
                                {},
                                speed_of(cells[speed]),
                                line.number});
    return true;
  }

  Observation& seen_;
  std::vector<Column> columns_;
  bool lists_every_port_ = false;
  Line lone_;
  Neighbors neighbors_{.on_switch = true};
};

}  // namespace

Reader lldp_table() {
  return {"lldp",
          [](const Capture& capture) {
            return early(capture, [](std::string_view text) {
              return !has_any(text, {",", ";"}) && !columns_of(text).empty();
            });
          },
          [](const Capture& capture, Observation& seen) {
            Table table(seen);
            for (const Line& line : capture.lines) table.read(line);
            table.finish(capture);
          }};
}

}  // namespace closwright::formats::links
