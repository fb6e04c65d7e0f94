#include "config/sonic/sonic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/sonic/database.hpp"

namespace closwright::config {
namespace sonic {
namespace {

using base::dotted;
using base::Severity;

/// SONiC's model wants a gateway, and the inventory has none.
Ipv4 assumed_gateway(Prefix address) {
  const Ipv4 first = address.network().address + 1;
  return first == address.address ? first + 1 : first;
}

bool has_gateway(const Switch& device) { return device.management && device.management->length <= 30; }

void write_device(const Fitting& fit, const Layout& layout, Database& database) {
  const Switch& device = fit.device;
  Fields fields{{"hostname", device.name},
                {"type", device.tier == 0 ? "ToRRouter" : "LeafRouter"},
                {"bgp_asn", device.asn},
                {"buffer_model", "traditional"},
                {"docker_routing_config_mode", "unified"},
                {"frr_mgmt_framework_config", "true"}};
  if (!layout.hwsku.empty()) fields.emplace_back("hwsku", layout.hwsku);
  if (!device.mac.empty()) fields.emplace_back("mac", device.mac);
  database.add("DEVICE_METADATA", "localhost", fields);
  if (device.management && has_gateway(device)) {
    database.add("MGMT_PORT", "eth0", {{"alias", "eth0"}, {"admin_status", "up"}});
    database.add("MGMT_INTERFACE", "eth0|" + dotted(*device.management),
                 {{"gwaddr", dotted(assumed_gateway(*device.management))}});
  }
  if (std::ranges::any_of(device.ports, &SwitchPort::macsec))
    database.add("FEATURE", "macsec", {{"state", "enabled"}});
}

void write_ports(const Fitting& fit, const Layout& layout, Database& database) {
  const int mtu = fit.mtu();
  Fields lengths;
  for (const Slot& slot : layout.slots) {
    const std::int64_t megabits = slot.speed.bits_per_second / 1'000'000;
    Fields fields{{"alias", slot.alias}, {"lanes", with_commas(slot.lanes)},
                  {"index", slot.index}, {"speed", megabits},
                  {"mtu", mtu},          {"admin_status", slot.port != nullptr ? "up" : "down"}};
    if (slot.split > 1) fields.emplace_back("subport", slot.subport);
    // PAM4 lanes do not work without Reed-Solomon FEC, and it is the default of 100G on four lanes.
    if (slot.speed >= base::gbps(100) ||
        slot.speed.bits_per_second / std::ssize(slot.lanes) >= 50'000'000'000)
      fields.emplace_back("fec", "rs");
    if (slot.port != nullptr) {
      fields.emplace_back("description", far_end(*slot.port));
      if (slot.port->macsec) fields.emplace_back("macsec", "closwright");
      lengths.emplace_back(slot.name, fmt::format("{}m", metres_of(*slot.port)));
    }
    database.add("PORT", slot.name, fields);
    if (slot.subport <= 1) {
      database.add("BREAKOUT_CFG", slot.name,
                   {{"brkout_mode", fmt::format("{}x{:g}G", slot.split, slot.speed.gbps())}});
    }
  }
  if (!lengths.empty()) database.add("CABLE_LENGTH", "AZURE", lengths);
}

void write(const Intent& /*intent*/, std::span<const Fabric* const> fabrics, Output& output) {
  for (const Fabric* fabric : fabrics) {
    const std::vector<Cage> listed = listed_cages(*fabric);
    for (const Switch& device : fabric->switches) {
      const Fitting fit{*fabric, device, output};
      const Layout layout = lay_out(*fabric, device, listed);
      for (const base::Finding& finding : layout.findings) output.report(finding);
      fit.report_unexpressed(false);
      Database database;
      for (const auto part :
           {write_device, write_ports, write_routing, write_qos, write_buffers, write_filters})
        part(fit, layout, database);
      std::string text = database.text();
      if (const std::optional<Base> base = output.base_of(device.name)) {
        text = merge(fit, *base, text);
      } else {
        report_missing_keys(fit);
        report_assumed_gateway(fit);
      }
      output.files.push_back({device.name + "/config_db.json", device.name, std::move(text)});
    }
  }
}

std::vector<std::string> port_names(const Fabric& fabric, const Switch& device) {
  const Layout layout = lay_out(fabric, device, listed_cages(fabric));
  std::vector<std::string> names;
  names.reserve(device.ports.size());
  for (std::size_t port = 0; port < device.ports.size(); ++port) names.push_back(layout.name(port));
  return names;
}

}  // namespace

void report_missing_keys(const Fitting& fit) {
  if (std::ranges::none_of(fit.device.ports, &SwitchPort::macsec)) return;
  fit.report("macsec-keys", Severity::warning,
             "Ports name the MACsec profile 'closwright', which holds the keys, and no base config has it.",
             "Add it to MACSEC_PROFILE in config.base.sonic. Until then SONiC refuses the file.");
}

void report_assumed_gateway(const Fitting& fit) {
  if (has_gateway(fit.device)) {
    fit.report("management-gateway", Severity::note,
               "sonic assumes that the management network's first other address is its gateway.",
               "If it is not, put MGMT_INTERFACE in the base config.");
  } else if (fit.device.management) {
    fit.cannot("a management address without its network",
               "None is written. Give it as 192.0.2.7/24, or put MGMT_INTERFACE in the base config.");
  }
}

}  // namespace sonic

Target sonic_target() {
  return {.name = "sonic",
          .checked_by = "yanglint, with SONiC's YANG models",
          .suits = is_routed,
          .write = sonic::write,
          .change = sonic::patch,
          .apply =
              "Load config_db.json with `config reload FILE`, or a patch with `config apply-patch FILE`; "
              "then `config save`.",
          .port_names = sonic::port_names};
}

}  // namespace closwright::config
