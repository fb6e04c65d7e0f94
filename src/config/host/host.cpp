#include "config/host/host.hpp"

#include "config/linux.hpp"

namespace closwright::config::host {
namespace {

constexpr std::string_view unit = R"(# Written by closwright.
[Unit]
Description=Settings of the fabric's NICs
After=openibd.service network.target
Before=slurmd.service kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/etc/closwright/nics.sh
Restart=on-failure
RestartSec=10

[Install]
WantedBy=multi-user.target
)";

void report_limits(const Fabric& fabric, Output& output) {
  using description::LoadBalancing;
  const description::Fabric& spec = *fabric.spec;
  if (spec.transport == description::Transport::uec) {
    output.cannot("Ultra Ethernet's transport", fabric.name,
                  "Only addresses and routes are written. Set up the NICs and NCCL's plugin with their "
                  "vendor's tools.");
  } else if (spec.load_balancing == LoadBalancing::reps || spec.load_balancing == LoadBalancing::pinned) {
    output.cannot(
        fmt::format("the load balancing '{}'", name_of(spec.load_balancing)), fabric.name,
        "A ConnectX keeps each queue pair to one source port of its own choice. Simulate with 'ecmp'.");
  }
}

void check_names(const Intent& intent, const Host& host, const Attachments& attachments, Output& output) {
  bool assumed = false;
  for (const Attachment& attachment : attachments) {
    for (const Nic* nic : attachment.nics) {
      assumed = assumed || nic->names_assumed;
      if (!nic->address || is_interface_name(nic->interface)) continue;
      throw base::InputError(
          intent.description->configuration->where,
          fmt::format("Linux cannot call an interface of {} '{}'", host.name, nic->interface),
          "Give a name of at most 15 characters, without slashes, that is no number.");
    }
  }
  if (!assumed) return;
  output.report(
      {"assumed-names",
       base::Severity::warning,
       "The names of the servers' interfaces and RDMA devices are assumed. If they are wrong, addresses go "
       "to the wrong NICs.",
       {host.name},
       "Set 'interfaces' and 'rdma_devices' in config.fabrics.NAME, or give them in the inventory. "
       "ibdev2netdev lists them."});
}

Attachments attachments_of(const Host& host, const std::vector<const Fabric*>& wanted) {
  Attachments attachments;
  for (const Nic& nic : host.nics) {
    const Fabric* fabric = wanted[nic.fabric];
    if (fabric == nullptr) continue;
    if (attachments.empty() || attachments.back().fabric != fabric) attachments.push_back({fabric, {}});
    attachments.back().nics.push_back(&nic);
  }
  return attachments;
}

void write(const Intent& intent, std::span<const Fabric* const> fabrics, Output& output) {
  std::vector<const Fabric*> wanted(intent.fabrics.size());
  std::vector<std::string> controls(intent.fabrics.size());
  for (const Fabric* fabric : fabrics) {
    const auto index = static_cast<std::size_t>(fabric - intent.fabrics.data());
    wanted[index] = fabric;
    controls[index] = congestion_control(*fabric, output);
    report_limits(*fabric, output);
  }
  for (const Host& host : intent.hosts) {
    const Attachments attachments = attachments_of(host, wanted);
    if (attachments.empty()) continue;
    check_names(intent, host, attachments, output);
    const auto add = [&](const std::string& name, std::string content) {
      if (content.empty()) return false;
      output.files.push_back({host.name + '/' + name, host.name, std::move(content), name.ends_with(".sh")});
      return true;
    };
    add("netplan.yaml", netplan(host, attachments));
    add("sysctl.conf", sysctl(host, attachments));
    add("nccl.conf", nccl(intent, host, attachments, output));
    if (add("nics.sh", script(intent, host, attachments, controls, output)))
      add("closwright-nics.service", std::string(unit));
  }
}

}  // namespace

Target target() {
  return {.name = "host",
          .checked_by = "netplan 0.106",
          .suits = is_any,
          .write = write,
          .apply =
              "Install the server's files as docs/hosts.md says, run 'netplan apply', 'sysctl --system' and "
              "nics.sh, and start its jobs anew."};
}

}  // namespace closwright::config::host
