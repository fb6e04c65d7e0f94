#pragma once

#include "formats/observed/host/adapters.hpp"

/// What ibstat and sysfs have in common.
namespace closwright::formats::host {

/// "4: ACTIVE" and "Active" as "active".
std::string state_of(std::string_view text);

/// "400", "40 (FDR10)" or "200 Gb/sec (2X NDR)". False if it is none of these.
bool read_rate(std::string_view text, AdapterPort& port);

/// Counts the adapters, and makes them the observation's content.
void finish(Adapters content, Observation& observation);

}  // namespace closwright::formats::host
