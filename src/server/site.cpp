#include "server/site.hpp"

namespace closwright::server {

Site::Site(const std::filesystem::path& file, const std::vector<std::string>& overrides)
    : description(description::load(file, overrides)), planned(plan::plan_cluster(description)) {}

cluster::ServerId Site::server_at(audit::PlannedPort port) const {
  if (!port.found()) return cluster::none;
  const cluster::Fabric& fabric = cluster.fabrics[port.fabric];
  const cluster::Port& ends = fabric.ports()[port.id];
  const cluster::NodeId nic = std::min(ends.node, ends.peer);
  return fabric.is_switch(nic) ? cluster::none : fabric.endpoints[nic].server;
}

cluster::ServerId Site::server_at(const monitor::Located& place) const {
  return place.gpu != cluster::none ? cluster.server_of_gpu[place.gpu] : server_at(place.port);
}

}  // namespace closwright::server
