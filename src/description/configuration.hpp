#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/ipv4.hpp"
#include "description/types.hpp"

/// The section `config`. docs/keys.md says what each member means.
namespace closwright::description {

enum class Dialect : std::uint8_t { sonic, cumulus, frr, eos, huawei, h3c };
inline constexpr std::array<std::string_view, 6> dialect_names{"sonic", "cumulus", "frr",
                                                               "eos",   "huawei",  "h3c"};

/// How an Ethernet fabric keeps tenants apart. InfiniBand uses partitions, unless this is `none`.
enum class Isolation : std::uint8_t { acl, vrf, none };

struct AsRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

struct Pools {
  base::Location where;
  std::optional<base::Prefix> hosts;
  std::optional<base::Prefix> links;
  std::optional<base::Prefix> loopbacks;
  std::optional<AsRange> asns;
};

/// What one switch can hold.
struct Tables {
  std::optional<int> acl_rules;
  std::optional<int> vrfs;
  std::optional<int> routes;
};

struct FabricConfiguration {
  std::string name;
  base::Location where;
  std::optional<Dialect> dialect;
  Pools pools;
  std::vector<std::pair<int, int>> dscps;  ///< By priority.
  int cnp_dscp = 0;
  std::vector<std::string> interfaces;
  std::vector<std::string> rdma_devices;
  std::optional<std::filesystem::path> port_config;
  Isolation isolation = Isolation::acl;
  bool macsec = false;
  Tables tables;
};

struct Configuration {
  base::Location where;
  std::optional<std::filesystem::path> inventory;
  std::optional<std::filesystem::path> addresses;
  std::vector<std::filesystem::path> guids;
  std::vector<std::pair<std::string, std::filesystem::path>> base;  ///< By target; "{name}" is a device's.
  std::vector<std::string> drained;
  std::vector<FabricConfiguration> fabrics;  ///< Once read, one for each fabric, in their order.
};

/// A network such as 10.0.0.0/16.
Type<base::Prefix> network_type();

}  // namespace closwright::description
