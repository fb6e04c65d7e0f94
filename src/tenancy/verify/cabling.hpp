#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cluster/cluster.hpp"
#include "formats/observed/switch/config.hpp"

namespace closwright::tenancy::verify {

using cluster::none;
using cluster::ServerId;
using Dialect = formats::SwitchConfig::Dialect;

/// All that is known of a fabric besides its configs: cables and names.
struct Cabling {
  enum class Kind : std::uint8_t { routed, infiniband, scheduled, left_open };

  struct Port {
    ServerId server = none;     ///< At the other end,
    std::uint32_t peer = none;  ///< or else a switch,
    std::uint32_t peer_port = none;
    bool standby = false;  ///< The idle member of a server's bond.
  };

  struct Switch {
    std::string name;
    std::string planned;
    std::vector<Port> ports;
  };

  struct Adapter {
    ServerId server = none;
    std::uint64_t guid = 0;
    bool placeholder = false;
  };

  /// What one subnet manager sees.
  struct Subnet {
    std::string folder;
    std::vector<Adapter> adapters;
  };

  std::string name;
  Kind kind = Kind::routed;
  std::vector<Switch> switches;
  std::vector<Subnet> subnets;
  std::function<std::vector<std::string>(std::uint32_t, Dialect)> port_names;  ///< Of one switch.
};

}  // namespace closwright::tenancy::verify
