#include "audit/names.hpp"

#include "audit/spelling.hpp"
#include "config/intent.hpp"

namespace closwright::audit {

Names::Names(const cluster::Cluster* cluster, const config::Intent* intent)
    : cluster_(cluster), intent_(intent) {
  if (cluster == nullptr) return;
  std::vector<const config::Identity*> identities;
  for (cluster::ServerId server = 0; server < cluster->servers.size(); ++server) {
    devices_.push_back({.name = cluster->servers[server].name, .server = server});
    if (intent == nullptr) continue;
    identities.push_back(&intent->hosts[server]);
    for (const config::Nic& nic : intent->hosts[server].nics) {
      if (!nic.mac.empty()) learn(nic.mac, server);
      if (!nic.guid) continue;
      guids_[*nic.guid] = server;
      port_guids_[*nic.guid] = {nic.fabric, cluster->fabrics[nic.fabric].access_port(nic.node)};
    }
  }
  for (std::uint32_t fabric = 0; fabric < cluster->fabrics.size(); ++fabric) {
    first_switch_.push_back(devices_.size());
    for (std::uint32_t index = 0; index < cluster->fabrics[fabric].switches.size(); ++index) {
      devices_.push_back(
          {.name = cluster->fabrics[fabric].switches[index].name, .fabric = fabric, .index = index});
      if (intent == nullptr || index >= intent->fabrics[fabric].switches.size()) continue;
      const config::Switch& known = intent->fabrics[fabric].switches[index];
      identities.resize(devices_.size());
      identities.back() = &known;
      if (known.guid) guids_[*known.guid] = devices_.size() - 1;
    }
  }
  identities.resize(devices_.size());
  for (std::uint32_t i = 0; i < devices_.size(); ++i) {
    learn(devices_[i].name, i);
    const config::Identity* identity = identities[i];
    if (identity == nullptr) continue;
    devices_[i].name = identity->name;
    for (const std::string* name : {&identity->name, &identity->serial, &identity->mac}) learn(*name, i);
    if (identity->management) learn(base::dotted(identity->management->address), i);
  }
  // A device's real name may be another's planned one.
  for (std::uint32_t i = 0; i < devices_.size(); ++i) exact_[devices_[i].name] = i;
}

void Names::learn(const std::string& name, std::uint32_t device) {
  if (name.empty()) return;
  exact_.emplace(name, device);
  for (const std::string& key : {name_key(name), name_key(without_domain(name))}) {
    if (std::uint32_t& owner = loose_.emplace(key, device).first->second; owner != device) owner = none;
  }
}

Device Names::device(std::string_view name) const {
  for (const std::string_view form : {name, without_domain(name)}) {
    if (const auto found = exact_.find(std::string(form)); found != exact_.end())
      return devices_[found->second];
    const auto found = loose_.find(name_key(form));
    if (found != loose_.end() && found->second != none) return devices_[found->second];
  }
  return {.name = std::string(name)};
}

Device Names::device(std::uint64_t guid) const {
  const auto found = guids_.find(guid);
  return found == guids_.end() ? Device{} : devices_[found->second];
}

Device Names::server(cluster::ServerId server) const { return devices_[server]; }

Device Names::owner(std::uint32_t fabric, cluster::NodeId node) const {
  const cluster::Fabric& graph = cluster_->fabrics[fabric];
  return devices_[graph.is_switch(node) ? first_switch_[fabric] + node - graph.first_switch()
                                        : graph.endpoints[node].server];
}

PlannedPort Names::port(std::uint64_t guid) const {
  const auto found = port_guids_.find(guid);
  return found == port_guids_.end() ? PlannedPort{} : found->second;
}

}  // namespace closwright::audit
