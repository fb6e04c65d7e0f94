#include "audit/subject.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "config/intent.hpp"

namespace closwright::audit {
namespace {

constexpr std::string_view breaks = "._- ";
constexpr std::size_t most_folders = 3;

/// The runs of whole words in a file's name, the longest first: lldp_leaf-1.txt holds leaf-1.
std::vector<std::string_view> runs_of(std::string_view name) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (breaks.find(name[i]) != std::string_view::npos) starts.push_back(i + 1);
  }
  starts.push_back(name.size() + 1);
  const auto is_digit = [&](std::size_t at) {
    return at < name.size() && name[at] >= '0' && name[at] <= '9';
  };
  std::vector<std::string_view> runs;
  for (std::size_t words = starts.size() - 1; words > 0; --words) {
    for (std::size_t first = 0; first + words < starts.size(); ++first) {
      const std::size_t next = starts[first + words];
      // leaf-1-2 is not leaf-1.
      if (is_digit(next) && name[next - 1] == '-') continue;
      runs.push_back(name.substr(starts[first], next - 1 - starts[first]));
    }
  }
  return runs;
}

/// What is left of a file's name without the words for commands and settings.
std::string without_commands(std::string_view stem) {
  static const std::vector<std::string_view> words = base::split(
      "lldp lldpctl lldpcli show display neighbors neighbor neighbours detail brief config db running "
      "startup current configuration ethtool mlnx qos gids nvidia smi topo topology ibstat ibstatus "
      "ibv devinfo mlxlink nccl env sysfs perfquery counters stats buffers frr nvue s m i ip link addr "
      "lspci module optics firmware before after out output log ibdev2netdev cma roce tos",
      ' ');
  std::size_t first = std::string_view::npos;
  std::size_t end = 0;
  for (std::size_t at = 0; at < stem.size();) {
    const std::size_t stop = std::min(stem.find_first_of(breaks, at), stem.size());
    if (std::ranges::count(words, base::lower(stem.substr(at, stop - at))) == 0) {
      first = std::min(first, at);
      end = stop;
    } else if (end > 0) {
      break;
    }
    at = stop + 1;
  }
  const std::string_view rest = end == 0 ? "" : stem.substr(first, end - first);
  // What follows a command is often the NIC that it was asked about.
  static constexpr std::array<std::string_view, 7> nics{"mlx", "eth", "enp", "ens", "eno", "ibp", "bond"};
  const bool is_nic = first > 0 && std::ranges::any_of(nics, [&](auto nic) { return rest.starts_with(nic); });
  return is_nic ? "" : std::string(rest);
}

}  // namespace

Subject::Subject(formats::Observations observed, const description::Description* described,
                 const cluster::Cluster* built, const plan::Plan* planned)
    : observations(std::move(observed)),
      description(described),
      cluster(built),
      plan(planned),
      used_(observations.all.size()) {}

const config::Intent* Subject::intent() const {
  if (description == nullptr) return nullptr;
  if (!intent_) {
    intent_.emplace();
    try {
      intent_ = std::make_shared<const config::Intent>(config::make_intent(*description, *cluster));
    } catch (const base::InputError& error) {
      refusal_ = error.what();
    }
  }
  return intent_->get();
}

const Names& Subject::names() const {
  if (!names_) names_.emplace(cluster, intent());
  return *names_;
}

Device Subject::device_of(const formats::Observation& observation) const {
  if (!observation.device.empty()) return names().device(observation.device);
  const std::filesystem::path file = observation.where.file;
  if (cluster != nullptr) {
    std::filesystem::path path = file;
    for (std::size_t level = 0; level <= most_folders && path.has_filename();
         ++level, path = path.parent_path()) {
      const std::string name = path.filename().string();
      for (const std::string_view run : runs_of(name)) {
        // In a folder's name, a word may be the same as a device's by chance.
        if (level > 0 && run.size() < name.size()) break;
        if (Device device = names().device(run); device.planned()) return device;
      }
    }
  }
  std::string name = without_commands(file.stem().string());
  if (name.empty()) name = file.parent_path().filename().string();
  return {.name = name.empty() || name == "." ? file.filename().string() : name};
}

}  // namespace closwright::audit
