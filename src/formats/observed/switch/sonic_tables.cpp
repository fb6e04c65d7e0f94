#include "formats/observed/switch/sonic_tables.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "formats/observed/terminal.hpp"

namespace closwright::formats {
namespace {

using Words = std::vector<std::string_view>;

Words words_of(std::string_view text) {
  constexpr std::string_view blank = " \t\r";
  Words words;
  for (std::size_t at = text.find_first_not_of(blank); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(blank, at);
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(blank, end);
  }
  return words;
}

std::optional<int> integer(std::string_view text, int least = 0) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least) return {};
  return value;
}

bool is_row(const Line& line) {
  const std::string_view text = base::trim(line.text);
  return !text.empty() && !text.starts_with('#');
}

/// The columns that a comment above the first row names, if its first two are these.
Words columns_of(const Capture& capture, std::string_view first, std::string_view second) {
  for (const Line& line : capture.lines) {
    if (is_row(line)) break;
    Words words = words_of(line.text.substr(std::min(line.text.find_first_not_of("# \t"), line.text.size())));
    if (words.size() >= 2 && words[0] == first && std::ranges::count(words, second) > 0) return words;
  }
  return {};
}

struct Row {
  const Words& columns;
  Words cells;

  std::string_view operator[](std::string_view column) const {
    const auto at = static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
    return at < std::min(columns.size(), cells.size()) ? cells[at] : std::string_view();
  }
};

std::optional<PortConfig::Port> port_of(const Row& row, int line) {
  PortConfig::Port port{line, std::string(row["name"]), {}, std::string(row["alias"]), integer(row["index"]),
                        {}};
  if (row.cells.size() > row.columns.size() || row["lanes"].empty()) return {};
  for (const std::string_view text : base::split(row["lanes"], ',')) {
    const std::optional<int> lane = integer(text);
    if (!lane) return {};
    port.lanes.push_back(*lane);
  }
  if (const std::optional<int> speed = integer(row["speed"], 1)) port.speed = base::mbps(*speed);
  if ((!port.index && !row["index"].empty()) || (!port.speed && !row["speed"].empty())) return {};
  return port;
}

bool is_port_config(const Capture& capture) { return !columns_of(capture, "name", "lanes").empty(); }

void read_ports(const Capture& capture, Observation& seen) {
  const Words columns = columns_of(capture, "name", "lanes");
  auto table = std::make_shared<PortConfig>();
  for (const Line& line : capture.lines) {
    if (!is_row(line)) continue;
    if (auto port = port_of({columns, words_of(line.text)}, line.number)) {
      table->ports.push_back(std::move(*port));
    } else {
      seen.skip(line);
    }
  }
  seen.figures.emplace_back("ports", table->ports.size());
  seen.content = std::move(table);
}

bool is_pg_profile(const Capture& capture) { return !columns_of(capture, "speed", "xoff").empty(); }

void read_profiles(const Capture& capture, Observation& seen) {
  const Words columns = columns_of(capture, "speed", "xoff");
  auto table = std::make_shared<PgProfiles>();
  for (const Line& line : capture.lines) {
    if (!is_row(line)) continue;
    const Row row{columns, words_of(line.text)};
    const std::string_view cable = row["cable"];
    const auto speed = integer(row["speed"], 1);
    const auto metres = cable.ends_with('m') ? integer(cable.substr(0, cable.size() - 1)) : std::nullopt;
    const auto size = integer(row["size"]);
    const auto xon = integer(row["xon"]);
    const auto xoff = integer(row["xoff"]);
    const auto threshold = integer(row["threshold"], -8);
    if (speed && metres && size && xon && xoff && threshold) {
      table->rows.push_back(
          {line.number, base::mbps(*speed), {static_cast<double>(*metres)}, *size, *xon, *xoff, *threshold});
    } else {
      seen.skip(line);
    }
  }
  seen.figures.emplace_back("rows", table->rows.size());
  seen.content = std::move(table);
}

}  // namespace

const Reader sonic_port_config_reader{"sonic-port-config", is_port_config, read_ports};
const Reader sonic_pg_profile_reader{"sonic-pg-profile", is_pg_profile, read_profiles};

PortConfig read_port_config(const std::filesystem::path& path) {
  const std::string text = base::read_text(path, base::limits::description_file);
  const std::vector<Line> lines = lines_of(text);
  const Capture capture{path, "", "", lines};
  const char* const remedy =
      "Use the port_config.ini in the switch's /usr/share/sonic/device/PLATFORM/HWSKU.";
  if (!is_port_config(capture))
    throw base::InputError({path.string(), 1}, "no comment names the columns 'name' and 'lanes'", remedy);
  Observation seen;
  read_ports(capture, seen);
  if (!seen.unread.empty()) {
    throw base::InputError({path.string(), seen.unread.front().line},
                           base::quote(seen.unread.front().text) + " does not fit the columns", remedy);
  }
  PortConfig table = *seen.as<PortConfig>();
  if (table.ports.empty()) throw base::InputError({path.string(), 1}, "it lists no port", remedy);
  std::set<std::string_view> names;
  std::set<int> lanes;
  for (const PortConfig::Port& port : table.ports) {
    const auto is_new = [&](int lane) { return lanes.insert(lane).second; };
    if (!names.insert(port.name).second || !std::ranges::all_of(port.lanes, is_new)) {
      throw base::InputError({path.string(), port.line}, base::quote(port.name) + " repeats a name or a lane",
                             remedy);
    }
  }
  return table;
}

}  // namespace closwright::formats
