#pragma once

#include "config/cli/device.hpp"

/// Arista EOS on the Broadcom XGS switches (7060X).
namespace closwright::config::cli::eos {

Target target();
const Syntax& syntax();

/// The maps, profiles and buffers of the whole switch.
void add_qos(Device& device);

void add_vrfs(Device& device);

/// Tunnels, null routes and BGP.
void add_routing(Device& device);

}  // namespace closwright::config::cli::eos
