#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/target.hpp"

/// A switch that runs Linux, with FRR for its routes and nftables for its filters.
namespace closwright::config::frr {

/// As FRR's own packages and Debian's are built.
inline constexpr int most_paths = 256;

/// One switch, and what Linux calls its ports.
struct Device {
  const Fabric& fabric;
  const Switch& box;
  std::vector<std::string> ports;
};

/// frr.conf. Throws InputError if `base` runs BGP in another AS.
std::string routing(const Device& device, const std::optional<Base>& base);

/// switch.sh: what FRR leaves to others.
std::string script(const Device& device);

/// tenants.nft.
std::string filters(const Device& device);

Target target();

}  // namespace closwright::config::frr
