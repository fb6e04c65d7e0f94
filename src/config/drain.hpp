#pragma once

#include <string>
#include <vector>

#include "config/intent.hpp"

/// Taking links and switches out of service for repair.
namespace closwright::config {

/// Marks both ends of a link, given as "device:port", or of every link of a switch. Names are the plan's or
/// the real ones, and a port may be named as its switch's dialect does. Throws InputError, at `where`, for
/// any other.
void drain(Intent& intent, const std::string& place, const base::Location& where);

/// Between two intents of one cluster.
void copy_drains(const Intent& from, Intent& to);

/// What the drained links of one fabric leave.
struct Capacity {
  std::string fabric;
  std::int64_t drained_links = 0;
  double switch_links_gbps = 0;  ///< Of all links between switches, in one direction.
  double left_gbps = 0;
  std::string tightest;  ///< The switch in service that keeps the least of its links up or across,
  double tightest_share = 1;
  std::vector<std::string> servers;  ///< Those that lose a NIC.
  bool split = false;                ///< Leaves that are in service no longer reach each other.
};

/// One for each fabric that has something drained. Adds a finding for servers that lose a NIC, and for a
/// split.
std::vector<Capacity> capacity_left(const Intent& intent, base::Findings& findings);

}  // namespace closwright::config
