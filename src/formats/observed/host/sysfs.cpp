#include <algorithm>

#include "base/text.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/ports.hpp"
#include "formats/observed/host/readers.hpp"

namespace closwright::formats::host {
namespace {

constexpr std::string_view class_folder = "class/infiniband/";

/// "a088:c203:00ad:eab8".
std::uint64_t guid_of(std::string_view text) {
  std::string digits = "0x" + std::string(text);
  std::erase(digits, ':');
  return count_of(digits).value_or(0);
}

/// Gathers the first lines of sysfs files, however they were saved.
class Tree {
 public:
  /// `path` is relative to class/infiniband. False if a file that it knows holds something else.
  bool add(std::string_view path, std::string_view value, int line) {
    Words parts = base::split(path, '/');
    std::erase(parts, "");
    if (parts.size() < 2) return true;
    value = base::trim(value);
    const auto [known, added] = places_.try_emplace(std::string(parts[0]), content_.adapters.size());
    if (added) content_.adapters.emplace_back().name = parts[0];
    Adapter& adapter = content_.adapters[known->second];
    if (parts.size() == 2) {
      add_to_adapter(parts[1], value, adapter);
    } else if (parts[1] == "device") {
      add_to_device(parts, value, adapter);
    } else if (const std::optional<int> number = index_of(parts[2]); number && parts.size() > 3) {
      auto port = std::ranges::find(adapter.ports, *number, &AdapterPort::number);
      if (port == adapter.ports.end()) port = adapter.ports.insert(port, {.number = *number, .line = line});
      return add_to_port(parts, value, *port);
    }
    return true;
  }

  void finish(Observation& observation) {
    host::finish(std::move(content_), observation);
    if (mute_ > 0) observation.figures.emplace_back("unreadable_counters", mute_);
  }

 private:
  static void add_to_adapter(std::string_view name, std::string_view value, Adapter& adapter) {
    if (name == "fw_ver") adapter.firmware = value;
    if (name == "hca_type") adapter.type = value;
    if (name == "board_id") adapter.board = value;
    if (name == "node_guid") adapter.guid = guid_of(value);
  }

  void add_to_device(const Words& parts, std::string_view value, Adapter& adapter) {
    const std::string_view name = parts[2];
    if (name == "current_link_width") adapter.pcie_lanes = index_of(value).value_or(0);
    if (name == "max_link_width") adapter.pcie_most_lanes = index_of(value).value_or(0);
    if (name == "current_link_speed") adapter.pcie_gt_s = leading_number(value).value_or(0);
    if (name == "max_link_speed") adapter.pcie_most_gt_s = leading_number(value).value_or(0);
    if (name != "net" || parts.size() != 5 || parts[4] != "mtu") return;
    adapter.interfaces.emplace_back(parts[3]);
    if (const std::optional<int> mtu = index_of(value)) content_.mtus[std::string(parts[3])] = *mtu;
  }

  bool add_to_port(const Words& parts, std::string_view value, AdapterPort& port) {
    const std::string_view name = parts[3];
    if (name == "traffic_class" && has(value, "Global tclass="))
      port.traffic_class = index_of(after(value, "="));
    if (name == "state") port.state = state_of(value);
    if (name == "phys_state") port.physical_state = state_of(value);
    if (name == "link_layer") port.link_layer = value;
    if (name == "lid") port.lid = index_of(value).value_or(0);
    if (name == "rate") return read_rate(value, port);
    if (!has(name, "counters") || parts.size() != 5) return true;
    if (const std::optional<std::uint64_t> count = count_of(value)) {
      port.counters[std::string(parts[4])] = *count;
    } else {
      ++mute_;
    }
    return true;
  }

  Adapters content_;
  std::map<std::string, std::size_t> places_;
  int mute_ = 0;  ///< Counters that read "N/A (no PMA)" or the like.
};

bool is_archive_entry(std::string_view text) { return text.starts_with("Path: ") && has(text, class_folder); }

/// "/sys/class/infiniband/mlx5_0/ports/1/state:4: ACTIVE", as grep prints it. The path is from the device on.
Field listed_file(std::string_view text) {
  const Field field = field_of(text);
  return has(field.key, " ") ? Field{} : Field{after(field.key, class_folder), field.value};
}

bool recognises(const Capture& capture) {
  return std::ranges::any_of(capture.lines, [](const Line& line) {
    return has(line.text, class_folder) &&
           (is_archive_entry(line.text) || has(listed_file(line.text).key, "/"));
  });
}

/// A ttar archive has "Path:", "Lines:" and then the content for each file, of which most do not matter.
void read_archive(const Capture& capture, Tree& tree, Observation& observation) {
  const std::span<const Line> lines = capture.lines;
  for (std::size_t i = 0; i + 2 < lines.size(); ++i) {
    if (!is_archive_entry(lines[i].text) || index_of(after(lines[i + 1].text, "Lines: ")).value_or(0) == 0)
      continue;
    std::string_view value = lines[i + 2].text;
    if (value.ends_with("EOF")) value.remove_suffix(3);
    if (!tree.add(base::trim(after(lines[i].text, class_folder)), value, lines[i].number)) {
      observation.skip(lines[i + 2]);
    }
  }
}

void read(const Capture& capture, Observation& observation) {
  Tree tree;
  if (std::ranges::any_of(capture.lines, is_archive_entry, &Line::text)) {
    read_archive(capture, tree, observation);
  } else {
    for (const Line& line : capture.lines) {
      if (is_blank(line.text)) continue;
      const auto [path, value] = listed_file(line.text);
      if (path.empty() || !tree.add(path, value, line.number)) observation.skip(line);
    }
  }
  tree.finish(observation);
}

}  // namespace

Reader sysfs_reader() { return {"sysfs", recognises, read}; }

}  // namespace closwright::formats::host
