#include <fmt/core.h>

#include "config/labs/labs.hpp"

namespace closwright::config::labs {
namespace {

using base::dotted;

/// A container's eth0 is for management, and its NICs need no real names.
std::string interface_of(const Host& host, const Nic& nic) {
  return fmt::format("eth{}", &nic - host.nics.data() + 1);
}

/// The addresses and routes of the `host` target, as commands, since the containers have no netplan.
std::string host_script(const Intent& intent, const Host& host, const std::vector<const Nic*>& nics) {
  std::string text = "#!/bin/sh\n# Written by closwright. It can be run twice.\nset -e\n";
  int position = 0;
  for (const Nic* nic : nics) {
    if (!nic->address || nic->standby) continue;
    const std::string via = dotted(nic->gateway);
    text += fmt::format(
        "ip link set dev {0} mtu {1} up\n"
        "echo 2 >/proc/sys/net/ipv4/conf/{0}/rp_filter\n"
        "ip address replace {2} dev {0}\n"
        "ip rule delete from {3} table {4} 2>/dev/null || true\n"
        "ip rule add from {3} table {4}\n",
        interface_of(host, *nic), intent.fabrics[nic->fabric].host_mtu, dotted(*nic->address),
        dotted(nic->address->address), nic->table);
    for (const Prefix network : nic->reaches) {
      text += fmt::format("ip route replace {0} via {1} table {2}\nip route replace {0} via {1} metric {3}\n",
                          dotted(network), via, nic->table, 1000 + position);
    }
    text += fmt::format("ip route replace {} via {} metric {}\n", dotted(nic->rail_network), via,
                        100 + position++);
  }
  return text;
}

class Lab {
 public:
  Lab(const Intent& intent, Output& output)
      : intent_(&intent), output_(&output), ports_(intent.fabrics.size()) {}

  void add_switches(const Fabric& fabric, const Target& frr) {
    auto& ports = ports_[&fabric - intent_->fabrics.data()];
    for (const Switch& device : fabric.switches) ports.push_back(frr.port_names(fabric, device));
    for (std::uint32_t index = 0; index < fabric.switches.size(); ++index) {
      const Switch& device = fabric.switches[index];
      // Forwarding stays off until switch.sh has loaded the tenants' filters.
      nodes_ += fmt::format(
          "    '{0}':\n"
          "      binds: ['daemons:/etc/frr/daemons', 'switches/{0}/frr.conf:/etc/frr/frr.conf', "
          "'switches/{0}:/etc/closwright:ro']\n"
          "      sysctls: {{net.ipv4.ip_forward: '0'}}\n"
          "      exec: [bash /etc/closwright/switch.sh]\n",
          device.name);
      for (std::size_t at = 0; at < device.ports.size(); ++at) {
        const SwitchPort& port = device.ports[at];
        if (port.peer_switch != none && port.peer_switch > index)
          link(device.name, ports[index][at], port.peer, ports[port.peer_switch][port.peer_port]);
      }
    }
  }

  void add_host(const Host& host) {
    std::vector<const Nic*> nics;
    for (const Nic& nic : host.nics) {
      if (ports_[nic.fabric].empty() || nic.leaf == none) continue;
      nics.push_back(&nic);
      link(host.name, interface_of(host, nic), intent_->fabrics[nic.fabric].switches[nic.leaf].name,
           ports_[nic.fabric][nic.leaf][nic.leaf_port]);
      if (nic.standby)
        output_->cannot("a bond", host.name, "Its first port gets the address, and nothing fails over.");
    }
    if (nics.empty()) return;
    nodes_ += fmt::format(
        "    '{0}':\n"
        "      entrypoint: sleep infinity\n"
        "      binds: ['servers/{0}.sh:/etc/closwright/server.sh:ro']\n"
        "      exec: [sh /etc/closwright/server.sh]\n",
        host.name);
    output_->files.push_back({"servers/" + host.name + ".sh", "", host_script(*intent_, host, nics), true});
  }

  [[nodiscard]] std::string text() const {
    return fmt::format(
        "# Written by closwright. It fits containerlab's schema, but no containerlab has run it.\n"
        "name: closwright\n"
        "topology:\n"
        "  defaults:\n"
        "    kind: linux\n"
        "    image: '${{FRR_IMAGE:=quay.io/frrouting/frr:10.5.1}}'\n"
        "  nodes:\n{}  links:\n{}",
        nodes_, links_);
  }

 private:
  void link(std::string_view a, std::string_view a_port, std::string_view b, std::string_view b_port) {
    links_ += fmt::format("    - endpoints: ['{}:{}', '{}:{}']\n", a, a_port, b, b_port);
  }

  const Intent* intent_;
  Output* output_;
  std::vector<std::vector<std::vector<std::string>>> ports_;  ///< Their names, by fabric and switch.
  std::string nodes_;
  std::string links_;
};

void write_containerlab(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  const Target* frr = find_target("frr");
  base::ensure(frr != nullptr, "the target frr exists");
  // The lab has its own copy of these files, since its switches may be of another dialect in the field.
  Output switches(intent, output.target());
  frr->write(intent, fabrics, switches);
  for (File& file : switches.files) {
    if (!file.path.ends_with(".service"))
      output.files.push_back({"switches/" + file.path, "", std::move(file.content), file.executable});
  }
  Lab lab(intent, output);
  for (const Fabric* fabric : fabrics) {
    lab.add_switches(*fabric, *frr);
    if (!fabric->isolated) continue;
    output.report({"lab-image",
                   base::Severity::note,
                   "With tenants, the lab's switches need the program nft, and forward nothing without it.",
                   {fabric->name},
                   "Set FRR_IMAGE to an image of FRR that has nftables."});
  }
  for (const Host& host : intent.hosts) lab.add_host(host);
  output.files.push_back({"closwright.clab.yml", "", lab.text()});
  output.files.push_back({"daemons", "",
                          "# Written by closwright.\nbgpd=yes\nvtysh_enable=yes\n"
                          "zebra_options=\"-A 127.0.0.1\"\nbgpd_options=\"-A 127.0.0.1\"\n"});
}

}  // namespace

Target containerlab_target() {
  return {
      .name = "containerlab",
      .suits = is_routed,
      .write = write_containerlab,
      .apply =
          "Run 'containerlab deploy -t closwright.clab.yml'. It shows routes and filters, not PFC or speed."};
}

}  // namespace closwright::config::labs
