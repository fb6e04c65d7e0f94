#include <fmt/core.h>

#include <map>

#include "config/infiniband/subnets.hpp"
#include "config/labs/labs.hpp"

namespace closwright::config::labs {
namespace {

using infiniband::Adapter;
using infiniband::PortNumbers;
using infiniband::Subnet;

constexpr int most_ports = 254;

/// ibsim 0.10 knows nothing faster than HDR, and would make SDR of it.
std::string_view rate_of(base::Rate speed) {
  if (speed >= base::gbps(200)) return "4xHDR";
  if (speed >= base::gbps(100)) return "4xEDR";
  return speed >= base::gbps(50) ? "4xFDR" : "4xQDR";
}

/// In the layout of ibnetdiscover. A switch comes first, since programs attach to the first node.
std::string net_file(const Subnet& subnet, const std::vector<PortNumbers>& numbers, Output& output) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, const Adapter*> plugged;
  for (const Adapter& adapter : subnet.adapters)
    plugged[{adapter.nic->leaf, adapter.nic->leaf_port}] = &adapter;
  std::string text;
  std::size_t ports = subnet.adapters.size();
  for (const std::uint32_t index : subnet.switches) {
    const Switch& device = subnet.at(index);
    if (numbers[index].count > most_ports)
      output.cannot("a switch with more than 254 ports", device.name, "Split fewer ports.",
                    base::Severity::error);
    ports += numbers[index].count + 1;
    text += fmt::format(
        "\nswitchguid=0x{0:016x}\nSwitch {1} \"S-{0:016x}\" # \"{2:.63}\" base port 0 lid 0 lmc 0\n",
        subnet.guid(index), numbers[index].count, device.name);
    for (std::uint32_t at = 0; at < device.ports.size(); ++at) {
      const SwitchPort& port = device.ports[at];
      const std::uint32_t peer = port.peer_switch;
      const std::string end = peer == none
                                  ? fmt::format("\"H-{:016x}\"[1]", plugged.at({index, at})->guid() - 1)
                                  : fmt::format("\"S-{:016x}\"[{}]", subnet.guid(peer),
                                                numbers[peer].of(subnet.at(peer).ports[port.peer_port]));
      text += fmt::format("[{}] {} # \"{:.63}\" lid 0 {}\n", numbers[index].of(port), end, port.peer,
                          rate_of(port.speed));
    }
  }
  for (const Adapter& adapter : subnet.adapters) {
    const Switch& leaf = subnet.at(adapter.nic->leaf);
    const SwitchPort& port = leaf.ports[adapter.nic->leaf_port];
    text += fmt::format(
        "\ncaguid=0x{0:016x}\nCa 1 \"H-{0:016x}\" # \"{1:.63}\"\n"
        "[1]({2:x}) \"S-{3:016x}\"[{4}] # lid 0 lmc 0 \"{5:.63}\" lid 0 {6}\n",
        adapter.guid() - 1, adapter.name(), adapter.guid(), subnet.guid(adapter.nic->leaf),
        numbers[adapter.nic->leaf].of(port), leaf.name, rate_of(port.speed));
  }
  return fmt::format(
      "# Written by closwright. Links faster than HDR are given as HDR.\n# ibsim -N {} -S {} -P {} -s "
      "ibsim.net\n{}",
      subnet.switches.size() + subnet.adapters.size() + 1, subnet.switches.size() + 1, ports + 1, text);
}

void write_ibsim(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  for (const Fabric* fabric : fabrics) {
    const std::vector<PortNumbers> numbers(fabric->switches.begin(), fabric->switches.end());
    for (const Subnet& subnet : infiniband::subnets_of(intent, *fabric))
      output.files.push_back({subnet.folder + "/ibsim.net", "", net_file(subnet, numbers, output)});
  }
}

}  // namespace

Target ibsim_target() {
  return {.name = "ibsim",
          .checked_by = "ibsim 0.10",
          .suits = is_infiniband,
          .write = write_ibsim,
          .apply = "Start ibsim with the command at the top of the file."};
}

}  // namespace closwright::config::labs
