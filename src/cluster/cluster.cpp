#include "cluster/cluster.hpp"

#include <algorithm>

namespace closwright::cluster {

IdRange Cluster::nics_of(GpuId gpu, const Fabric& fabric) const {
  const ServerId server = server_of_gpu[gpu];
  const IdRange all = fabric.server_nics[server];
  const std::uint32_t gpus = kind_of(server).gpus;
  if (all.size() == 0 || gpus == 0) return all;
  const NodeId first = all.first + ((gpu - servers[server].first_gpu) * all.size() / gpus);
  return {first, first + std::max(1U, all.size() / gpus)};
}

const std::string& Cluster::name_of(NodeId node, const Fabric& fabric) const {
  return fabric.is_switch(node) ? fabric.switch_at(node).name : servers[fabric.endpoints[node].server].name;
}

std::string Cluster::place_of(PortId port, const Fabric& fabric) const {
  return name_of(fabric.ports()[port].node, fabric) + " port " + fabric.label_of(port);
}

}  // namespace closwright::cluster
