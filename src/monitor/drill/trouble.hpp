#pragma once

#include "monitor/drill/drill.hpp"
#include "monitor/drill/field.hpp"
#include "monitor/drill/regime.hpp"

namespace closwright::monitor::drill {

/// A fault at its place, and how the fabric behaves with it.
struct Trouble {
  Kind kind = Kind::healthy;
  std::vector<PortId> ports;  ///< The directions of links that it acts on.
  double loss = 0;
  base::Rate speed;
  cluster::ServerId server = none;
  std::uint32_t gpu = none;  ///< In that server; `none` if the whole host stalls.
  double factor = 1;
  double flap_period_s = 0;
  double flap_down_s = 0;
  Regime regime;
  Truth truth;
};

/// Throws InputError if the stage cannot have it.
Trouble make_trouble(const Stage& stage, const Field& field, const Regime& healthy, const Options& options);

/// Connections that fill a cycle of buffers, and its ports. Both are empty if the routes have none.
std::pair<Job, std::vector<PortId>> find_cycle(const Stage& stage, base::Random& random);

/// Gives connections other source ports, until a switch sends all on a quarter of its equal ports. Returns
/// how many times more its busiest such port is then asked to carry.
double polarise(const Stage& stage, NodeId box, std::vector<Job>& jobs, base::Random& random);

}  // namespace closwright::monitor::drill
