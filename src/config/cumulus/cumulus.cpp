#include "config/cumulus/cumulus.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "config/cumulus/commands.hpp"

namespace closwright::config {
namespace cumulus {
namespace {

using base::Severity;

struct Place {
  int number = 0;
  int split = 1;
  int part = 0;
};

/// From "swp3" or "swp3s1".
std::optional<Place> place_by_name(const SwitchPort& port) {
  if (!port.given.starts_with("swp")) return {};
  const std::string_view rest = std::string_view(port.given).substr(3);
  const std::size_t mark = rest.find('s');
  const std::optional<int> number = small_number(rest.substr(0, mark));
  if (!number) return {};
  if (mark == std::string_view::npos) return Place{*number, 1, 0};
  const std::optional<int> part = small_number(rest.substr(mark + 1));
  if (!part) return {};
  return Place{*number, std::max({2, port.split, *part + 1}), *part};
}

bool has_own_names(const Switch& device) {
  return std::ranges::all_of(device.ports,
                             [](const SwitchPort& port) { return place_by_name(port).has_value(); });
}

std::vector<Place> places_of(const Switch& device) {
  const bool named = has_own_names(device);
  std::vector<Place> places;
  places.reserve(device.ports.size());
  for (const SwitchPort& port : device.ports) {
    const Place planned{port.number, port.split, port.part};
    places.push_back(named ? place_by_name(port).value_or(planned) : planned);
  }
  return places;
}

Names port_names(const Fabric& /*fabric*/, const Switch& device) {
  Names names;
  names.reserve(device.ports.size());
  for (const Place& place : places_of(device)) {
    names.push_back(place.split == 1 ? fmt::format("swp{}", place.number)
                                     : fmt::format("swp{}s{}", place.number, place.part));
  }
  return names;
}

void write_device(const Fitting& fit, Commands& out) {
  const Switch& device = fit.device;
  std::string hostname = device.name;
  std::ranges::replace(hostname, '_', '-');
  if (hostname != device.name)
    fit.cannot("an underscore in a host name", "A dash is written in its place.", Severity::note);
  out.set("system hostname {}", hostname);
  if (device.management) {
    out.set("interface eth0 ip address {}", base::dotted(*device.management));
    out.set("interface eth0 ip vrf mgmt");
  }
  out.set("interface lo ip address {}/32", base::dotted(device.loopback));
  if (!device.model->model.empty() && fit.platform.chip != Platform::Chip::spectrum) {
    fit.report("platform-unknown", Severity::note,
               "Cumulus Linux 5 runs on NVIDIA's Spectrum switches, and this model is not known as one.",
               "Choose such a switch, or another target.");
  }
  if (std::ranges::any_of(device.ports, &SwitchPort::macsec)) {
    fit.cannot("MACsec",
               "These links stay unencrypted. Encrypt them on other equipment, and set macsec: false.",
               Severity::error);
  }
  if (!has_own_names(device) &&
      std::ranges::any_of(device.ports, [](const SwitchPort& port) { return !port.given.empty(); })) {
    fit.report("port-names", Severity::note,
               "The ports' given names are not all Cumulus Linux's, so cumulus goes by their numbers.",
               "Check each port's description against its cable, or name them as swp1 and swp2s0.");
  }
}

void write_breakouts(const Fitting& fit, Commands& out) {
  std::map<int, unsigned> splits;
  for (const Place& place : places_of(fit.device))
    splits[place.number] = std::max(splits[place.number], std::bit_ceil(unsigned(place.split)));
  for (const auto& [number, split] : splits) {
    if (split == 1) continue;
    out.set("interface swp{} link breakout {}x", number, split);
    if (split > 8) {
      fit.cannot(fmt::format("a breakout into {}", split), "Use at most eight links to a port.",
                 Severity::error);
    } else if (split == 8) {
      fit.report(
          "port-names", Severity::warning,
          "A port is broken out into eight. On most Spectrum switches that takes the next port's place.",
          "Check the switch's manual, and disable that port in the base config.");
    }
  }
}

void write_ports(const Fitting& fit, const Names& names, bool adaptive, Commands& out) {
  const int mtu = fit.mtu();
  if (adaptive) out.set("router adaptive-routing enable on");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const SwitchPort& port = fit.device.ports[i];
    const std::string& name = names[i];
    out.set("interface {} type swp", name);
    out.set("interface {} description {}", name, far_end(port));
    out.set("interface {} link state up", name);
    out.set("interface {} link speed {:g}G", name, port.speed.gbps());
    out.set("interface {} link mtu {}", name, mtu);
    if (port.bonded) out.set("interface {} link mac-address {}", name, shared_gateway_mac);
    if (port.vrf != none) out.set("interface {} ip vrf {}", name, fit.device.vrfs[port.vrf].name);
    if (port.address) out.set("interface {} ip address {}", name, base::dotted(*port.address));
    if (adaptive && port.server == none) out.set("interface {} router adaptive-routing enable on", name);
  }
}

void write(const Intent& /*intent*/, std::span<const Fabric* const> fabrics, Output& output) {
  for (const Fabric* fabric : fabrics) {
    const bool adaptive = fabric->spec->load_balancing == description::LoadBalancing::adaptive;
    for (const Switch& device : fabric->switches) {
      const Fitting fit{*fabric, device, output};
      const Names names = port_names(*fabric, device);
      fit.report_unexpressed(adaptive);
      Commands out;
      write_device(fit, out);
      write_breakouts(fit, out);
      write_ports(fit, names, adaptive, out);
      write_routing(fit, names, out);
      write_qos(fit, names, out);
      write_filters(fit, names, out);
      std::string text(heading);
      if (const std::optional<Base> base = output.base_of(device.name))
        text += "# The site's own\n" + kept_of(fit, *base, out.text) + "# From the plan\n";
      output.files.push_back({device.name + ".nvue", device.name, text + out.text});
    }
  }
}

}  // namespace
}  // namespace cumulus

Target cumulus_target() {
  return {.name = "cumulus",
          .checked_by = "",
          .suits = is_routed,
          .write = cumulus::write,
          .change = cumulus::change,
          .apply = "Run the file with `sh -e FILE`, read `nv config diff`, then `nv config apply`.",
          .port_names = cumulus::port_names};
}

}  // namespace closwright::config
