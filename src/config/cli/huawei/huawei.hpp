#pragma once

#include "config/cli/device.hpp"

/// Huawei CloudEngine with VRP V300.
namespace closwright::config::cli::huawei {

Target target();
const Syntax& syntax();

/// The maps, profiles and buffers of the whole switch.
void add_qos(Device& device);
void add_port_qos(const Device& device, std::size_t port, Block& interface);

void add_vrfs(Device& device);

/// Tunnels, null routes and BGP.
void add_routing(Device& device);

}  // namespace closwright::config::cli::huawei
