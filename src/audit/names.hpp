#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cluster/cluster.hpp"

namespace closwright::config {
struct Intent;
}

namespace closwright::audit {

using cluster::none;

/// A switch or a server, which the description may or may not have.
struct Device {
  std::string name;  ///< Its real name if the description has it; else as it was spelled.
  cluster::ServerId server = none;
  std::uint32_t fabric = none;  ///< Of a switch,
  std::uint32_t index = none;  ///< and its place among that fabric's switches, in the cluster and the intent.

  [[nodiscard]] bool is_server() const { return server != none; }
  [[nodiscard]] bool is_switch() const { return index != none; }
  [[nodiscard]] bool planned() const { return is_server() || is_switch(); }
};

/// A planned port with a cable in it. The intent has it as SwitchPort::id, and `ports()[id].node` as
/// Nic::node.
struct PlannedPort {
  std::uint32_t fabric = none;
  cluster::PortId id = none;

  [[nodiscard]] bool found() const { return id != none; }
  bool operator==(const PlannedPort&) const = default;
};

/// Finds the description's devices and ports by the names that they have in the field.
class Names {
 public:
  /// Either may be null. Without an intent, only the plan's own names are known.
  Names(const cluster::Cluster* cluster, const config::Intent* intent);

  /// By the real or the planned name, in any case and padding and with any domain; or by serial number,
  /// management address or MAC address. A spelling that would fit two devices fits none.
  [[nodiscard]] Device device(std::string_view name) const;

  /// A switch by its GUID, or a server by that of one of its ports.
  [[nodiscard]] Device device(std::uint64_t guid) const;

  [[nodiscard]] Device server(cluster::ServerId server) const;
  [[nodiscard]] Device owner(std::uint32_t fabric, cluster::NodeId node) const;

  /// A server's port by its GUID.
  [[nodiscard]] PlannedPort port(std::uint64_t guid) const;

  /// One port, by the likeliest reading that knows it. Prefer `ports` for several of one device.
  [[nodiscard]] PlannedPort port(const Device& device, std::string_view spelling) const;

  /// The ports of one device that are spelled in one manner, by the reading that knows most of them.
  [[nodiscard]] std::vector<PlannedPort> ports(const Device& device,
                                               std::span<const std::string> spellings) const;

  /// One way to read spellings: Ethernet8 is the second port on SONiC, and the eighth on EOS.
  struct Reading {
    std::vector<PlannedPort> ports;  ///< By spelling.
    bool stated = false;             ///< By names that the user gave, and not by a convention.
  };

  /// Every reading that knows one of the spellings, the likeliest first.
  [[nodiscard]] std::vector<Reading> readings(const Device& device,
                                              std::span<const std::string> spellings) const;

 private:
  void learn(const std::string& name, std::uint32_t device);

  const cluster::Cluster* cluster_;
  const config::Intent* intent_;
  std::vector<Device> devices_;  ///< The servers, then each fabric's switches.
  std::vector<std::uint32_t> first_switch_;
  std::unordered_map<std::string, std::uint32_t> exact_;
  std::unordered_map<std::string, std::uint32_t> loose_;  ///< `none` for a key that two devices have.
  std::unordered_map<std::uint64_t, std::uint32_t> guids_;
  std::unordered_map<std::uint64_t, PlannedPort> port_guids_;
};

}  // namespace closwright::audit
