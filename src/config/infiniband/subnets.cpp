#include "config/infiniband/subnets.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace closwright::config::infiniband {
namespace {

/// 0x02, two digits for the fabric, two for the kind of device, and ten for the device.
std::uint64_t placeholder(std::uint64_t fabric, std::uint64_t kind, std::uint64_t device) {
  return (std::uint64_t{2} << 56U) | (fabric << 48U) | (kind << 40U) | device;
}

}  // namespace

std::uint64_t port_guid(const Host& host, const Nic& nic) {
  if (nic.guid) return *nic.guid;
  const auto first = std::ranges::find(host.nics, nic.fabric, &Nic::fabric);
  const auto position = static_cast<std::uint64_t>(&nic - &*first);
  // ibsim gives a port its adapter's GUID plus one, so ports get the odd numbers.
  return placeholder(nic.fabric, 0, ((std::uint64_t{host.server} + 1) << 16U) | ((2 * position) + 1));
}

std::uint64_t switch_guid(const Intent& intent, const Fabric& fabric, std::uint32_t index) {
  return fabric.switches[index].guid.value_or(placeholder(&fabric - intent.fabrics.data(), 1, index + 1));
}

std::string hex(std::uint64_t guid) { return fmt::format("0x{:016x}", guid); }

std::vector<Subnet> subnets_of(const Intent& intent, const Fabric& fabric) {
  std::vector<Subnet> subnets;
  std::vector<std::uint32_t> subnet_of(fabric.switches.size(), none);
  for (std::uint32_t first = 0; first < fabric.switches.size(); ++first) {
    if (subnet_of[first] != none) continue;
    subnet_of[first] = subnets.size();
    std::vector<std::uint32_t> found{first};
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const SwitchPort& port : fabric.switches[found[next]].ports) {
        if (port.peer_switch == none || subnet_of[port.peer_switch] != none) continue;
        subnet_of[port.peer_switch] = subnets.size();
        found.push_back(port.peer_switch);
      }
    }
    std::ranges::sort(found);
    subnets.push_back({&intent,
                       &fabric,
                       fmt::format("{}/subnet-{}", fabric.name, subnets.size() + 1),
                       std::move(found),
                       {}});
  }
  if (subnets.size() == 1) subnets.front().folder = fabric.name;
  for (const Host& host : intent.hosts) {
    for (const Nic& nic : host.nics) {
      if (&intent.fabrics[nic.fabric] == &fabric && nic.leaf != none)
        subnets[subnet_of[nic.leaf]].adapters.push_back({&host, &nic});
    }
  }
  return subnets;
}

PortNumbers::PortNumbers(const Switch& device) : count(device.model->ports) {
  for (const SwitchPort& port : device.ports) {
    split = std::max(split, port.split);
    count = std::max(count, port.number);
  }
  count *= split;
}

}  // namespace closwright::config::infiniband
