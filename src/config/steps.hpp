#pragma once

#include "config/intent.hpp"

/// The steps of `make_intent`, in their order. Each is in a source file of its own.
namespace closwright::config {

/// Switches with their ports, and servers with their NICs, under the plan's names.
void add_devices(Intent& intent);

/// Real names, and all else that the inventory says. Then every name is checked.
void add_identities(Intent& intent);

/// The names that a NIC gets where nobody has given them: of its interface, and of its RDMA device.
std::pair<std::string, std::string> guessed_names(const Intent& intent, const Host& host, const Nic& nic);

/// Classes, MTUs, buffers and marking.
void add_qos(Intent& intent, Fabric& fabric);

void add_addresses(Intent& intent);

/// Filters and VRFs.
void add_isolation(Intent& intent, std::uint32_t fabric);

/// Findings about simulated settings that no target can express.
void add_doubts(Intent& intent);

/// By node, a number that is the same for all that links join. Drained links count, unless `usable` is set.
std::vector<std::uint32_t> components_of(const Fabric& fabric, bool usable = false);

/// Whether the switches of a tier and pod have one AS number, so that no route goes down and up again (RFC
/// 7938).
bool shares_asn(const Fabric& fabric, const Switch& box);

}  // namespace closwright::config
