#include "config/tenant_verify.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "config/infiniband/subnets.hpp"
#include "config/target.hpp"

namespace closwright::config {
namespace {

namespace verify = tenancy::verify;
using verify::Cabling;

/// Three bits are kept for each ordered pair.
constexpr std::size_t most_servers = 40'000;

Cabling::Kind kind_of(const Fabric& fabric) {
  if (!fabric.isolated) return Cabling::Kind::left_open;
  if (fabric.infiniband) return Cabling::Kind::infiniband;
  return fabric.routed ? Cabling::Kind::routed : Cabling::Kind::scheduled;
}

/// Cables and names, and nothing else of the intent.
Cabling cabling_of(const Intent& intent, const Fabric& fabric) {
  Cabling cabling{fabric.name, kind_of(fabric)};
  for (const Switch& box : fabric.switches) {
    Cabling::Switch& added = cabling.switches.emplace_back(Cabling::Switch{box.name, box.planned});
    added.ports.reserve(box.ports.size());
    for (const SwitchPort& port : box.ports) {
      const bool standby = port.server != cluster::none &&
                           fabric.graph->endpoints[fabric.graph->ports()[port.id].peer].standby;
      added.ports.push_back({port.server, port.peer_switch, port.peer_port, standby});
    }
  }
  cabling.port_names = [&fabric](std::uint32_t index, verify::Dialect dialect) {
    return find_target(name_of(dialect))->port_names(fabric, fabric.switches[index]);
  };
  if (cabling.kind != Cabling::Kind::infiniband) return cabling;
  for (const infiniband::Subnet& subnet : infiniband::subnets_of(intent, fabric)) {
    Cabling::Subnet& added = cabling.subnets.emplace_back(Cabling::Subnet{subnet.folder});
    added.adapters.reserve(subnet.adapters.size());
    for (const infiniband::Adapter& adapter : subnet.adapters)
      added.adapters.push_back({adapter.host->server, adapter.guid(), !adapter.nic->guid});
  }
  return cabling;
}

/// Parsing takes most of the time, so each core takes a run of the files.
void read_back(std::string_view target, std::span<const File> files, std::vector<formats::Observation>& all) {
  const auto read = [target](std::span<const File> own) {
    std::vector<formats::Observation> seen;
    for (const File& file : own)
      std::ranges::move(verify::observe_text(std::string(target) + '/' + file.path, file.content),
                        std::back_inserter(seen));
    return seen;
  };
  const std::size_t share = (files.size() / std::max(std::thread::hardware_concurrency(), 1U)) + 1;
  std::vector<std::future<std::vector<formats::Observation>>> parts;
  for (std::size_t first = 0; first < files.size(); first += share)
    parts.push_back(std::async(read, files.subspan(first, std::min(share, files.size() - first))));
  for (auto& part : parts) std::ranges::move(part.get(), std::back_inserter(all));
}

}  // namespace

verify::Site site_to_verify(const Intent& intent) {
  const base::Location file{intent.description->where.file};
  if (intent.hosts.size() > most_servers) {
    throw base::InputError(file, "it has more than " + base::grouped(most_servers) + " servers",
                           "Describe and verify its parts one by one.");
  }
  if (intent.policy.members.empty())
    throw base::InputError(file, "it has no tenants to keep apart", "Add some with 'closwright tenant add'.");
  verify::Site site{*intent.description, *intent.cluster, intent.policy};
  for (const Fabric& fabric : intent.fabrics) site.fabrics.push_back(cabling_of(intent, fabric));
  return site;
}

std::vector<formats::Observation> own_configs(const Intent& intent, const std::string& dialect,
                                              base::Findings& findings) {
  std::vector<formats::Observation> all;
  for (const Fabric& fabric : intent.fabrics) {
    if (!fabric.isolated || (!fabric.routed && !fabric.infiniband)) continue;
    std::string_view name = description::dialect_names.at(static_cast<std::size_t>(fabric.dialect));
    if (!dialect.empty()) name = dialect;
    const Target& target = *find_target(fabric.infiniband ? "opensm" : name);
    Output output(intent, target.name);
    target.write(intent, std::vector{&fabric}, output);
    read_back(target.name, output.files, all);
    std::ranges::copy_if(output.findings(), std::back_inserter(findings), [](const base::Finding& finding) {
      return finding.code == "management-key" || finding.message.find("'allow'") != std::string::npos;
    });
  }
  return all;
}

}  // namespace closwright::config
