#pragma once

#include "server/state.hpp"

/// The dashboard and the routes that feed it. web/src/dashboard/api.ts declares their answers.
namespace closwright::server {

/// The fabric that a request names, or the first.
std::uint32_t fabric_of(const Site& site, const Request& request);

/// What a request's `measure` was at each port of its `fabric`, during its span.
class Measured {
 public:
  Measured(const State& state, std::shared_ptr<const Site> planned, const Request& request);

  std::shared_ptr<const Site> site;
  std::uint32_t index;
  const cluster::Fabric& fabric = site->cluster.fabrics[index];
  std::vector<double> values;  ///< By port; NaN where nothing is known.
  std::vector<bool> down;      ///< By port: either end said that its link was down.

  [[nodiscard]] std::string name_of(cluster::NodeId node) const {
    return site->names.owner(index, node).name;
  }

  /// Rises from unknown, through the values, to down.
  [[nodiscard]] double rank(cluster::PortId port) const;

  [[nodiscard]] nlohmann::ordered_json link(cluster::PortId port) const;

  /// The links of the worst of these ports, the worst first.
  [[nodiscard]] nlohmann::ordered_json worst(std::vector<cluster::PortId> ports, std::size_t count) const;
};

/// With four digits; null for NaN.
nlohmann::ordered_json figure(double value);

Response give_topology(State& state, const Request& request);
Response give_heat(State& state, const Request& request);
Response give_latency(State& state, const Request& request);
Response give_path(State& state, const Request& request);

/// They show the whole fabric, so none is for tenants.
Routes view_routes();

}  // namespace closwright::server
