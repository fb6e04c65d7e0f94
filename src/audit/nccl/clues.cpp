#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "audit/nccl/bench.hpp"
#include "base/text.hpp"
#include "formats/observed/host/adapters.hpp"
#include "formats/observed/host/gpu_topology.hpp"

namespace closwright::audit::nccl {
namespace {

using formats::NcclHost;

/// What the description gives a server for collectives.
struct Planned {
  std::size_t nics = 0;
  base::Rate speed;
  bool rdma = true;
};

Planned planned_for(const Subject& subject, const Device& host) {
  if (!host.is_server()) return {};
  const std::size_t index = compute_fabric(subject, host.server);
  const cluster::Fabric& fabric = subject.cluster->fabrics[index];
  const cluster::IdRange nics = fabric.server_nics[host.server];
  if (nics.size() == 0) return {};
  return {nics.size() / static_cast<std::size_t>(fabric.design.ports_per_nic),
          fabric.endpoints[nics.first].speed,
          subject.description->fabrics[index].transport != description::Transport::tcp};
}

void read_adapters(const Seen<formats::Adapters>& seen, const Planned& planned, std::vector<Clue>& clues) {
  std::size_t sound = 0;
  std::vector<std::string> types;
  std::vector<std::string> narrow;
  for (const formats::Adapter& adapter : seen.content->adapters) {
    for (const formats::AdapterPort& port : adapter.ports) {
      if (!port.active() || port.rate < planned.speed) continue;
      types.push_back(adapter.type);
      if (adapter.pcie_lanes > 0 && adapter.pcie_lanes < adapter.pcie_most_lanes) {
        narrow.push_back(fmt::format("{} has {} of its {} PCIe lanes", adapter.name, adapter.pcie_lanes,
                                     adapter.pcie_most_lanes));
      } else {
        ++sound;
      }
    }
  }
  if (sound >= planned.nics) return;
  // An adapter of another type is slower by design: it is for storage or management.
  for (const formats::Adapter& adapter : seen.content->adapters) {
    for (const formats::AdapterPort& port : adapter.ports) {
      if (port.active() && port.rate && port.rate < planned.speed &&
          (types.empty() || std::ranges::count(types, adapter.type) > 0)) {
        narrow.push_back(fmt::format("{} runs at {}", adapter.name, base::show(*port.rate)));
      }
    }
  }
  const std::string text =
      fmt::format("{} of {} ports are active at {}", sound, planned.nics, base::show(planned.speed));
  clues.push_back({narrow.empty() ? Cause::rail_missing : Cause::slow_link, seen.device.name,
                   narrow.empty() ? text : base::join(narrow, "and", 3), seen.observation->where});
}

/// By default NCCL uses GPUDirect only where a GPU and a NIC meet below the CPU.
void read_topology(const Seen<formats::GpuTopology>& seen, std::vector<Clue>& clues) {
  const auto far = std::ranges::count_if(seen.content->to_nics, [](const std::vector<std::string>& ways) {
    return !ways.empty() &&
           std::ranges::all_of(ways, [](const std::string& way) { return way == "SYS" || way == "NODE"; });
  });
  if (far == 0) return;
  clues.push_back({Cause::no_gpudirect, seen.device.name,
                   fmt::format("no NIC shares a PCIe bridge with {} of its GPUs", far),
                   seen.observation->where});
}

void read_variables(const std::vector<formats::NcclVariable>& variables, const std::string& host,
                    const std::string& file, std::vector<Clue>& clues) {
  for (const formats::NcclVariable& variable : variables) {
    if (formats::value_of(variables, variable.name) != &variable.value) continue;
    const std::string text = variable.name + "=" + variable.value;
    const std::string setting = base::lower(text);
    const base::Location where{file, variable.line};
    if (setting == "nccl_ib_disable=1" || setting == "nccl_net=socket") {
      clues.push_back({Cause::sockets, host, text, where});
    } else if (setting == "nccl_net_gdr_level=0" || setting == "nccl_net_gdr_level=loc") {
      clues.push_back({Cause::no_gpudirect, host, text, where});
    }
  }
}

void read_cabling(const Subject& subject, const Finding& finding, std::vector<Clue>& clues) {
  const bool missing = finding.code == "missing-link";
  if (!missing && finding.code != "degraded-link") return;
  for (const std::string& place : finding.where) {
    const Device host = subject.names().device(std::string_view(place).substr(0, place.find(' ')));
    if (!host.is_server()) continue;
    clues.push_back({missing ? Cause::rail_missing : Cause::slow_link, host.name,
                     missing ? "one of its links is missing" : "one of its links is degraded",
                     finding.evidence.empty() ? base::Location{} : finding.evidence.front()});
  }
}

/// What the files beside the logs say, by host.
std::multimap<std::string, Clue> other_clues(const Subject& subject, const Report& report) {
  std::vector<Clue> clues;
  for (const auto& seen : subject.all<formats::Adapters>()) {
    read_adapters(seen, planned_for(subject, seen.device), clues);
  }
  for (const auto& seen : subject.all<formats::GpuTopology>()) read_topology(seen, clues);
  for (const auto& seen : subject.all<formats::NcclVariables>()) {
    if (seen.observation->kind != "nccl-variables") continue;
    read_variables(seen.content->variables, seen.device.name, seen.observation->where.file, clues);
  }
  for (const Finding& finding : report.findings) read_cabling(subject, finding, clues);
  std::multimap<std::string, Clue> by_host;
  for (const Clue& clue : clues) by_host.emplace(clue.host, clue);
  return by_host;
}

void read_log(const Subject& subject, Run& run) {
  std::map<std::string, std::size_t> ranks;
  for (const formats::NcclTest::Rank& rank : run.test->ranks) ++ranks[subject.names().device(rank.host).name];
  std::size_t most_hcas = 0;
  for (const auto& [name, host] : run.test->hosts) most_hcas = std::max(most_hcas, host.hcas.size());
  std::size_t complete = 0;
  for (const auto& [spelled, host] : run.test->hosts) {
    const Device device = subject.names().device(spelled);
    const Planned planned = planned_for(subject, device);
    const auto add = [&](Cause cause, std::string text) {
      run.clues.push_back({cause, device.name, std::move(text), run.where});
    };
    if (!planned.rdma) continue;
    const std::size_t nics = planned.nics > 0 ? planned.nics : most_hcas;
    const std::size_t needed = ranks.contains(device.name) ? std::min(nics, ranks[device.name]) : nics;
    if (host.network == "Socket") {
      add(Cause::sockets, "NCCL uses the network Socket");
      continue;
    }
    if (host.direct == 0 && (host.staged > 0 || host.gpu_direct_refused)) {
      add(Cause::no_gpudirect,
          host.staged > 0 ? "no connection says GDRDMA" : "NCCL says that it is disabled");
    }
    if (host.hcas.empty()) continue;
    if (host.hcas.size() < needed) {
      add(Cause::rail_missing, fmt::format("NCCL found {} of {} adapters", host.hcas.size(), nics));
    } else {
      ++complete;
    }
  }
  run.all_rails_used = complete > 0 && complete >= run.hosts.size();
}

/// NCCL names a network even where it never uses one.
bool stays_in_one_host(const Run& run) {
  if (!run.hosts.empty() || run.test->hosts.size() != 1) return run.hosts.size() == 1;
  const NcclHost& host = run.test->hosts.begin()->second;
  return host.direct + host.staged == 0;
}

/// What the log itself shows outweighs a setting or another file, which may be from another time.
bool is_refuted(const Clue& clue, const Run& run) {
  if (clue.cause == Cause::rail_missing) return run.all_rails_used;
  return std::ranges::any_of(run.test->hosts, [&](const std::pair<const std::string, NcclHost>& entry) {
    const NcclHost& host = entry.second;
    if (clue.cause == Cause::sockets) return !host.network.empty();
    return clue.cause == Cause::no_gpudirect && host.direct + host.staged > 0;
  });
}

}  // namespace

void find_clues(const Subject& subject, const Report& report, std::span<Run> runs) {
  const std::multimap<std::string, Clue> others = other_clues(subject, report);
  for (Run& run : runs) {
    for (const auto& [name, host] : run.test->hosts) {
      if (!host.nvls_refused || run.test->collective != "all_reduce" || subject.description == nullptr)
        continue;
      const Device device = subject.names().device(name);
      if (!device.is_server()) continue;
      const auto& nvlink = subject.description->servers[subject.cluster->servers[device.server].kind].nvlink;
      if (nvlink && nvlink->nvls) {
        run.clues.push_back({Cause::no_nvls, device.name, "NCCL says that NVLS is not available", run.where});
      }
    }
    if (stays_in_one_host(run)) continue;
    read_log(subject, run);
    std::vector<Clue> indirect;
    read_variables(run.test->variables, "", run.where.file, indirect);
    bool rdma = true;
    for (const Device& host : run.hosts) {
      rdma = rdma && planned_for(subject, host).rdma;
      const auto [first, end] = others.equal_range(host.name);
      for (auto clue = first; clue != end; ++clue) indirect.push_back(clue->second);
    }
    for (Clue& clue : indirect) {
      if (rdma && !is_refuted(clue, run)) run.clues.push_back(std::move(clue));
    }
  }
}

}  // namespace closwright::audit::nccl
