#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "audit/lossless/tally.hpp"
#include "audit/subject.hpp"
#include "config/intent.hpp"
#include "formats/observed/host/adapters.hpp"
#include "formats/observed/host/nic_qos.hpp"
#include "formats/observed/qos/qos.hpp"

namespace closwright::audit::lossless {

using base::Severity;
using formats::ClassQos;
using formats::PortQos;
using formats::Setting;

/// One config of a switch.
struct Box {
  struct Port {
    std::size_t index = 0;  ///< In `qos.ports`.
    const config::SwitchPort* planned = nullptr;
  };

  std::string name;
  std::string file;
  std::string dialect;
  formats::SwitchQos qos;
  const config::Fabric* fabric = nullptr;
  const config::Switch* planned = nullptr;
  std::vector<Port> ports;  ///< The planned ones; or those that are up, if the switch is not planned.

  [[nodiscard]] const PortQos& of(const Port& port) const { return qos.ports[port.index]; }
  [[nodiscard]] Spot at(const PortQos& port, Setting setting) const {
    return {name, port.name, {{file, setting.known() ? setting.line : port.line}}};
  }
  [[nodiscard]] Spot at(int line) const { return {name, "", {{file, line}}}; }
};

struct Stated {
  std::string text;
  base::Location where;
};

struct Server {
  struct Nic {
    const formats::NicQos* qos = nullptr;
    base::Location where;

    [[nodiscard]] base::Location at(int line) const { return {where.file, line > 0 ? line : where.line}; }
  };
  struct Number {
    int value = 0;
    base::Location where;
    bool rdma = false;  ///< Of an MTU: its interface is known to belong to an RDMA device.
  };

  std::string name;
  const config::Host* planned = nullptr;
  std::map<std::string, Stated, std::less<>> variables;
  std::vector<Nic> nics;
  std::map<std::string, Number> forced;          ///< The driver's traffic class, by RDMA device.
  std::map<std::string, Number> mtus;            ///< By interface.
  std::map<std::string, std::string> device_of;  ///< The RDMA device of an interface.
  std::vector<Seen<formats::GidTable>> gids;

  [[nodiscard]] const Stated* variable(std::string_view variable_name) const;
  [[nodiscard]] std::optional<Number> number(std::string_view variable_name) const;
  [[nodiscard]] const config::Nic* plan_of(const std::string& interface) const;

  /// By NCCL_IB_HCA. True without that, and for an empty name.
  [[nodiscard]] bool nccl_uses(std::string_view device) const;
};

/// What was seen of switches and servers.
struct Site {
  explicit Site(const Subject& subject);

  const config::Intent* intent = nullptr;
  std::vector<Box> boxes;
  std::vector<Server> servers;
};

/// "fabrics.NAME.SETTING" for --set; empty without a fabric.
std::string override_of(const config::Fabric* fabric, const std::string& setting);

/// "3 and 4", or "none".
std::string listed(const std::function<bool(std::size_t)>& has_priority);

// The rules, in their order. A port's setting is reported by the first that finds fault with it.
void check_definitions(const Site& site, Tally& tally);
void check_chain(const Site& site, Tally& tally, Report& report);
void check_buffers(const Subject& subject, const Site& site, Tally& tally, Report& report);
void check_mtus(const Site& site, Tally& tally, Report& report);
void check_gids(const Site& site, Tally& tally, Report& report);
void check_drift(const Site& site, Tally& tally, Report& report);
void check_peers(const Site& site, Tally& tally);

}  // namespace closwright::audit::lossless
