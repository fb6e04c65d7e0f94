#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/target.hpp"

namespace closwright::config::infiniband {

/// The known GUID, or else a placeholder. A placeholder begins with 0x02, which no vendor is given, and
/// spells out the device's place in the plan.
std::uint64_t port_guid(const Host& host, const Nic& nic);
std::uint64_t switch_guid(const Intent& intent, const Fabric& fabric, std::uint32_t index);

/// "0x0002c90300a1b2c3".
std::string hex(std::uint64_t guid);

struct Adapter {
  const Host* host = nullptr;
  const Nic* nic = nullptr;

  [[nodiscard]] std::uint64_t guid() const { return port_guid(*host, *nic); }
  [[nodiscard]] std::string name() const { return host->name + ' ' + nic->rdma_device; }
};

/// What one subnet manager sees: switches that cables join, and their adapters.
struct Subnet {
  const Intent* intent = nullptr;
  const Fabric* fabric = nullptr;
  std::string folder;                   ///< FABRIC, or FABRIC/subnet-N where a fabric has several.
  std::vector<std::uint32_t> switches;  ///< Indexes among the fabric's, rising.
  std::vector<Adapter> adapters;        ///< Server by server.

  [[nodiscard]] const Switch& at(std::uint32_t index) const { return fabric->switches[index]; }
  [[nodiscard]] std::uint64_t guid(std::uint32_t index) const { return switch_guid(*intent, *fabric, index); }
};

std::vector<Subnet> subnets_of(const Intent& intent, const Fabric& fabric);

/// The numbers that InfiniBand gives a switch's ports. Once one port is split, all are numbered as if they
/// were.
struct PortNumbers {
  explicit PortNumbers(const Switch& device);

  [[nodiscard]] int of(const SwitchPort& port) const {
    return ((port.number - 1) * split) + (port.part * split / port.split) + 1;
  }

  int split = 1;
  int count = 0;
};

}  // namespace closwright::config::infiniband
