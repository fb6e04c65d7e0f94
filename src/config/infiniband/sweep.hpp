#pragma once

#include <string>
#include <vector>

#include "config/infiniband/subnets.hpp"
#include "formats/observed/wiring.hpp"

namespace closwright::config::infiniband {

/// An adapter's port, as a sweep of a subnet saw it.
struct SeenPort {
  const formats::Wiring::Device* adapter = nullptr;
  std::uint64_t guid = 0;
  int leaf = 0;  ///< Among the sweep's devices.
  int leaf_port = 0;
  cluster::ServerId server = none;
  const Nic* nic = nullptr;
};

/// Which planned device each seen one is.
struct Match {
  const Subnet* subnet = nullptr;       ///< nullptr if none fits, or if two fit equally well.
  std::vector<std::uint32_t> switches;  ///< By the sweep's device: its index in the fabric, or `none`.
  std::vector<SeenPort> ports;
};

Match match_sweep(const formats::Wiring& sweep, const Intent& intent, const std::vector<Subnet>& subnets);

}  // namespace closwright::config::infiniband
