#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cluster/routes.hpp"
#include "description/fabric.hpp"

/// Where switches mark packets. The packet engine and the configs both take it from here.
namespace closwright::topology {

/// There and back without queues, with one payload sent on each link, as the HPCC paper reckons it.
base::Time idle_round_trip(const description::Fabric& spec, const cluster::Fabric& fabric,
                           std::span<const cluster::PortId> path);

bool crosses_gateway(const cluster::Fabric& fabric, std::span<const cluster::PortId> path);

/// Visits a few paths between NICs, among which are the longest.
void visit_long_paths(const cluster::Fabric& fabric, const cluster::Routes& routes,
                      const std::function<void(const std::vector<cluster::PortId>&)>& visit);

/// Whether `marking_for` looks at the round trip.
bool marks_by_round_trip(const description::Fabric& spec, bool lossless);

/// The description's curve for a port, or else the default of its transport and congestion control.
description::Marking marking_for(const description::Fabric& spec, base::Rate speed, base::Time round_trip,
                                 bool lossless);

}  // namespace closwright::topology
