#pragma once

#include <cstdint>

#include "config/addresses/allocator.hpp"

/// Addresses follow from a device's place in the fabric, never from how many devices there are.
namespace closwright::config {

/// Each pool has a part for each of this many sites. Further sites fill the gaps.
inline constexpr std::uint64_t site_parts = 4;

/// A fabric's pools, given or not.
struct FabricPools {
  Prefix hosts;
  Prefix links;
  Prefix loopbacks;
  description::AsRange asns;
};

/// Numbers every link that a switch of the fabric could have.
class Slots {
 public:
  explicit Slots(const Fabric& fabric);

  [[nodiscard]] std::uint64_t per_switch() const { return per_switch_; }
  [[nodiscard]] std::uint64_t of(const SwitchPort& port) const {
    return (static_cast<std::uint64_t>(port.number - 1) * split_) +
           (static_cast<std::uint64_t>(port.part) * split_ / static_cast<std::uint64_t>(port.split));
  }

 private:
  std::uint64_t split_ = 1;
  std::uint64_t per_switch_ = 1;
};

/// The pool of a fabric's `name` key, in blocks of `block` addresses.
Pool pool_of(const Fabric& fabric, const char* name, Prefix network, std::uint64_t block);

/// Loopbacks, AS numbers and the links between switches. Each returns whether a pool was crowded.
bool address_switches(Fabric& fabric, const FabricPools& pools, Ledger& ledger);

/// Subnets, NICs and their gateways.
bool address_hosts(Intent& intent, std::uint32_t index, Ledger& ledger);

}  // namespace closwright::config
