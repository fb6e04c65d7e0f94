#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "config/target.hpp"

/// A server that runs Linux with ConnectX NICs.
namespace closwright::config::host {

/// A server's NICs on one fabric.
struct Attachment {
  const Fabric* fabric = nullptr;
  std::vector<const Nic*> nics;  ///< Never empty.
};

using Attachments = std::vector<Attachment>;

/// A scheduled fabric carries RoCE too.
inline bool speaks_roce(const Fabric& fabric) {
  return fabric.spec->transport == description::Transport::roce || is_scheduled(fabric.spec->transport);
}

/// Whether switches choose ways packet by packet, so that a NIC must take packets in any order.
inline bool routes_by_packet(const Fabric& fabric) {
  using description::LoadBalancing;
  const LoadBalancing kind = fabric.spec->load_balancing;
  return fabric.spec->reorders() && (kind == LoadBalancing::adaptive || kind == LoadBalancing::spray);
}

inline int dscp_of(const Fabric& fabric, int priority) {
  const auto found = std::ranges::find(fabric.classes, priority, &TrafficClass::priority);
  return found == fabric.classes.end() ? 0 : found->dscp;
}

/// The whole byte: the DSCP, and ECT(0) so that switches may mark.
inline int tos_of(const Fabric& fabric, int priority) { return (dscp_of(fabric, priority) * 4) + 2; }

/// Each of these is empty where the server needs no such file.
std::string netplan(const Host& host, const Attachments& attachments);
std::string sysctl(const Host& host, const Attachments& attachments);
std::string nccl(const Intent& intent, const Host& host, const Attachments& attachments, Output& output);

/// The lines of nics.sh that set a fabric's congestion control on the NIC in `$nic`.
std::string congestion_control(const Fabric& fabric, Output& output);

/// nics.sh. `controls` holds what `congestion_control` gave, by fabric.
std::string script(const Intent& intent, const Host& host, const Attachments& attachments,
                   const std::vector<std::string>& controls, Output& output);

Target target();

}  // namespace closwright::config::host
