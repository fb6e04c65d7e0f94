#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/ipv4.hpp"
#include "base/units.hpp"

/// The sections `tenants` and `services`. docs/keys.md says what each member means.
namespace closwright::description {

enum class IpProtocol : std::uint8_t { any, icmp, tcp, udp };

struct PortRange {
  IpProtocol protocol = IpProtocol::any;
  std::uint16_t first = 0;
  std::uint16_t last = 65535;
};

/// Lets one group of a tenant's servers open connections to another.
struct Allowance {
  base::Location where;
  std::string from;
  std::string to;
  std::vector<PortRange> ports;  ///< Never empty once read.
};

/// A tenant, or a service that tenants share.
struct Tenant {
  /// An id is also a PKey and a VLAN.
  static constexpr int first_id = 2;
  static constexpr int last_id = 4094;

  std::string name;
  base::Location where;
  bool service = false;
  int id = 0;
  std::vector<std::string> servers;
  std::vector<std::string> uses;
  std::optional<base::Prefix> subnet;
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  std::vector<Allowance> allow;
  std::optional<int> priority;    ///< Its own traffic class, which is its service level on InfiniBand.
  std::optional<double> floor;    ///< The share of each link that its class is sure of.
  std::optional<base::Rate> cap;  ///< For each of its NICs.
};

struct Tenancy {
  std::vector<Tenant> all;  ///< The tenants, then the services.
};

}  // namespace closwright::description
