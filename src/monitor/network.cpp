#include "monitor/network.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "config/intent.hpp"
#include "monitor/probes/paths.hpp"
#include "plan/plan.hpp"

namespace closwright::monitor {
namespace {

constexpr std::string_view gpu_prefix = "gpu";

std::shared_ptr<const config::Intent> try_intent(const description::Description& description,
                                                 const cluster::Cluster& cluster, std::string& refusal) {
  try {
    return std::make_shared<const config::Intent>(config::make_intent(description, cluster));
  } catch (const base::InputError& error) {
    refusal = error.what();
    return nullptr;
  }
}

std::string rack_text(const plan::Floor& floor, plan::Place place) {
  if (place.rack == none) return {};
  return floor.racks[place.rack].name + " U" + std::to_string(floor.slot_at(place).unit);
}

}  // namespace

Network::Network(const description::Description& description, const cluster::Cluster& cluster,
                 const plan::Plan* plan)
    : description_(&description),
      cluster_(&cluster),
      plan_(plan),
      intent_(try_intent(description, cluster, refusal_)),
      names_(&cluster, intent_.get()),
      policy_(intent_ ? intent_->policy : tenancy::resolve_policy(description, cluster)) {
  if (!intent_) return;
  for (std::uint32_t fabric = 0; fabric < intent_->fabrics.size(); ++fabric) {
    for (const config::Switch& box : intent_->fabrics[fabric].switches) {
      for (const config::SwitchPort& port : box.ports) {
        if (port.address) addresses_.emplace(port.address->address, PlannedPort{fabric, port.id});
      }
    }
  }
  for (const config::Host& host : intent_->hosts) {
    for (const config::Nic& nic : host.nics) {
      if (!nic.address || nic.standby) continue;
      addresses_.emplace(nic.address->address,
                         PlannedPort{nic.fabric, cluster.fabrics[nic.fabric].access_port(nic.node)});
    }
  }
}

Network::Spellings& Network::spellings_of(const std::string& device) const {
  const auto [entry, fresh] = reported_.try_emplace(device);
  if (fresh) {
    entry->second.device = names_.device(device);
    aliases_[entry->second.device.name].push_back(device);
  }
  return entry->second;
}

cluster::GpuId Network::gpu_named(const audit::Device& device, std::string_view spelling) const {
  if (!device.is_server() || !spelling.starts_with(gpu_prefix)) return none;
  std::uint32_t index = 0;
  const char* end = spelling.data() + spelling.size();
  const auto [stop, error] = std::from_chars(spelling.data() + gpu_prefix.size(), end, index);
  if (error != std::errc{} || stop != end || index >= cluster_->kind_of(device.server).gpus) return none;
  return cluster_->servers[device.server].first_gpu + index;
}

void Network::read_anew(Spellings& spellings) const {
  std::vector<std::string> ports;
  for (auto& [name, located] : spellings.ports) {
    located = {.gpu = gpu_named(spellings.device, name)};
    if (spellings.device.planned() && !name.starts_with(gpu_prefix)) ports.push_back(name);
  }
  if (ports.empty()) return;
  std::ranges::sort(ports);
  const std::vector<PlannedPort> found = names_.ports(spellings.device, ports);
  std::vector<std::string> rest;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    spellings.ports[ports[i]].port = found[i];
    if (!found[i].found()) rest.push_back(ports[i]);
  }
  if (rest.empty()) return;
  // A second source may spell in another manner. No convention is tried: it would take eno1 for a rail.
  for (const audit::Names::Reading& reading : names_.readings(spellings.device, rest)) {
    for (std::size_t i = 0; reading.stated && i < rest.size(); ++i) {
      if (PlannedPort& port = spellings.ports[rest[i]].port; !port.found()) port = reading.ports[i];
    }
  }
}

std::vector<Located> Network::locate(std::span<const Place> places) const {
  const std::scoped_lock lock(mutex_);
  std::vector<const Located*> entries;
  entries.reserve(places.size());
  std::set<Spellings*> changed;
  Spellings* spellings = nullptr;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (spellings == nullptr || places[i].device != places[i - 1].device)
      spellings = &spellings_of(places[i].device);
    const auto [entry, fresh] = spellings->ports.try_emplace(places[i].port);
    if (fresh) changed.insert(spellings);
    entries.push_back(&entry->second);
  }
  for (Spellings* device : changed) read_anew(*device);
  std::vector<Located> all;
  all.reserve(places.size());
  for (const Located* entry : entries) all.push_back(*entry);
  return all;
}

Located Network::find(const Place& place) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto device = reported_.find(place.device); device != reported_.end()) {
      const auto port = device->second.ports.find(place.port);
      if (port != device->second.ports.end()) return port->second;
    }
  }
  const audit::Device device = names_.device(place.device);
  if (!device.planned()) return {};
  if (place.port.starts_with(gpu_prefix)) return {.gpu = gpu_named(device, place.port)};
  return {.port = names_.port(device, place.port)};
}

std::vector<Place> Network::reported_as(PlannedPort port) const {
  const std::string device = place_of(port).device;
  const std::scoped_lock lock(mutex_);
  std::vector<Place> places;
  const auto aliases = aliases_.find(device);
  if (aliases == aliases_.end()) return places;
  for (const std::string& alias : aliases->second) {
    for (const auto& [name, located] : reported_.at(alias).ports) {
      if (located.port == port) places.push_back({alias, name});
    }
  }
  std::ranges::sort(places);
  return places;
}

Place Network::place_of(PlannedPort port) const {
  const cluster::Fabric& fabric = cluster_->fabrics[port.fabric];
  return {names_.owner(port.fabric, fabric.ports()[port.id].node).name, fabric.label_of(port.id)};
}

Place Network::place_of_gpu(cluster::GpuId gpu) const {
  const cluster::ServerId server = cluster_->server_of_gpu[gpu];
  return {names_.server(server).name,
          std::string(gpu_prefix) + std::to_string(gpu - cluster_->servers[server].first_gpu)};
}

std::string Network::spot_of(PlannedPort port) const {
  const Place place = place_of(port);
  std::string more;
  for (const Place& reported : reported_as(port)) {
    if (more.empty() && reported.port != place.port) more = reported.port;
  }
  const std::string rack = rack_of(port.fabric, cluster_->fabrics[port.fabric].ports()[port.id].node);
  if (!rack.empty()) more += (more.empty() ? "rack " : ", rack ") + rack;
  return place.device + " port " + place.port + (more.empty() ? "" : " (" + more + ")");
}

std::string Network::rack_of(std::uint32_t fabric, cluster::NodeId node) const {
  if (plan_ == nullptr || !plan_->floor) return {};
  return rack_text(*plan_->floor, plan_->floor->place_of(node, cluster_->fabrics[fabric], fabric));
}

std::string Network::rack_of(cluster::ServerId server) const {
  if (plan_ == nullptr || !plan_->floor) return {};
  return rack_text(*plan_->floor, plan_->floor->servers[server]);
}

PlannedPort Network::port_at(std::string_view address) const {
  const std::optional<base::Ipv4> parsed = base::parse_ipv4(address);
  const auto found = parsed ? addresses_.find(*parsed) : addresses_.end();
  return found == addresses_.end() ? PlannedPort{} : found->second;
}

const ProbePaths* Network::probe_paths() const {
  std::call_once(paths_made_, [&] {
    try {
      if (intent_) paths_ = std::make_shared<const ProbePaths>(*intent_);
    } catch (const base::InputError&) {
      paths_.reset();
    }
  });
  return paths_.get();
}

std::string_view Network::tenant_of(cluster::ServerId server) const {
  if (server >= policy_.owner.size() || policy_.owner[server] == none) return {};
  return policy_.members[policy_.owner[server]].spec->name;
}

}  // namespace closwright::monitor
