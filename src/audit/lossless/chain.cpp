#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "audit/lossless/site.hpp"

// Follows a traffic class from NCCL's variable through the NIC to each port of each switch.
namespace closwright::audit::lossless {
namespace {

constexpr int largest_tos = 255;

/// Packets that should be lossless, as they leave servers.
struct Stream {
  const config::Fabric* fabric = nullptr;  ///< Null for any.
  int dscp = 0;
  std::optional<int> priority;  ///< The one that their NIC stops when it is paused.
  bool by_level = false;        ///< The NIC trusts PCP.

  bool operator==(const Stream&) const = default;
};

struct Break {
  std::string message;
  std::string remedy;
  Setting at;
  bool sure = true;
};

bool has_pfc(const config::Fabric& fabric) {
  return std::ranges::any_of(fabric.classes, &config::TrafficClass::lossless);
}

bool pauses(const Box& box) { return std::ranges::any_of(box.qos.ports, &PortQos::pauses); }

bool pauses(const formats::NicQos& nic) { return nic.pfc && std::ranges::count(*nic.pfc, true) > 0; }

/// Within a class that has PFC.
std::optional<Break> follow_class(const PortQos& port, int number) {
  const ClassQos& own = port.classes.at(number);
  if (own.group.known() && port.classes.at(own.group.whole()).pfc.off()) {
    return Break{fmt::format("Class {} has PFC, but is buffered in priority group {}, which has none.",
                             number, own.group.whole()),
                 fmt::format("Map class {0} to priority group {0}.", number), own.group};
  }
  if (own.queue.known() && own.paused_queue.known() && own.queue.value != own.paused_queue.value) {
    return Break{fmt::format("Class {} leaves by queue {}, but a pause of its priority stops queue {}.",
                             number, own.queue.whole(), own.paused_queue.whole()),
                 "Map the class and its PFC priority to one queue.",
                 own.queue.whole() == number ? own.paused_queue : own.queue};
  }
  return std::nullopt;
}

std::optional<Break> follow(const PortQos& port, const Stream& stream, bool routed) {
  // A VLAN tag carries the NIC's priority.
  if (port.trusts_dscp.off() && !routed && stream.priority && port.classes.at(*stream.priority).pfc.on()) {
    if (stream.by_level) return follow_class(port, *stream.priority);
    return Break{"The switch does not trust DSCP, so only packets with a VLAN tag keep their priority.",
                 "Trust DSCP on the port, unless all RoCE traffic is tagged.", port.trusts_dscp, false};
  }
  if (port.trusts_dscp.off()) {
    return Break{
        fmt::format("The switch does not trust DSCP, so DSCP {} does not choose the class.", stream.dscp),
        "Trust DSCP on the port.", port.trusts_dscp};
  }
  const Setting mapped = port.class_of(stream.dscp);
  if (!mapped.known()) return std::nullopt;
  const int number = mapped.whole();
  const Setting pfc = port.classes.at(number).pfc;
  if (stream.priority && *stream.priority != number) {
    return Break{fmt::format("Servers send DSCP {} in priority {}, and the switch puts it in class {}.",
                             stream.dscp, *stream.priority, number),
                 fmt::format("Map DSCP {} to class {}.", stream.dscp, *stream.priority), mapped};
  }
  if (pfc.off()) {
    return Break{
        fmt::format("DSCP {} goes to class {}, which has no PFC. The priorities with PFC: {}.", stream.dscp,
                    number, listed([&](std::size_t i) { return port.classes.at(i).pfc.on(); })),
        fmt::format("Turn on PFC for priority {}, or send a DSCP of a class that has it.", number),
        stream.priority || !port.pauses() ? pfc : mapped};
  }
  return follow_class(port, number);
}

class Chain {
 public:
  Chain(const Site& site, Tally& tally) : site_(site), tally_(tally) {
    any_pfc_ = std::ranges::any_of(site.boxes, [](const Box& box) { return pauses(box); });
    for (const Server& server : site.servers) {
      for (const Server::Nic& nic : server.nics) any_pfc_ = any_pfc_ || pauses(*nic.qos);
    }
  }

  void run(Report& report) {
    for (const Server& server : site_.servers) {
      if (server.nics.empty()) start(server, nullptr);
      for (const Server::Nic& nic : server.nics) start(server, &nic);
    }
    for (const Box& box : site_.boxes) cross(box);
    add_check(report, std::move(nics_));
    add_check(report, std::move(ports_));
  }

 private:
  /// The NIC's fabric; for a name that the plan does not have, the server's first with RoCE.
  [[nodiscard]] const config::Nic* plan_of(const Server& server, const std::string& interface) const {
    if (const config::Nic* nic = server.plan_of(interface); nic != nullptr || server.planned == nullptr)
      return nic;
    const auto found = std::ranges::find_if(server.planned->nics, [&](const config::Nic& nic) {
      return site_.intent->fabrics[nic.fabric].spec->transport == description::Transport::roce &&
             (!interface.empty() || server.nccl_uses(nic.rdma_device));
    });
    return found == server.planned->nics.end() ? nullptr : &*found;
  }

  void start(const Server& server, const Server::Nic* nic) {
    const std::string interface = nic == nullptr ? "" : nic->qos->interface;
    const config::Nic* planned = plan_of(server, interface);
    const config::Fabric* fabric = planned == nullptr ? nullptr : &site_.intent->fabrics[planned->fabric];
    if (fabric == nullptr ? server.planned != nullptr : !has_pfc(*fabric)) return;
    if (fabric == nullptr && !any_pfc_) {
      if (nic == nullptr || !nic->qos->pfc) return;
      tally_.add({"lossy", Severity::note, "pfc", "PFC is off, so RoCE relies on ECN and on sending again.",
                  "If the fabric should be lossless, turn on PFC on NICs and switches."},
                 {server.name, interface, {nic->at(nic->qos->pfc_line)}});
      return;
    }
    const auto known = server.device_of.find(interface);
    const std::string device = known == server.device_of.end() ? "" : known->second;
    const auto forced = device.empty() ? server.forced.begin() : server.forced.find(device);
    const bool is_forced = forced != server.forced.end();
    std::optional<Server::Number> tos = server.nccl_uses(device) ? server.number("NCCL_IB_TC") : std::nullopt;
    if (is_forced) tos = forced->second;
    if (nic != nullptr) count(nics_, tos && nic->qos->pfc, server.name);
    if (!tos) {
      if (nic != nullptr) without_tos(server, *nic, device, fabric);
      return;
    }
    const std::string source = is_forced ? "The driver's traffic_class" : "NCCL_IB_TC";
    if (tos->value > largest_tos) {
      tally_.add({"lossless-chain", Severity::error, "class",
                  fmt::format("{} is {}, which is more than a byte.", source, tos->value),
                  "Give four times the DSCP, plus 2."},
                 {server.name, interface, {tos->where}});
      return;
    }
    Stream stream{fabric, tos->value / 4};
    const auto planned_lossy = [&](const config::TrafficClass& own) {
      return own.dscp == stream.dscp && own.use == config::TrafficClass::Use::data && !own.lossless;
    };
    if (fabric != nullptr && std::ranges::any_of(fabric->classes, planned_lossy)) return;
    if (nic != nullptr && !leave(server, *nic, source, *tos, stream)) return;
    if (std::ranges::count(streams_, stream) == 0) streams_.push_back(stream);
  }

  void without_tos(const Server& server, const Server::Nic& nic, const std::string& device,
                   const config::Fabric* fabric) {
    const formats::NicQos& qos = *nic.qos;
    if (qos.pfc && !pauses(qos) && server.nccl_uses(device)) {
      tally_.add({"lossless-chain", sureness(server, nic), "class",
                  "The NIC has PFC on no priority, so it ignores the switch's pauses.",
                  "Turn it on with 'mlnx_qos --pfc'.", override_of(fabric, "pfc=false")},
                 {server.name, qos.interface, {nic.at(qos.pfc_line)}});
    } else if (qos.pfc && qos.trust == "dscp" && !qos.pfc->at(qos.priority_of_dscp[0].value_or(0)) &&
               !server.variables.empty() && server.nccl_uses(device) &&
               server.variable("NCCL_IB_TC") == nullptr) {
      tally_.add(
          {"lossless-chain", Severity::warning, "class",
           "NCCL_IB_TC is not among NCCL's variables, and its default of 0 goes to a priority without PFC.",
           "Set it, unless /etc/nccl.conf or the driver's traffic_class does.",
           override_of(fabric, "pfc=false")},
          {server.name, qos.interface, {server.variables.begin()->second.where}});
    }
  }

  /// One of several NICs, which the plan does not name, may serve something else.
  static Severity sureness(const Server& server, const Server::Nic& nic) {
    const bool sure =
        server.plan_of(nic.qos->interface) != nullptr || pauses(*nic.qos) ||
        std::ranges::none_of(server.nics, [](const Server::Nic& one) { return pauses(*one.qos); });
    return sure ? Severity::error : Severity::warning;
  }

  /// False if the chain breaks in the NIC.
  bool leave(const Server& server, const Server::Nic& nic, const std::string& source,
             const Server::Number& tos, Stream& stream) {
    const formats::NicQos& qos = *nic.qos;
    const bool by_level = qos.trust == "pcp";
    const std::optional<Server::Number> level = server.number("NCCL_IB_SL");
    stream.priority = by_level ? (level ? level->value % 8 : 0) : qos.priority_of_dscp.at(stream.dscp);
    stream.by_level = by_level;
    if (!stream.priority || !qos.pfc || qos.pfc->at(*stream.priority)) return true;
    Flaw flaw{"lossless-chain", sureness(server, nic), "class"};
    flaw.fabric_wide = override_of(stream.fabric, "pfc=false");
    const std::string with_pfc = listed([&](std::size_t i) { return qos.pfc->at(i); });
    if (by_level) {
      flaw.message = fmt::format(
          "The NIC trusts PCP, so NCCL_IB_SL and not DSCP {} chooses its priority, {}, "
          "which has no PFC. The priorities with PFC: {}.",
          stream.dscp, *stream.priority, with_pfc);
      flaw.remedy = "Run 'mlnx_qos -i INTERFACE --trust dscp'.";
      tally_.add(flaw, {server.name, qos.interface, {nic.at(qos.trust_line)}});
      return false;
    }
    flaw.message = fmt::format(
        "{} is {}, which is DSCP {}. The NIC puts that in priority {}, which has no PFC. "
        "The priorities with PFC: {}.",
        source, tos.value, stream.dscp, *stream.priority, with_pfc);
    const bool is_dscp = std::cmp_less(tos.value, qos.priority_of_dscp.size()) &&
                         qos.pfc->at(qos.priority_of_dscp.at(tos.value).value_or(0));
    flaw.remedy = is_dscp ? fmt::format("It takes the whole ToS byte: for DSCP {}, give {}.", tos.value,
                                        (tos.value * 4) + 2)
                          : "Make the traffic class, 'mlnx_qos --dscp2prio' and 'mlnx_qos --pfc' agree.";
    tally_.add(flaw, {server.name, qos.interface, {tos.where, nic.at(qos.map_line), nic.at(qos.pfc_line)}});
    return false;
  }

  /// What the servers were seen to send, or else what the description says.
  [[nodiscard]] std::vector<Stream> streams_of(const Box& box) const {
    std::vector<Stream> found;
    if (box.fabric != nullptr && !has_pfc(*box.fabric)) return found;
    for (const Stream& stream : streams_) {
      if (stream.fabric == nullptr || stream.fabric == box.fabric) found.push_back(stream);
    }
    if (!found.empty() || box.fabric == nullptr) return found;
    for (const config::TrafficClass& own : box.fabric->classes) {
      if (own.lossless) found.push_back({box.fabric, own.dscp, own.priority});
    }
    return found;
  }

  void cross(const Box& box) {
    const std::vector<Stream> streams = streams_of(box);
    for (const Box::Port& port : box.ports) {
      const PortQos& qos = box.of(port);
      if (streams.empty()) {
        if (qos.pauses()) alone(box, qos);
        continue;
      }
      // Without a plan, a port with no PFC at all may lead out of the fabric.
      const Severity severity = port.planned != nullptr || qos.pauses() ? Severity::error : Severity::warning;
      bool seen = true;
      for (const Stream& stream : streams) {
        const std::optional<Break> broken =
            qos.dangling ? std::nullopt : follow(qos, stream, port.planned != nullptr);
        seen = seen &&
               (broken || (!qos.dangling && qos.class_of(stream.dscp).known() && qos.classes[0].pfc.known()));
        if (broken) report(box, qos, *broken, broken->sure ? severity : Severity::warning);
      }
      count(ports_, seen, box.name);
    }
  }

  /// No DSCP is known, so each class with PFC is taken for the one in use.
  void alone(const Box& box, const PortQos& port) {
    count(ports_, false, box.name);
    for (int number = 0; std::cmp_less(number, port.classes.size()); ++number) {
      if (!port.classes.at(number).pfc.on()) continue;
      if (const std::optional<Break> broken = follow_class(port, number))
        report(box, port, *broken, Severity::warning);
    }
    if (!port.trusts_dscp.on() || !port.class_of_dscp) return;
    const auto lossy = [&](Setting mapped) {
      return mapped.known() && port.classes.at(mapped.whole()).pfc.off();
    };
    if (std::ranges::all_of(*port.class_of_dscp, lossy)) {
      report(box, port, {"No DSCP goes to a class with PFC.", "Map RoCE's DSCP to one.", port.class_of(0)},
             Severity::warning);
    }
  }

  void report(const Box& box, const PortQos& port, const Break& broken, Severity severity) {
    tally_.add({"lossless-chain", severity, "class", broken.message, broken.remedy,
                override_of(box.fabric, "pfc=false")},
               box.at(port, broken.at));
  }

  const Site& site_;
  Tally& tally_;
  bool any_pfc_ = false;
  std::vector<Stream> streams_;
  Check nics_{.what = "ways of the traffic class through NICs",
              .why = "Their traffic class is not known. Add NCCL's variables, or the driver's from sysfs."};
  Check ports_{
      .what = "ways of the traffic class through switch ports",
      .why = "The DSCP or a map is not known. Add NCCL's variables or a description, and whole configs."};
};

}  // namespace

void check_chain(const Site& site, Tally& tally, Report& report) { Chain(site, tally).run(report); }

}  // namespace closwright::audit::lossless
