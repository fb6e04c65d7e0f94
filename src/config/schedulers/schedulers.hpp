#pragma once

#include <span>
#include <string>
#include <vector>

#include "config/target.hpp"

/// What schedulers and automation need to know of the cluster.
namespace closwright::config::schedulers {

/// A server with GPUs, and the nested groups that it is in, the nearest first. No two groups share a name.
struct Place {
  const Host* host = nullptr;
  std::vector<std::string> groups;
};

/// Schedulers know trees only, so a server counts as hanging on its first NIC's leaf, in the first of
/// `fabrics` that may carry compute traffic. Each further group is what the next tier joins; in a fabric that
/// is no tree, a Dragonfly's group, then a site, then all that is joined.
std::vector<Place> places_of(const Intent& intent, std::span<const Fabric* const> fabrics);

/// The name of a server's NVLink domain. Empty unless that joins several servers.
std::string domain_name(const Intent& intent, const Host& host);

Target slurm_target();
Target kubernetes_target();
Target ansible_target();

}  // namespace closwright::config::schedulers
