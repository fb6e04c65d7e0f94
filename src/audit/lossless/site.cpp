#include "audit/lossless/site.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/target.hpp"
#include "formats/observed/host/fields.hpp"
#include "formats/observed/host/nccl.hpp"
#include "formats/observed/own_files.hpp"
#include "formats/observed/switch/config.hpp"

namespace closwright::audit::lossless {
namespace {

/// By the names that the config's own dialect gives the ports, if most are there.
bool match_by_dialect(Box& box) {
  const config::Target* target = config::find_target(box.dialect);
  if (target == nullptr || target->port_names == nullptr) return false;
  std::map<std::string, const config::SwitchPort*> planned;
  try {
    const std::vector<std::string> names = target->port_names(*box.fabric, *box.planned);
    for (std::size_t i = 0; i < names.size(); ++i) planned[names[i]] = &box.planned->ports.at(i);
  } catch (const base::InputError&) {
    return false;
  }
  for (std::size_t i = 0; i < box.qos.ports.size(); ++i) {
    if (const auto found = planned.find(box.qos.ports[i].name); found != planned.end())
      box.ports.push_back({i, found->second});
  }
  if (4 * box.ports.size() >= 3 * planned.size()) return true;
  box.ports.clear();
  return false;
}

void match_ports(const Subject& subject, const Device& device, Box& box) {
  if (box.planned != nullptr && match_by_dialect(box)) return;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < box.qos.ports.size(); ++i) {
    if (!box.qos.ports[i].up) continue;
    box.ports.push_back({i});
    names.push_back(box.qos.ports[i].name);
  }
  if (box.planned == nullptr) return;
  const std::vector<PlannedPort> found = subject.names().ports(device, names);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto port = std::ranges::find(box.planned->ports, found[i].id, &config::SwitchPort::id);
    if (port != box.planned->ports.end()) box.ports[i].planned = &*port;
  }
  std::erase_if(box.ports, [](const Box::Port& port) { return port.planned == nullptr; });
}

class Servers {
 public:
  explicit Servers(const Subject& subject) : subject_(subject) {
    for (const auto& seen : subject.all<formats::NicQos>())
      of(seen.device).nics.push_back({seen.content, seen.observation->where});
    for (const auto& seen : subject.all<formats::NicScript>()) add_script(seen);
    for (const auto& seen : subject.all<formats::Netplan>()) {
      for (const formats::Netplan::Interface& interface : seen.content->interfaces)
        of(seen.device).mtus[interface.name] = {interface.mtu,
                                                {seen.observation->where.file, interface.line}};
    }
    for (const auto& seen : subject.all<formats::Adapters>()) add_adapters(seen);
    for (const auto& seen : subject.all<formats::GidTable>()) {
      Server& server = of(seen.device);
      server.gids.push_back(seen);
      for (const formats::Gid& gid : seen.content->gids) {
        if (!gid.interface.empty()) server.device_of[gid.interface] = gid.device;
      }
    }
    add_variables();
  }

  std::vector<Server> all;

 private:
  Server& of(const Device& device) {
    const auto [found, is_new] = index_.emplace(device.name, all.size());
    if (!is_new) return all[found->second];
    Server& server = all.emplace_back();
    server.name = device.name;
    if (device.is_server() && subject_.intent() != nullptr) {
      server.planned = &subject_.intent()->hosts.at(device.server);
      for (const config::Nic& nic : server.planned->nics) server.device_of[nic.interface] = nic.rdma_device;
    }
    return server;
  }

  void add_script(const Seen<formats::NicScript>& seen) {
    Server& server = of(seen.device);
    for (const formats::NicQos& nic : seen.content->nics)
      server.nics.push_back({&nic, seen.observation->where});
    for (const formats::NicScript::Forced& forced : seen.content->forced)
      server.forced[forced.device] = {forced.traffic_class, {seen.observation->where.file, forced.line}};
  }

  void add_adapters(const Seen<formats::Adapters>& seen) {
    for (const formats::Adapter& adapter : seen.content->adapters) {
      for (const formats::AdapterPort& port : adapter.ports) {
        if (port.link_layer != "Ethernet" || !port.active()) continue;
        const base::Location where{seen.observation->where.file, port.line};
        if (port.traffic_class) of(seen.device).forced[adapter.name] = {*port.traffic_class, where};
        for (const std::string& interface : adapter.interfaces) {
          of(seen.device).device_of[interface] = adapter.name;
          if (const auto mtu = seen.content->mtus.find(interface); mtu != seen.content->mtus.end())
            of(seen.device).mtus[interface] = {mtu->second, where, true};
        }
      }
    }
  }

  /// A file of variables that belongs to no known server, such as a job's script, holds for all of them.
  void add_variables() {
    std::map<std::string, Stated, std::less<>> common;
    const bool alone = all.empty();
    for (const auto& seen : subject_.all<formats::NcclVariables>()) {
      for (const formats::NcclVariable& variable : seen.content->variables) {
        const Device device = variable.host.empty() ? seen.device : subject_.names().device(variable.host);
        const bool own =
            alone || device.is_server() || !variable.host.empty() || index_.contains(device.name);
        (own ? of(device).variables : common)[variable.name] = {
            variable.value, {seen.observation->where.file, variable.line}};
      }
    }
    for (Server& server : all) server.variables.insert(common.begin(), common.end());
  }

  const Subject& subject_;
  std::map<std::string, std::size_t> index_;
};

}  // namespace

Site::Site(const Subject& subject) {
  for (const auto& seen : subject.all<formats::SwitchConfig>()) {
    Box& box = boxes.emplace_back();
    box.name = seen.device.name;
    box.file = seen.observation->where.file;
    box.dialect = name_of(seen.content->dialect);
    box.qos = formats::qos_of(*seen.content);
    if (seen.device.is_switch() && subject.intent() != nullptr) {
      const config::Fabric& fabric = subject.intent()->fabrics.at(seen.device.fabric);
      if (fabric.routed) {
        box.fabric = &fabric;
        box.planned = &fabric.switches.at(seen.device.index);
      }
    }
    match_ports(subject, seen.device, box);
  }
  servers = Servers(subject).all;
  if (!boxes.empty() || !servers.empty()) intent = subject.intent();
}

const Stated* Server::variable(std::string_view variable_name) const {
  const auto found = variables.find(variable_name);
  return found == variables.end() ? nullptr : &found->second;
}

std::optional<Server::Number> Server::number(std::string_view variable_name) const {
  const Stated* stated = variable(variable_name);
  if (stated == nullptr) return std::nullopt;
  const std::optional<int> value = formats::host::index_of(stated->text);
  return value ? std::optional(Number{*value, stated->where}) : std::nullopt;
}

const config::Nic* Server::plan_of(const std::string& interface) const {
  if (planned == nullptr || planned->nics.empty()) return nullptr;
  const auto found = std::ranges::find_if(planned->nics, [&](const config::Nic& nic) {
    return nic.interface == interface || (!interface.empty() && nic.bond == interface);
  });
  return found == planned->nics.end() ? nullptr : &*found;
}

bool Server::nccl_uses(std::string_view device) const {
  const Stated* stated = variable("NCCL_IB_HCA");
  if (stated == nullptr || device.empty() || stated->text.empty() || formats::host::has(stated->text, "$"))
    return true;
  std::string_view list = stated->text;
  const bool excludes = list.starts_with('^');
  list.remove_prefix(excludes ? 1 : 0);
  const bool exact = list.starts_with('=');
  list.remove_prefix(exact ? 1 : 0);
  return excludes != std::ranges::any_of(base::split(list, ','), [&](std::string_view item) {
           const std::string_view start = item.substr(0, item.find(':'));
           return exact ? device == start : !start.empty() && device.starts_with(start);
         });
}

std::string override_of(const config::Fabric* fabric, const std::string& setting) {
  return fabric == nullptr ? "" : "fabrics." + fabric->name + "." + setting;
}

std::string listed(const std::function<bool(std::size_t)>& has_priority) {
  std::vector<std::string> numbers;
  for (std::size_t priority = 0; priority < formats::class_count; ++priority) {
    if (has_priority(priority)) numbers.push_back(std::to_string(priority));
  }
  return numbers.empty() ? "none" : base::join(numbers);
}

}  // namespace closwright::audit::lossless
