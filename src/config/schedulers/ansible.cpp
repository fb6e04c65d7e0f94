#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "config/schedulers/schedulers.hpp"
#include "config/words.hpp"

namespace closwright::config::schedulers {
namespace {

/// Text that is neither YAML nor, once Ansible has read it, a Jinja template.
std::string verbatim(std::string_view text) {
  std::string quoted = "!unsafe '";
  for (const char c : base::printable(text)) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + '\'';
}

class Inventory {
 public:
  /// `variables` are more entries of a YAML flow mapping.
  void declare(std::string_view group, const Identity& device, std::string variables) {
    if (device.management)
      variables += fmt::format(", ansible_host: '{}'", base::dotted(device.management->address));
    if (!device.serial.empty()) variables += ", serial_number: " + verbatim(device.serial);
    hosts(group) += fmt::format("        '{}': {{planned_name: {}{}}}\n", device.name,
                                verbatim(device.planned), variables);
  }

  void add(std::string_view group, const Identity& device) {
    hosts(group) += fmt::format("        '{}':\n", device.name);
  }

  [[nodiscard]] std::string text() const {
    std::string text = "# Written by closwright.\nall:\n  children:\n";
    std::set<std::string> used;
    for (const auto& [group, lines] : groups_) {
      std::string name = plain_word(group, "");
      while ((name != group && groups_.contains(name)) || !used.insert(name).second) name += '_';
      text += fmt::format("    {}:\n      hosts:\n{}", name, lines);
    }
    return text;
  }

 private:
  std::string& hosts(std::string_view group) { return groups_[std::string(group)]; }

  std::map<std::string, std::string> groups_;
};

void write_ansible(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  const std::vector<std::string>& sites = intent.cluster->sites;
  Inventory inventory;
  for (const Fabric* fabric : fabrics) {
    for (const Switch& device : fabric->switches) {
      inventory.declare(
          "switches", device,
          fabric->routed ? fmt::format(", asn: {}, loopback: '{}'", device.asn, base::dotted(device.loopback))
                         : "");
      inventory.add("fabric_" + fabric->name, device);
      inventory.add(fmt::format("tier_{}", device.tier), device);
      if (!sites.empty()) inventory.add("site_" + sites[fabric->graph->switch_at(device.node).site], device);
    }
  }
  for (const Host& host : intent.hosts) {
    inventory.declare("servers", host, "");
    inventory.add("servers_" + host.group->name, host);
    if (!sites.empty()) inventory.add("site_" + sites[intent.cluster->servers[host.server].site], host);
    if (host.member == none) continue;
    const description::Tenant& member = *intent.policy.members[host.member].spec;
    inventory.add((member.service ? "service_" : "tenant_") + member.name, host);
  }
  output.files.push_back({"inventory.yaml", "", inventory.text()});
}

}  // namespace

Target ansible_target() {
  return {.name = "ansible",
          .checked_by = "ansible-inventory 2.14",
          .suits = is_any,
          .write = write_ansible,
          .apply = "Give it to Ansible with '-i'."};
}

}  // namespace closwright::config::schedulers
