#include "audit/acceptance/evidence.hpp"

#include <algorithm>
#include <charconv>

#include "description/acceptance.hpp"
#include "formats/observed/counters.hpp"
#include "formats/observed/host/adapters.hpp"

namespace closwright::audit::acceptance {
namespace {

constexpr std::array<CounterNames, description::error_counter_names.size()> all_names{{
    {"LinkDownedCounter", "link_downed", 8, {"link_down_events_phy", "link_down_events"}},
    {"LinkErrorRecoveryCounter", "link_error_recovery", 8, {}},
    {"SymbolErrorCounter", "symbol_error", 16, {"rx_symbol_err_phy", "rx_pcs_symbol_err_phy"}},
    {"PortRcvErrors", "port_rcv_errors", 16, {"rx_crc_errors_phy", "rx_crc_errors"}},
    {"PortRcvRemotePhysicalErrors", "port_rcv_remote_physical_errors", 16, {}},
    {"LocalLinkIntegrityErrors", "local_link_integrity_errors", 4, {}},
    {"ExcessiveBufferOverrunErrors", "excessive_buffer_overrun_errors", 4, {"rx_discards_phy"}},
    {"PortXmitDiscards", "port_xmit_discards", 16, {"tx_discards_phy"}},
}};

/// These only grow, so they show a reset, and whether two readings are the same one.
bool counts_traffic(std::string_view name) {
  constexpr std::array<std::string_view, 10> names{
      "PortXmitData",   "PortRcvData",   "PortXmitDataExtended", "PortRcvDataExtended",
      "port_xmit_data", "port_rcv_data", "rx_bytes_phy",         "tx_bytes_phy",
      "rx_bytes",       "tx_bytes"};
  return std::ranges::count(names, name) > 0;
}

void add(Tally& tally, Tally::Count count) {
  const std::string_view name =
      count.name.ends_with("Ext") ? count.name.substr(0, count.name.size() - 3) : count.name;
  for (std::size_t kind = 0; kind < all_names.size(); ++kind) {
    const CounterNames& names = all_names.at(kind);
    if (name == names.infiniband || name == names.sysfs || std::ranges::count(names.ethtool, name) > 0)
      count.kind = kind;
    if (name == names.sysfs) count.saturated = count.value == (std::uint64_t{1} << names.bits) - 1;
  }
  if (count.kind != Tally::traffic || counts_traffic(name)) tally.counts.push_back(count);
}

Tally tally_of(const formats::NamedCounts& counts, base::Location where, std::uint64_t guid) {
  Tally tally{std::move(where), guid};
  for (const auto& [name, value] : counts) add(tally, {.name = name, .value = value});
  return tally;
}

class Gatherer {
 public:
  Gatherer(const Subject& subject, Site& site) : subject_(subject), site_(site) {
    evidence.ends.resize(std::size_t{2} * site.links());
    const auto adapters = subject.all<formats::Adapters>();
    // sysfs ties an interface to its adapter, and ibstat an adapter to its GUID. Either may come first.
    for (const auto& seen : adapters) learn(seen);
    for (const auto& seen : adapters) learn(seen);
    for (const auto& seen : adapters) read(seen);
    for (const auto& seen : subject.all<formats::Optics>()) read(seen);
    for (const auto& seen : subject.all<formats::InterfaceCounters>()) {
      const base::Location& where = seen.observation->where;
      if (EndEvidence* end = at(site.by_name(seen.device, seen.content->interface), where))
        end->tallies.push_back(tally_of(seen.content->counters, where, 0));
    }
    for (const formats::Observation& observation : subject.observations.all) {
      if (const formats::Counters* counters = counters_of(observation)) read(observation, *counters);
      const auto* wiring = observation.as<formats::Wiring>();
      if (wiring != nullptr && wiring->source == formats::Wiring::Source::infiniband)
        read(observation, *wiring);
    }
  }

  Evidence evidence;

 private:
  EndEvidence* at(Id end, const base::Location& where) {
    if (end != none) return &evidence.ends[end];
    evidence.unplaced.push_back(where);
    return nullptr;
  }

  [[nodiscard]] Id end_of(const Device& host, const formats::Adapter& adapter,
                          const formats::AdapterPort& port) const {
    Id end = site_.by_guid(port.guid, port.number);
    if (end == none) end = site_.by_guid(adapter.guid, port.number);
    if (end != none) return end;
    end = site_.by_name(host,
                        port.number > 1 ? adapter.name + "/" + std::to_string(port.number) : adapter.name);
    return end == none && is_single(adapter) ? site_.by_name(host, adapter.interfaces.front()) : end;
  }

  static bool is_single(const formats::Adapter& adapter) {
    return adapter.ports.size() == 1 && adapter.interfaces.size() == 1;
  }

  void learn(const Seen<formats::Adapters>& seen) {
    for (const formats::Adapter& adapter : seen.content->adapters) {
      for (const formats::AdapterPort& port : adapter.ports) {
        const Id end = end_of(seen.device, adapter, port);
        if (end == none) continue;
        if (port.link_layer == "InfiniBand" && port.active()) site_.learn_lid(port.lid, port.number, end);
        if (port.number == 1) site_.learn_name(seen.device, adapter.name, end);
        if (is_single(adapter)) site_.learn_name(seen.device, adapter.interfaces.front(), end);
      }
    }
  }

  void read(const Seen<formats::Adapters>& seen) {
    for (const formats::Adapter& adapter : seen.content->adapters) {
      for (const formats::AdapterPort& port : adapter.ports) {
        const base::Location where{seen.observation->where.file, port.line};
        const Id id = end_of(seen.device, adapter, port);
        EndEvidence* end = at(id, where);
        if (end == nullptr) continue;
        if (!adapter.firmware.empty()) end->firmware.push_back({adapter.firmware, where});
        if (port.active() && port.rate) end->rates.push_back({*port.rate, where});
        if (!port.active() && !port.state.empty()) end->down = where;
        // On Ethernet these files exist too, but are not what the port counts.
        if (site_.infiniband[site_.layout.fabric_of(id / 2)] && !port.counters.empty())
          end->tallies.push_back(tally_of(port.counters, where, adapter.guid));
      }
    }
  }

  /// A switch is asked from a server, as "lid-5".
  [[nodiscard]] Id end_of(const Device& host, const formats::Module& module) const {
    constexpr std::string_view prefix = "lid-";
    if (!module.port.starts_with(prefix))
      return host.is_server() && module.cage.size() > 1 ? none : site_.by_name(host, own_name(host, module));
    std::string_view digits = std::string_view(module.port).substr(prefix.size());
    const bool hex = digits.starts_with("0x");
    digits.remove_prefix(hex ? 2 : 0);
    int lid = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), lid, hex ? 16 : 10);
    const Id end = site_.by_cage(lid, module.cage);
    return end == none && module.cage.empty() ? site_.nic_by_lid(lid) : end;
  }

  static std::string own_name(const Device& host, const formats::Module& module) {
    if (module.cage.empty() || (host.is_server() && module.cage == "1")) return module.port;
    return host.is_server() ? module.port + "/" + module.cage : module.cage;
  }

  void read(const Seen<formats::Optics>& seen) {
    for (const formats::Module& module : seen.content->modules) {
      const base::Location where{seen.observation->where.file, module.line};
      EndEvidence* end = at(end_of(seen.device, module), where);
      if (end == nullptr) continue;
      end->modules.push_back({&module, where});
      if (!module.adapter_firmware.empty()) end->firmware.push_back({module.adapter_firmware, where});
      if (!module.link_downs) continue;
      Tally& tally = end->tallies.emplace_back(Tally{where});
      tally.counts.push_back({"Link Down Counter", 0, *module.link_downs});
      if (module.minutes_counted) {
        tally.counts.push_back(
            {"Time Since Last Clear", Tally::traffic,
             static_cast<std::uint64_t>(std::clamp(*module.minutes_counted * 60, 0.0, 1e15))});
      }
    }
  }

  void read(const formats::Observation& observation, const formats::Counters& counters) {
    constexpr int all_ports = 255;
    subject_.use(observation);
    if (counters.errors_only) evidence.error_query = observation.where;
    for (const formats::Counters::Port& port : counters.ports) {
      if (port.number == 0 || port.number == all_ports) continue;
      Tally tally{{observation.where.file, port.line}, port.guid, counters.errors_only};
      Id id = site_.by_guid(port.guid, port.number);
      if (id == none) id = site_.by_guid(port.port_guid, port.number);
      if (port.guid == 0 && port.port_guid == 0) id = site_.by_lid(port.lid, port.number);
      for (const formats::Counters::Counter& counter : port.counters)
        add(tally, {counter.name, Tally::traffic, counter.value, counter.available, counter.saturated});
      if (EndEvidence* end = at(id, tally.where)) end->tallies.push_back(std::move(tally));
    }
  }

  void read(const formats::Observation& observation, const formats::Wiring& wiring) {
    subject_.use(observation);
    const std::optional<At<std::int64_t>> date = date_of(observation.where);
    if (date) evidence.times.push_back(*date);
    for (const formats::Wiring::Link& link : wiring.links) {
      for (const formats::Wiring::End* tip : {&link.a, &link.b}) {
        const formats::Wiring::Device& node = wiring.devices[tip->device];
        const Id end = site_.by_guid(node.guid, tip->number);
        if (end == none) continue;
        if (date) evidence.ends[end].swept = true;
        if (!node.firmware.empty())
          evidence.ends[end].firmware.push_back({node.firmware, {observation.where.file, node.line}});
      }
    }
  }

  const Subject& subject_;
  Site& site_;
};

}  // namespace

std::span<const CounterNames> counter_names() { return all_names; }

Evidence gather(const Subject& subject, Site& site) { return Gatherer(subject, site).evidence; }

}  // namespace closwright::audit::acceptance
