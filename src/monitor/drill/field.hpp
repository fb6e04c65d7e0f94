#pragma once

#include "config/intent.hpp"
#include "monitor/drill/stage.hpp"
#include "monitor/samples.hpp"

namespace closwright::monitor::drill {

/// A probe, and the ports that it leaves by on its way there and back.
struct Route {
  Probe probe;
  std::vector<PortId> ports;
};

/// What the drilled fabric's parts are called in the field, and the probes that cross it.
class Field {
 public:
  explicit Field(const Stage& stage);

  std::vector<Place> ports;          ///< As agents and collectors name them.
  std::vector<std::string> servers;  ///< Their real names.
  std::vector<Route> routes;         ///< Empty where switches answer no trace.

  /// With the plan's label, as an alert names it.
  [[nodiscard]] Place planned(PortId port) const {
    return {ports[port].device, stage_->fabric.label_of(port)};
  }

  /// The ports that DEVICE or DEVICE:PORT stands for; all if it is empty. Throws InputError if there is none.
  [[nodiscard]] std::vector<PortId> ports_at(const std::string& at) const;

 private:
  void take_names(const config::Intent& intent);
  void trace_probes(const config::Intent& intent);

  const Stage* stage_;
  std::optional<config::Intent> intent_;
};

}  // namespace closwright::monitor::drill
