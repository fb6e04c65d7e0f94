#include "config/infiniband/guids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "config/infiniband/sweep.hpp"

namespace closwright::config::infiniband {
namespace {

using formats::Wiring;

/// Takes GUIDs into the intent. None goes to two devices, which could put it into two tenants.
class Adoption {
 public:
  explicit Adoption(Intent& intent) : intent_(&intent) {
    for (const Fabric& fabric : intent.fabrics) {
      for (const Switch& device : fabric.switches) used_.insert(device.guid.value_or(0));
    }
    for (const Host& host : intent.hosts) {
      for (const Nic& nic : host.nics) used_.insert(nic.guid.value_or(0));
    }
  }

  void take(const Wiring& sweep, const Match& match, const std::string& file) {
    if (match.subnet == nullptr) {
      unplaced_.push_back(file);
      return;
    }
    Fabric& fabric = intent_->fabrics[match.subnet->fabric - intent_->fabrics.data()];
    for (std::size_t device = 0; device < sweep.devices.size(); ++device) {
      const Wiring::Device& seen = sweep.devices[device];
      if (seen.kind != Wiring::Kind::network_switch || seen.guid == 0) continue;
      if (const std::uint32_t index = match.switches[device]; index != none) {
        adopt(fabric.switches[index].guid, seen.guid, fabric.switches[index].name);
      } else {
        miss(seen, seen.guid);
      }
    }
    for (const SeenPort& port : match.ports) {
      if (port.nic == nullptr) {
        miss(*port.adapter, port.guid);
        continue;
      }
      Host& host = intent_->hosts[port.server];
      Nic& nic = host.nics[port.nic - host.nics.data()];
      const std::string name = Adapter{&host, &nic}.name();
      if (adopt(nic.guid, port.guid, name) && is_misplaced(port, fabric, match.switches[port.leaf]))
        misplaced_.push_back(name);
    }
  }

  void report() {
    add("guid-unmatched", std::move(unplaced_),
        "A dump fits no InfiniBand subnet of the description, or several equally well. Its GUIDs are not "
        "used.",
        "Give the servers or switches their real names, in the description or the inventory.");
    add("guid-unmatched", std::move(unmatched_),
        "Devices in the dumps match none in the description. Such an adapter joins no tenant.",
        "Set their node descriptions to 'HOST ADAPTER' and take a new dump, or list their GUIDs in the "
        "inventory.");
    add("guid-conflict", std::move(conflicts_),
        "A dump disagrees about GUIDs with the inventory or an earlier dump, which is kept.",
        "If the part was replaced, correct the inventory or remove the old dump.");
    add("guid-misplaced", std::move(misplaced_),
        "Adapters carry one server's name, but hang on a port that is planned for another. The name is "
        "believed.",
        "A server chooses its own node description. Check the cables with 'audit' before you trust the "
        "partitions.");
  }

 private:
  bool adopt(std::optional<std::uint64_t>& own, std::uint64_t seen, const std::string& name) {
    if (own == seen) return false;
    if (own || !used_.insert(seen).second) {
      conflicts_.push_back(name);
      return false;
    }
    own = seen;
    return true;
  }

  void miss(const Wiring::Device& device, std::uint64_t guid) {
    if (missed_.insert(guid).second)
      unmatched_.push_back(fmt::format("{} {}", hex(guid), base::quote(device.description)));
  }

  static bool is_misplaced(const SeenPort& seen, const Fabric& fabric, std::uint32_t leaf) {
    if (leaf == none) return false;
    const PortNumbers numbers(fabric.switches[leaf]);
    for (const SwitchPort& port : fabric.switches[leaf].ports) {
      if (numbers.of(port) == seen.leaf_port) return port.server != none && port.server != seen.server;
    }
    return false;
  }

  void add(const char* code, std::vector<std::string> where, const char* message, const char* remedy) {
    if (!where.empty())
      intent_->findings.push_back({code, base::Severity::warning, message, std::move(where), remedy});
  }

  Intent* intent_;
  std::unordered_set<std::uint64_t> used_;
  std::unordered_set<std::uint64_t> missed_;
  std::vector<std::string> unplaced_;
  std::vector<std::string> unmatched_;
  std::vector<std::string> conflicts_;
  std::vector<std::string> misplaced_;
};

}  // namespace

void find_guids(Intent& intent) {
  const auto& settings = intent.description->configuration;
  if (!settings || settings->guids.empty()) return;
  std::vector<Subnet> subnets;
  for (const Fabric& fabric : intent.fabrics) {
    if (fabric.infiniband) std::ranges::move(subnets_of(intent, fabric), std::back_inserter(subnets));
  }
  Adoption adoption(intent);
  for (const std::filesystem::path& path : settings->guids) {
    bool found = false;
    const formats::Observations observations = formats::observe({&path, 1});
    for (const formats::Observation& observation : observations.all) {
      const auto* sweep = observation.as<Wiring>();
      if (sweep == nullptr || sweep->source != Wiring::Source::infiniband) continue;
      found = true;
      intent.findings.insert(intent.findings.end(), observation.findings.begin(), observation.findings.end());
      adoption.take(*sweep, match_sweep(*sweep, intent, subnets), observation.where.file);
    }
    if (!found) {
      throw base::InputError(
          settings->where,
          fmt::format("config.guids: {} holds no InfiniBand subnet", base::quote(path.string())),
          "Name the saved output of ibnetdiscover.");
    }
  }
  adoption.report();
}

}  // namespace closwright::config::infiniband
