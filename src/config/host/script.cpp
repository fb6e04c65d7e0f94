#include <array>
#include <cmath>

#include "config/host/host.hpp"
#include "config/linux.hpp"

namespace closwright::config::host {
namespace {

constexpr std::size_t priorities = 8;

/// What mlx5 takes when asked to choose. A NIC that has been stuck for this long stops sending pauses.
constexpr int storm_guard_ms = 100;

constexpr std::string_view helpers = R"(
sys=${SYSFS:-/sys}

have() {
  local folder=$1 device
  shift
  for device; do
    [[ -d $sys/class/$folder/$device ]] ||
      fail "there is no $device in $sys/class/$folder. Load its driver, or give the real name in the inventory."
  done
}
)";

constexpr std::string_view put = R"(
put() {
  [[ -e $1 ]] || fail "$1 is missing. Install NVIDIA's driver, DOCA-OFED."
  printf '%s\n' "$2" >"$1" || fail "$1 does not take $2."
}
)";

constexpr std::string_view qos = R"(
# It prints its errors among its results, and some of them with status 0.
qos() {
  shown=$(mlnx_qos -i "$@" 2>&1) || fail "mlnx_qos failed on $1: $shown"
}
)";

template <class Cell>
std::string by_priority(const Fabric& fabric, const Cell& cell) {
  std::array<TrafficClass, priorities> classes{};
  // Shares must add up to 100 unless every class is strict.
  const bool all_strict = std::ranges::all_of(fabric.classes, &TrafficClass::strict);
  for (TrafficClass& unused : classes) unused.strict = all_strict;
  for (const TrafficClass& used : fabric.classes) classes.at(static_cast<std::size_t>(used.priority)) = used;
  std::string list;
  for (const TrafficClass& traffic : classes)
    list += fmt::format("{}{}", list.empty() ? "" : ",", cell(traffic));
  return list;
}

/// In whole Gb/s, which is what mlnx_qos takes; 0 for none.
std::int64_t limit_of(const Host& host, const Nic& nic, Output& output) {
  if (!nic.cap) return 0;
  const std::int64_t whole =
      std::max<std::int64_t>(1, nic.cap->bits_per_second / base::gbps(1).bits_per_second);
  if (base::gbps(whole) != *nic.cap) {
    output.cannot(fmt::format("a cap of {}", base::show(*nic.cap)), host.name,
                  fmt::format("mlnx_qos takes whole Gb/s, and {} is written.", whole));
  }
  return whole;
}

void add_port_function(std::string& text, const Fabric& fabric, std::uint32_t index,
                       const std::string& control) {
  add_line(
      text,
      "\n# port_{0} INTERFACE METRES GBPS: a port on {1}, with its cable, and its cap or 0.\nport_{0}() {{",
      index, fabric.name);
  text += R"(  local nic=$1 metres=$2 cap=$3 ecn=$sys/class/net/$1/ecn dscp priority map=()
  local -A priority_of=()";
  for (const TrafficClass& traffic : fabric.classes)
    text += fmt::format("{}[{}]={}", text.back() == '(' ? "" : " ", traffic.dscp, traffic.priority);
  text += R"()
  for dscp in {0..63}; do
    map+=(--dscp2prio "set,$dscp,${priority_of[$dscp]:-0}")
  done
  # Status 78 means that it was off already.
  ethtool --pause "$nic" rx off tx off >/dev/null || (($? == 78)) || fail "$nic keeps pausing the whole link."
  qos "$nic" --dcbx os --trust dscp
  qos "$nic" "${map[@]}"
)";
  add_line(text, R"(  qos "$nic" --cable_len "$metres" --pfc {})",
           by_priority(fabric, [](const TrafficClass& traffic) { return traffic.lossless ? 1 : 0; }));
  add_line(
      text, R"(  qos "$nic" --prio_tc 0,1,2,3,4,5,6,7 --tsa {} --tcbw {})",
      by_priority(fabric, [](const TrafficClass& traffic) { return traffic.strict ? "strict" : "ets"; }),
      by_priority(fabric, [](const TrafficClass& traffic) { return traffic.strict ? 0 : traffic.percent; }));
  add_line(text, R"(  qos "$nic" --ratelimit "{}")", by_priority(fabric, [](const TrafficClass& traffic) {
             return traffic.use == TrafficClass::Use::cnp ? "0" : "$cap";
           }));
  text +=
      R"(  ((cap == 0)) || [[ $shown == *"ratelimit: $cap.0 Gbps"* ]] || fail "$nic does not take a cap of $cap Gb/s."
)";
  if (std::ranges::any_of(fabric.classes, &TrafficClass::lossless))
    add_line(text, R"(  ethtool --set-tunable "$nic" pfc-prevention-tout {})", storm_guard_ms);
  text += control;
}

std::string forced_features(const Fabric& fabric) {
  std::string fields;
  if (fabric.spec->recovery == description::Recovery::selective) fields = "selective_repeat_forced_en=1";
  if (routes_by_packet(fabric))
    fields += fields.empty() ? "adaptive_routing_forced_en=1" : ",adaptive_routing_forced_en=1";
  return fields;
}

/// The NIC's own traffic class overrides every program's, so it is not set where jobs may choose theirs.
bool sends_in_one_class(const Intent& intent, const Host& host, const Fabric& fabric) {
  return std::ranges::count(fabric.classes, TrafficClass::Use::data, &TrafficClass::use) == 1 ||
         (host.member != none && intent.policy.members[host.member].spec->priority);
}

struct Parts {
  std::string checks;
  std::string functions;
  std::string actions;
};

void add_checks(Parts& parts, const Attachment& attachment, bool interfaces, bool rdma) {
  std::string nets;
  std::string devices;
  for (const Nic* nic : attachment.nics) {
    nets += ' ' + nic->interface;
    if (!nic->standby) devices += ' ' + nic->rdma_device;
  }
  if (interfaces) add_line(parts.checks, "have net{}", nets);
  if (rdma) add_line(parts.checks, "have infiniband{}", devices);
}

void add_roce(Parts& parts, const Intent& intent, const Host& host, const Attachment& attachment,
              const std::vector<std::string>& controls, Output& output) {
  const Fabric& fabric = *attachment.fabric;
  const Nic& first = *attachment.nics.front();
  add_port_function(parts.functions, fabric, first.fabric, controls[first.fabric]);
  if (const std::string fields = forced_features(fabric); !fields.empty()) {
    parts.checks += "need mlxreg \"NVIDIA's firmware tools, MFT\"\n";
    add_line(
        parts.functions,
        R"sh(  mlxreg -d "$(basename "$(readlink -f "$sys/class/net/$nic/device")")" --reg_name ROCE_ACCL --yes \
    --set {0} >/dev/null || fail "$nic does not take {0}.")sh",
        fields);
  }
  const int tos = tos_of(fabric, first.priority);
  add_line(parts.functions, R"(}}

rdma_{0}() {{
  cma_roce_mode -d "$1" -p 1 -m 2 >/dev/null || fail "$1 cannot be set to RoCE v2."
  cma_roce_tos -d "$1" -p 1 -t {1} >/dev/null || fail "$1 does not take the ToS {1}."
  put "$sys/class/infiniband/$1/tc/1/traffic_class" {2}
}})",
           first.fabric, tos, sends_in_one_class(intent, host, fabric) ? tos : -1);
  add_checks(parts, attachment, true, true);
  for (const Nic* nic : attachment.nics) {
    add_line(parts.actions, "port_{} {} {} {}", nic->fabric, nic->interface,
             std::clamp(std::ceil(nic->cable.metres), 1.0, 65535.0), limit_of(host, *nic, output));
    if (!nic->standby) add_line(parts.actions, "rdma_{} {}", nic->fabric, nic->rdma_device);
  }
}

void add_infiniband(Parts& parts, const Host& host, const Attachment& attachment) {
  add_checks(parts, attachment, false, true);
  for (const Nic* nic : attachment.nics) {
    if (nic->standby) continue;
    add_line(parts.actions, R"(put "$sys/class/infiniband/{0}/node_desc" '{1} {0}')", nic->rdma_device,
             host.name);
  }
}

/// NCCL sets no DSCP on its sockets, and switches mark only in the classes of data.
void add_tcp(Parts& parts, const Attachment& attachment) {
  const Nic& first = *attachment.nics.front();
  const int dscp = dscp_of(*attachment.fabric, first.priority);
  if (dscp == 0) return;
  parts.checks += "need nft nftables\n";
  add_checks(parts, attachment, true, false);
  add_line(parts.actions, R"(nft -f - <<'END'
table ip closwright_{0}
delete table ip closwright_{0}
table ip closwright_{0} {{
  chain classes {{
    type filter hook postrouting priority mangle;)",
           first.fabric);
  for (const Nic* nic : attachment.nics) {
    if (nic->standby) continue;
    add_line(parts.actions, R"(    oifname "{}" ip dscp 0 ip dscp set {})",
             nic->bond.empty() ? nic->interface : nic->bond, dscp);
  }
  parts.actions += "  }\n}\nEND\n";
}

}  // namespace

std::string script(const Intent& intent, const Host& host, const Attachments& attachments,
                   const std::vector<std::string>& controls, Output& output) {
  Parts parts;
  bool roce = false;
  bool infiniband = false;
  for (const Attachment& attachment : attachments) {
    const Fabric& fabric = *attachment.fabric;
    if (speaks_roce(fabric)) {
      roce = true;
      add_roce(parts, intent, host, attachment, controls, output);
      continue;
    }
    if (fabric.infiniband) {
      infiniband = true;
      add_infiniband(parts, host, attachment);
    } else if (fabric.spec->transport == description::Transport::tcp) {
      add_tcp(parts, attachment);
    }
    if (attachment.nics.front()->cap) {
      output.cannot(
          fmt::format("a tenant's cap on {}", name_of(fabric.spec->transport)), host.name,
          "It may send at the full rate. Give it a floor instead, or limit it by the NIC's own tools.");
    }
  }
  if (parts.actions.empty()) return {};

  std::string text;
  add_line(text,
           "#!/usr/bin/env bash\n# Written by closwright for {}. It can be run again at any time.\n"
           "# It has been tried on stand-ins for NVIDIA's tools, and never on a NIC.",
           host.name);
  text += script_preamble;
  text += helpers;
  if (roce || infiniband) text += put;
  if (roce) text += qos;
  text += parts.functions;
  text += '\n';
  if (roce) {
    text +=
        "need mlnx_qos mlnx-tools\nneed cma_roce_mode mlnx-tools\nneed cma_roce_tos mlnx-tools\n"
        "need ethtool ethtool\n";
  }
  return text + parts.checks + '\n' + parts.actions;
}

}  // namespace closwright::config::host
